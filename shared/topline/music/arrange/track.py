"""What one player plays. Time is in song ticks."""

from msgspec import Struct


class PlayedNote(Struct, frozen=True, gc=False):
    pitch: int
    start: int
    duration: int
    velocity: int  # 1 to 127

    @property
    def end(self) -> int:
        return self.start + self.duration


class Track(Struct, frozen=True):
    name: str
    program: int  # General MIDI, counted from 0
    is_drum: bool
    notes: list[PlayedNote]  # in order of start
