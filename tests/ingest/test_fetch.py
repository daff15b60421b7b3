import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from topline.ingest.datasets import DATASETS, LABEL_SETS

BILLBOARD = DATASETS["billboard"]
CHART = "# title: T\n# artist: N\n# metre: 4/4\n# tonic: C\n0\tA, verse, | C:maj |\n2\tend\n"


@pytest.fixture
def upstream(tmp_path):
    """A local stand-in for GitHub, and the path at which it serves Billboard's pinned commit."""
    archive = tmp_path / "www" / BILLBOARD.repository / "archive" / f"{BILLBOARD.commit}.zip"
    archive.parent.mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", archive
        server.shutdown()


def test_fetch_adds_the_pinned_commit_and_unpacks_only_what_it_reads(upstream, cli, home):
    url, archive = upstream
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("top/billboard-2.0-salami_chords/0001/salami_chords.txt", CHART)
        files.writestr("top/large.bin", "unused")
    assert "added 1 of 1" in cli("corpus", "fetch", "billboard", "--server", url)[1]
    assert [p.name for p in (home / "downloads").rglob("*.*") if p.is_file()] == [
        "salami_chords.txt"
    ]
    archive.unlink()
    assert "added 0 of 1" in cli("corpus", "fetch", "billboard", "--server", url)[1]


@pytest.mark.parametrize("content", [None, b"PK cut short"])
def test_a_failed_fetch_says_so_and_leaves_nothing(upstream, cli, home, content):
    url, archive = upstream
    if content:
        archive.write_bytes(content)
    status, _, errors = cli("corpus", "fetch", "billboard", "--server", url)
    assert (status, "could not fetch" in errors) == (2, True)
    assert not list((home / "downloads").iterdir())


def test_download_fills_a_folder_with_the_sets_that_it_lacks(upstream, cli, tmp_path):
    url, archive = upstream
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("top/billboard-2.0-salami_chords/0001/salami_chords.txt", CHART)
    for dataset in (*DATASETS.values(), *LABEL_SETS):
        if dataset != BILLBOARD:
            (tmp_path / "data" / dataset.name).mkdir(parents=True)
    assert cli("corpus", "download", tmp_path / "data", "--server", url)[0] == 0
    assert "added 1 of 1" in cli("corpus", "add", tmp_path / "data" / "billboard")[1]
