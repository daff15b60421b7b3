"""Requests that are well formed and still cannot be granted."""

from topline.errors import InputError


class MissingError(InputError):
    """What was named does not exist."""


class ConflictError(InputError):
    """The study or the participant is not in a state that allows this."""


class TooSoonError(ConflictError):
    def __init__(self, seconds: float) -> None:
        super().__init__("step", "listen to the end before you answer")
        self.seconds = seconds


class ForbiddenError(InputError):
    """The link does not prove what it claims."""


class UnavailableError(InputError):
    """A service that Topline relies on is away; asking again may help."""
