"""Downloading a public data set at its pinned commit."""

import tempfile
import zipfile
from pathlib import Path, PurePosixPath

import httpx
from tqdm import tqdm

from topline.errors import InputError
from topline.ingest.datasets import Dataset


def fetch(dataset: Dataset, downloads: Path, server: str) -> Path:
    """The data set's folder under `downloads`. It is there whole or not at all."""
    folder = downloads / f"{dataset.name}-{dataset.commit[:12]}"
    if folder.exists():
        return folder
    url = f"{server.rstrip('/')}/{dataset.repository}/archive/{dataset.commit}.zip"
    with tempfile.TemporaryDirectory(dir=downloads) as scratch:
        archive, unpacked = Path(scratch, "archive.zip"), Path(scratch, "unpacked")
        try:
            _download(url, archive)
            top = _unpack(archive, dataset, unpacked)
        except (httpx.HTTPError, httpx.InvalidURL, zipfile.BadZipFile) as error:
            cause = str(error).partition("\n")[0] or type(error).__name__  # a timeout has no text
            raise InputError(
                "corpus",
                f"could not fetch {url} ({cause}); try again, or download it "
                "yourself and use `topline corpus add`",
            ) from None
        top.rename(folder)
    return folder


def _download(url: str, path: Path) -> None:
    with httpx.stream("GET", url, follow_redirects=True, timeout=60) as response:
        response.raise_for_status()
        size = int(response.headers.get("content-length", 0))
        with (
            path.open("wb") as file,
            tqdm(total=size, unit="B", unit_scale=True, disable=None) as progress,
        ):
            for chunk in response.iter_bytes():
                progress.update(file.write(chunk))


def _unpack(path: Path, dataset: Dataset, folder: Path) -> Path:
    """Extract only what the reader needs, and return the archive's single top folder."""
    with zipfile.ZipFile(path) as archive:
        wanted = [
            name
            for name in archive.namelist()
            if any(PurePosixPath("/", name).match(f"/*/{pattern}") for pattern in dataset.files)
        ]
        if not wanted:
            raise zipfile.BadZipFile(f"it holds no {dataset.files[0]}")
        archive.extractall(folder, wanted)
    return next(folder.iterdir())
