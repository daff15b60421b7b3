"""Which of a corpus's songs a melody model can learn from."""

from topline.music.draft import COMMON_TIME
from topline.music.song import Song


def why_untrainable(song: Song) -> str | None:
    if song.meter not in COMMON_TIME:
        return f"it is in {song.meter}"
    if "doubtful" in song.origin:
        return "its barlines are in doubt; label its meter and shift"
    if not any(s.sung and a <= n.start < b for s, a, b in song.spans() for n in song.melody):
        return "no sung section has a melody"
    return None
