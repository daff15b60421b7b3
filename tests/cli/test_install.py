"""Topline as users install it. Its dependencies are borrowed from this environment, for speed."""

import json
import site
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, text=True, **options)


def wheel(folder):
    run(
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "-o",
        folder,
        ROOT,
        capture_output=True,
    )
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of what git tracks here, so that a file that was never added is missed."""
    tracked = run("git", "ls-files", "-z", cwd=ROOT, capture_output=True).stdout
    run("git", "init", "-q", folder)
    git = [
        "git",
        f"--git-dir={folder}/.git",
        f"--work-tree={ROOT}",
        "-c",
        "user.name=t",
        "-c",
        "user.email=t@t.example",
    ]
    run(*git, "update-index", "--add", "--remove", "-z", "--stdin", input=tracked, cwd=ROOT)
    run(*git, "commit", "-q", "-m", "Copy", cwd=ROOT)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize(("source", "model"), [(wheel, "topline"), (git_url, "word-lstm")])
def test_an_install_outside_the_checkout_composes(tmp_path, source, model):
    target = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    run(*install, "--no-compile", "--target", target, source(tmp_path / "source"))
    # With -S no .pth file is read, so the checkout is not on the path.
    program = f"""
import sys; sys.path[:0] = {[str(target), *site.getsitepackages()]}
from topline.cli import main
assert main.__file__.startswith({str(target)!r})
sys.exit(main.main(["compose", "--model", "{model}", "-o", "song.json"]) or main.main(["models"]))
"""
    run(sys.executable, "-S", "-c", program, cwd=tmp_path)
    assert len(json.loads((tmp_path / "song.json").read_bytes())["melody"]) > 100
    assert (target / "bin" / "topline").exists()
