"""What clips are called in the database. No name ever reaches a browser."""

from itertools import permutations

CHECK_SECONDS = 4.0  # of each test sound
BEEPS = {f"beeps-{count}": count for count in (2, 3, 4, 5)}
# Each with the places of the quiet tone, the one in opposite phase, and the plain one.
TONES = {f"tones-{index}": order for index, order in enumerate(permutations(range(3)))}


def clip_name(song: int, system: int) -> str:
    return f"{song}-{system}"
