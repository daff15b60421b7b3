"""Files that our dependencies install, used where they lie: their licences are not ours."""

from importlib.metadata import distribution
from pathlib import Path


def default_soundfont() -> Path:
    return _file("pretty_midi", "TimGM6mb.sf2")


def text_font() -> Path:
    """DejaVu Sans has many more letters than Pillow's own font."""
    return _file("matplotlib", "mpl-data/fonts/ttf/DejaVuSans.ttf")


def _file(package: str, name: str) -> Path:
    """Found without importing the package, which would cost time and memory."""
    return Path(str(distribution(package).locate_file(f"{package}/{name}")))
