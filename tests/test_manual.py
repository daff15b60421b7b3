"""The manual's `sh` and `python` examples, run as they stand, page by page, beside a server.

One that needs a download, minutes or a tool of its own is marked `shell`. The client's and the
host's pages are run by the tests of those parts.
"""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.stack import TOPLINE, Stack, with_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def pages_with(language):
    found = [p for p in PAGES if p.stem not in ("client", "hosting") and examples(p, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.stem)


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs a script for a user who has a few short songs, in a folder and in a zip."""
    home = tmp_path_factory.mktemp("user")
    environment = with_settings({"HOME": str(home)})
    environment["PATH"] = f"{Path(TOPLINE).parent}:{environment['PATH']}"

    def run(script, folder):
        (folder / "songs.zip").symlink_to(home / "songs.zip")
        script = script.replace("localhost:8000", stack.url.removeprefix("http://"))
        command = ["bash", "-euxo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-2000:]
        return done.stdout

    sketches = "topline compose --count 3 --seed 0 --form verse:4 --format mid -o ~/Music/sketches"
    subprocess.run(["bash", "-c", sketches], env=environment, check=True)
    zipfile.main(["-c", str(home / "songs.zip"), str(home / "Music/sketches")])
    with Stack({"TOPLINE_HOME": str(home / ".topline")}) as stack:
        yield run


@pages_with("sh")
def test_the_commands_of_a_page_work(shell, page, tmp_path):
    assert '"type":"about:blank"' not in shell("".join(examples(page, "sh")), tmp_path)


@pages_with("python")
def test_the_programs_of_a_page_work(page):
    given = "from tests.songs import song_of\nsong = song_of()\n"
    program = given + "".join(examples(page, "python"))
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 0


def test_every_link_within_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {"", *(re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings)}

    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []
