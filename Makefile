PYTHON ?= python3
PORT ?= 8000
# A folder that holds the corpora, each under its name. Without it, `make train` downloads them.
DATA ?= ../shared/data
export DATA

BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
COMPILED := $(shell grep -rlE --include='*.py' '^from (numba|topline.melody.kernel)' shared services)

.PHONY: run test lint test-browser study-rehearsal bench train lock

run: .venv/compiled
	$(BIN)/topline serve --port $(PORT)

test: lint .venv/compiled .venv/pages
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-browser: .venv/dev .venv/compiled .venv/pages
	$(BIN)/pytest -m browser

study-rehearsal: .venv/dev .venv/compiled
	$(BIN)/python -m benchmarks.study_rehearsal

bench: .venv/dev .venv/compiled
	$(BIN)/python -m benchmarks $(ONLY)

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Topline needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	@echo "Installing Topline's dependencies into .venv; the first time takes a few minutes."
	$(INSTALL) --editable .
	touch $@

.venv/dev: .venv/installed
	$(INSTALL) --editable '.[dev]'
	touch $@

# The pages' checkers. Without npm, the tests that need them skip and say so.
.venv/pages: .venv/pyvenv.cfg tests/browser/package-lock.json
	if command -v npm > /dev/null; then npm --prefix tests/browser ci --silent && touch $@; fi

# Numba notices a change to a function's own file, but not to one that it calls.
.venv/compiled: .venv/installed $(COMPILED)
	find shared services -name '*.nb[ic]' -delete
	$(BIN)/topline compose --form verse:2 --seed 0 -o .venv/first-song.json > /dev/null
	touch $@

lock: .venv/dev
	{ echo "# The versions that Topline is tested with. Rewritten by \`make lock\`."; \
	  $(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' | grep -Ev '^(nvidia|cuda|triton)'; } > constraints.txt
