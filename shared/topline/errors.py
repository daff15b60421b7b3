"""The one error that is the user's to mend."""


class InputError(ValueError):
    """A value or file that Topline cannot use. The message gives the cause and the mend.

    Commands print it as one line, and the API answers it with a 422 that names `field`.
    """

    def __init__(self, field: str, message: str) -> None:
        super().__init__(field, message)
        self.field = field
        self.message = message

    def __str__(self) -> str:
        return f"{self.field}: {self.message}"


def quoted(text: object) -> str:
    """A user's text, made short and single-line for a message."""
    shown = str(text)
    return repr(shown if len(shown) <= 40 else shown[:39] + "…")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
