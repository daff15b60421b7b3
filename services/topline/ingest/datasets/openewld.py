"""OpenEWLD: Wikifonia's lead sheets, with repeats played out. Mode and sections are inferred."""

import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from topline.ingest.files import read_song
from topline.music.corpus import CorpusSong, Split, split_by_title


def read(folder: Path) -> Iterator[CorpusSong]:
    seen = set()
    for path in sorted(folder.glob("dataset/*/*/*.mxl")):
        file_name = unicodedata.normalize("NFC", path.name)  # macOS decomposes accents
        title = file_name.removesuffix(".mxl").replace("_", " ")
        name = f"{title} ({path.parts[-3]})" if title in seen else title
        seen.add(title)
        song = read_song(path)
        song = replace(song, origin=song.origin | {"source": "openewld"})
        yield CorpusSong(name, openewld_split(file_name), song)


def openewld_split(file_name: str) -> Split:
    if zlib.crc32(file_name.encode()) % 4 == 0:
        return "reserved"
    return split_by_title(file_name.removesuffix(".mxl"))
