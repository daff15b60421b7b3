"""One tempo and one metre for a song whose file may have many."""

from collections.abc import Mapping

from topline.errors import InputError
from topline.ingest.score import Score


def set_tempo(score: Score, time_at: Mapping[float, float]) -> None:
    score.tempo = max(time_at, key=time_at.__getitem__, default=None)
    if len(time_at) > 1:
        score.remarks.append(f"the tempo changes; {score.tempo:g}, which lasts longest, was kept")


def set_meter(score: Score, ticks_in: Mapping[tuple[int, int], float]) -> None:
    """Take the metre that lasts longest. No note moves, so other metres shift the barlines."""
    usable = {m: t for m, t in ticks_in.items() if 1 <= m[0] <= 16 and m[1] in (2, 4, 8, 16)}
    if ticks_in and not usable:
        count, unit = next(iter(ticks_in))
        raise InputError(
            "file",
            f"its metre is {count}/{unit}; bar it in up to 16 halves, quarters, eighths or "
            "sixteenths",
        )
    count, unit = max(usable, key=usable.__getitem__, default=(4, 4))
    score.meter = f"{count}/{unit}"
    if any(ticks % score.bar_ticks for ticks in ticks_in.values()):
        score.steady_meter = False
        score.remarks.append(
            f"some bars are not in {score.meter}; every note keeps its time, so later barlines "
            "may be out of place"
        )
