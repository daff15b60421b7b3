"""What a user can ask for. The commands and the API take the same options, by the same names."""

import re
import secrets
from collections.abc import Callable, Mapping
from random import Random
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from topline.errors import InputError, quoted
from topline.music.arrange import parse_style
from topline.music.form import format_form, parse_form, takes_a_hook
from topline.music.key import parse_key
from topline.music.pitch import PIANO, parse_range, plain
from topline.music.progression import parse_progressions
from topline.music.song import BAR, FASTEST, MAX_BARS, SLOWEST, Note, single_line

MAX_SEED = 2**53 - 1  # the largest whole number that every JSON reader keeps
DEFAULT_MODEL = "topline"
MODES = ("major", "minor")
DENSITIES = {"sparse": 0.7, "medium": 1.0, "busy": 1.35}  # of what is usual at the song's tempo
LEAST_DENSITY, MOST_DENSITY = 2, 10  # notes a bar


def _no_truth_value(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("give a number, not true or false")
    return value


def _number(value: object) -> object:
    if isinstance(value, str):
        return re.sub(r"(?<=\d),(?=\d\d?$)", ".", plain(value).lower().removesuffix("bpm").strip())
    return _no_truth_value(value)


def _key(text: str) -> str:
    mode = plain(text).lower()
    return mode if mode in MODES else str(parse_key(text))


def _chords(chords: object) -> object:
    """Lists and mappings become the one-line form, which is then checked."""
    if isinstance(chords, list):
        return " | ".join(map(str, chords)) + " |"
    if isinstance(chords, dict):
        texts = {part: str(_chords(text)) for part, text in chords.items()}
        parse_progressions(texts)
        return "; ".join(f"{part}: {text}" for part, text in texts.items())
    return chords


def _checked(parse: Callable[[str], object]) -> AfterValidator:
    def check(text: str) -> str:
        parse(text)
        return text

    return AfterValidator(check)


def _density(value: object) -> str | float:
    typed = str(_number(value))
    if typed in DENSITIES:
        return typed
    if re.fullmatch(r"\d+(\.\d*)?", typed) and LEAST_DENSITY <= float(typed) <= MOST_DENSITY:
        return float(typed)
    raise ValueError(
        f"{quoted(value)} is not a density; choose {', '.join(DENSITIES)}, or from "
        f"{LEAST_DENSITY} to {MOST_DENSITY} notes a bar"
    )


def parse_bars(text: str) -> list[tuple[int, int]]:
    """Read `9-16` or `1-4, 12`: first and last bars, counted from 1."""
    spans = []
    for piece in re.split(r"[,;]", plain(text)):
        match = re.fullmatch(r"(\d{1,6})(?:\s*(?:-|\.\.|:|to)\s*(\d{1,6}))?", piece.strip())
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= MAX_BARS:
            raise InputError(
                "bars", f"{quoted(text)} names no bars; write 9-16 or 1-4,12, counting from 1"
            )
        spans.append((int(match[1]), int(match[2] or match[1])))
    return spans


Text = Annotated[str, StringConstraints(max_length=16_384)]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED), BeforeValidator(_no_truth_value)]
Tempo = Annotated[
    float,
    Field(ge=SLOWEST, le=FASTEST),
    BeforeValidator(_number),
    AfterValidator(lambda tempo: int(tempo) if tempo.is_integer() else tempo),
]
KeyName = Annotated[Text, AfterValidator(_key)]
Form = Annotated[Text, AfterValidator(lambda text: format_form(parse_form(text)))]
Chords = Annotated[
    Text,
    _checked(parse_progressions),
    BeforeValidator(_chords, str | list[str] | dict[str, str | list[str]]),
]
RangeName = Annotated[Text, AfterValidator(lambda text: str(parse_range(text)))]
Style = Annotated[Text, AfterValidator(parse_style)]
Title = Annotated[str, StringConstraints(max_length=200)]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_is_unset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {k: v for k, v in given.items() if v is not None or k not in cls.model_fields}


class HookNote(Options):
    pitch: int = Field(ge=PIANO.low, le=PIANO.high)
    start: int = Field(ge=0, lt=2 * BAR)
    duration: int = Field(gt=0, le=2 * BAR)


def _single_line(hook: list[HookNote]) -> list[HookNote]:
    notes = hook_notes(hook)
    if single_line(notes) != notes or notes[-1].end > 2 * BAR:
        raise ValueError(f"give one note at a time, all within two bars ({2 * BAR} ticks)")
    return sorted(hook, key=lambda note: note.start)


def hook_notes(hook: list[HookNote]) -> list[Note]:
    return sorted((Note(n.pitch, n.start, n.duration) for n in hook), key=lambda note: note.start)


Hook = Annotated[list[HookNote], Field(min_length=1, max_length=64), AfterValidator(_single_line)]


class _WithModel(Options):
    model: Title = Field(default=DEFAULT_MODEL, description="A name, or name@version.")


class Score(_WithModel):
    task: Literal["score"] = "score"


class Singing(_WithModel):
    seed: Seed = Field(default_factory=lambda: secrets.randbelow(2**31))
    range: RangeName | None = Field(default=None, description="C4-C5, or a voice such as alto.")
    density: Annotated[str | float, BeforeValidator(_density)] | None = Field(
        default=None, description="sparse, medium, busy, or notes a bar."
    )
    temperature: Annotated[float, Field(ge=0.1, le=2), BeforeValidator(_number)] = Field(
        default=1.0, description="Lower is safer; higher is wilder."
    )
    style: Style | None = Field(default=None, description="Of the arrangement.")
    title: Title | None = None


class Planning(Singing):
    form: Form | None = Field(default=None, description="Such as: verse:8 chorus:8")
    chords: Chords | None = Field(default=None, description="C G Am F, or: verse: C G; chorus: F G")
    decoding: Literal["sample", "viterbi"] = Field(
        default="sample", description="viterbi takes the likeliest chords for the form."
    )

    def randomness(self, purpose: str) -> Random:
        """Each choice has its own, so that fixing one leaves the others as they were."""
        return Random(f"{self.seed} {purpose}")


class Compose(Planning):
    task: Literal["compose"] = "compose"
    key: KeyName | None = Field(default=None, description="A minor, Bb, or just major or minor.")
    tempo: Tempo | None = None
    hook: Hook | None = Field(default=None, description="Two bars with which each chorus opens.")

    @model_validator(mode="after")
    def _hook_has_a_place(self) -> "Compose":
        if self.hook and self.form and not any(map(takes_a_hook, parse_form(self.form))):
            raise InputError("form", "a hook needs a chorus of at least two bars to open")
        return self


class Continue(Planning):
    task: Literal["continue"] = "continue"


class Rewrite(Singing):
    task: Literal["rewrite"] = "rewrite"
    bars: Annotated[Text, _checked(parse_bars), BeforeValidator(str)] | None = Field(
        default=None, description="Such as 9-16; all if unset."
    )


class Harmonize(Options):
    task: Literal["harmonize"] = "harmonize"


class Arrange(Options):
    task: Literal["arrange"] = "arrange"
    seed: Seed | None = Field(
        default=None, description="For a new band. Unset, the song's stays wherever it still fits."
    )


Request = Compose | Continue | Rewrite | Harmonize | Arrange | Score
AnyOptions = TypeVar("AnyOptions", bound=BaseModel)


def with_model(request: Request, reference: str, architecture: str) -> Request:
    """The request, tied to one version of a model that can do what it asks."""
    if architecture != "topline" and getattr(request, "density", None):
        raise InputError("density", f"{architecture} has no such control; drop it, or use topline")
    if architecture == "gan" and isinstance(request, Score):
        raise InputError("model", "a GAN has no likelihood, so it cannot score; use topline")
    return request.model_copy(update={"model": reference})


def parse_options(kind: type[AnyOptions], options: Mapping[str, object]) -> AnyOptions:
    try:
        return kind.model_validate(dict(options))
    except ValidationError as error:
        raise input_error(error.errors()[0]) from None


def input_error(error: Mapping[str, Any]) -> InputError:
    """One of pydantic's errors, as a field and a plain message."""
    place = ".".join(str(step) for step in error["loc"] if step != "body")[:80]
    field = place or "body"
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return InputError(place or cause.field, cause.message)
    if error["type"] == "json_invalid":
        return InputError("body", f"this is not JSON ({cause})")
    if error["type"] == "extra_forbidden":
        return InputError(field, "there is no such option; check its spelling or remove it")
    message = str(cause or error["msg"])
    return InputError(field, message[0].lower() + message[1:])
