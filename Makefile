PYTHON ?= python3
PORT ?= 8000
# The folder that holds the public data sets, each under its name. `make train` fills it.
DATA ?= $(firstword $(wildcard ../shared/data) build/data)
export DATA

BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
COMPILED := $(shell grep -rlE --include='*.py' '^from (numba|topline.melody.kernel)' shared services)

.PHONY: run test lint test-browser study-rehearsal chaos bench train experiments lock

run: .venv/compiled
	$(BIN)/topline serve --port $(PORT)

test: lint .venv/compiled .venv/pages
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-browser: .venv/dev .venv/compiled .venv/pages
	$(BIN)/pytest -m browser

study-rehearsal: .venv/dev .venv/compiled
	$(BIN)/python -m benchmarks.study_rehearsal

chaos: .venv/dev .venv/compiled
	$(BIN)/python -m benchmarks.chaos

bench: .venv/dev .venv/compiled
	$(BIN)/python -m benchmarks $(ONLY)

# Rebuilds every shipped model, in about an hour on one core. A melody model that is interrupted
# goes on from its last epoch.
train: export TOPLINE_HOME := build/training
train: export TOPLINE_DATABASE_URL :=
train: .venv/compiled
	$(BIN)/topline corpus download $(DATA)
	$(BIN)/python -m topline.ingest.training $(DATA)
	rm -f build/training/topline.db*
	for name in pop909-structure neuralmelody openewld billboard; do \
	  $(BIN)/topline corpus add $(DATA)/$$name || exit; done
	$(BIN)/topline models ship-structure pop909-structure billboard
	$(BIN)/topline train paper --architecture word-lstm --corpus neuralmelody
	$(BIN)/topline train control --architecture word-lstm --corpus pop909-structure --epochs 14
	$(BIN)/topline train learnt --architecture topline \
	  --corpus pop909-structure --corpus neuralmelody --corpus openewld
	$(BIN)/topline train rehearsed --base learnt --corpus pop909-structure --epochs 0 --rehearsals 10
	$(BIN)/topline models ship topline=rehearsed word-lstm=paper word-lstm-pop909=control
	$(BIN)/topline search train --corpus pop909-structure -o services/topline/preference/weights
	$(BIN)/topline band train $(DATA) -o services/topline/melody/band/weights

# The first paper's further experiments; QUICK=1 only shows that they work. Weights that an earlier
# run left in build/experiments are used again.
experiments: export TOPLINE_HOME := build/experiments/home
experiments: export TOPLINE_DATABASE_URL :=
experiments: .venv/compiled
	$(BIN)/topline corpus download $(DATA)
	rm -f build/experiments/home/topline.db*
	for name in pop909-structure neuralmelody; do \
	  $(BIN)/topline corpus add $(DATA)/$$name || exit; done
	$(BIN)/topline experiment all --data $(DATA) \
	  $(if $(filter-out 0,$(QUICK)),--quick -o build/experiments/quick,-o build/experiments)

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
	$(BIN)/topline compose --form verse:2 --style learned --seed 0 -o .venv/first-song.json > /dev/null
	$(BIN)/topline rewrite .venv/first-song.json --bars 2 -o .venv/second-song.json > /dev/null
	$(BIN)/topline score .venv/first-song.json > /dev/null
	$(BIN)/topline simulate --trials 2 --rounds 2 --condition Automatic -o .venv/first-search > /dev/null
	touch $@

lock: .venv/dev
	{ echo "# The versions that Topline is tested with. Rewritten by \`make lock\`."; \
	  $(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' | grep -Ev '^(nvidia|cuda|triton)'; } > constraints.txt
