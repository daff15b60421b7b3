"""The study file: everything that is decided before the first participant arrives."""

from functools import lru_cache
from itertools import combinations
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from topline.errors import InputError, quoted
from topline.music.request import Chords, KeyName, Options, Seed, parse_options
from topline.music.song import Part
from topline.study.fields import KEYWORD, Address, Backing, Folder, Line, Name, Prose, Splits
from topline.study.file import read_toml

Kind = Literal["turing", "paired", "tool"]
Factor = Literal[
    "enjoyment", "exploration", "expressiveness", "immersion", "results", "collaboration"
]


class System(Options):
    """One source of melodies."""

    name: Name
    model: Name | None = None
    corpus: Name | None = None
    folder: Folder | None = None
    human: bool = False
    splits: Splits | None = None
    temperature: float = Field(default=1.0, ge=0.1, le=2)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(source is not None for source in (self.model, self.corpus, self.folder)) != 1:
            raise ValueError("give exactly one of model, corpus and folder")
        if self.model and self.human:
            raise ValueError("a model is not human; remove human = true")
        if not self.model and "human" not in self.model_fields_set:
            raise ValueError("say who wrote these songs, with human = true or human = false")
        if self.splits and not self.corpus:
            raise ValueError("only a corpus has splits; remove them")
        if "temperature" in self.model_fields_set and not self.model:
            raise ValueError("only a model has a temperature; remove it")
        return self


class Clips(Options):
    songs: int = Field(default=100, ge=2, le=1000)
    seconds: float = Field(default=20, ge=2, le=60)
    matched: bool = True
    part: Annotated[Part, KEYWORD] | None = None
    backing: Backing = "plain"


class Codes(Options):
    completed: Name | None = None
    no_consent: Name | None = None
    failed_attention: Name | None = None
    incompatible_device: Name | None = None
    screened_out: Name | None = None


class Recruiting(Options):
    recruiter: Annotated[Literal["link", "prolific", "other"], KEYWORD] = "link"
    id_parameter: Name = "id"
    submission_parameter: Name | None = None
    codes: Codes = Codes()
    redirect: Address | None = None
    signed_links: bool = False
    audience: Line | None = None
    keys_url: Address = "https://api.prolific.com/.well-known/study/jwks.json"
    token_parameter: Name = "prolific_token"
    idle_minutes: float = Field(default=5, gt=0, le=24 * 60)
    hourly_pay: float = Field(default=12, ge=0)
    currency: Name = "USD"
    fee: float = Field(default=0.33, ge=0, le=1)

    @model_validator(mode="after")
    def _can_be_left(self) -> Self:
        if self.recruiter == "prolific" and not self.codes.completed:
            raise ValueError("give Prolific's completion code, as codes.completed")
        if self.recruiter == "other" and not (self.codes.completed or self.redirect):
            raise ValueError("give codes.completed or a redirect, so that people can be paid")
        if self.signed_links and self.recruiter != "prolific":
            raise ValueError('signed links need recruiter = "prolific"')
        return self


class Screening(Options):
    headphones: bool = False
    practice: int = Field(default=1, ge=0, le=5)
    attention_checks: int = Field(default=2, ge=0, le=6)


class Analysis(Options):
    alpha: float = Field(default=0.05, gt=0, le=0.2)
    margin: float = Field(default=0.05, gt=0, lt=0.5)
    effect: float = Field(default=0.05, gt=0, lt=0.5)
    most_failed_checks: int = Field(default=0, ge=0)
    most_silent_trials: int = Field(default=1, ge=0)
    least_seconds: float = Field(default=0.5, ge=0)
    drop_same_answers: bool = True
    drop_known_tunes: bool = True


class Texts(Options):
    consent: Prose
    debrief: Prose
    instructions: Prose | None = None


class Tool(Options):
    least_rounds: int = Field(default=25, ge=1, le=150)
    minutes: float = Field(default=10, gt=0, le=60)
    key: KeyName | None = None
    chords: Chords | None = None
    questions: list[Line] = Field(default=[], max_length=10)
    published_wording: bool = False
    statements: dict[Factor, tuple[Line, Line]] = Field(min_length=6)
    factors: dict[Factor, Line] = Field(min_length=6)


class Rehearsal(Options):
    listening: float = Field(default=1, ge=0, le=1)  # the share of each sound that must be heard


class Design(Options):
    title: Name
    design: Annotated[Kind, KEYWORD]
    participants: int = Field(ge=2, le=100_000)  # usable finishers
    trials: int = Field(default=12, ge=1, le=100)
    seed: Seed = 1
    systems: list[System] = Field(default=[], max_length=8)
    clips: Clips = Clips()
    recruiting: Recruiting = Recruiting()
    screening: Screening = Screening()
    analysis: Analysis = Analysis()
    texts: Texts
    tool: Tool | None = None
    rehearsal: Rehearsal | None = None

    @property
    def conditions(self) -> list[tuple[int, ...]]:
        """What one trial can play, as indexes into `systems`."""
        return list(combinations(range(len(self.systems)), 2 if self.design == "paired" else 1))

    @property
    def songs_each(self) -> int:
        """How many different songs one participant meets."""
        return self.trials + self.screening.practice + self.screening.attention_checks

    @property
    def listening(self) -> float:
        return self.rehearsal.listening if self.rehearsal else 1


@lru_cache(maxsize=64)
def parse_design(text: str) -> Design:
    design = parse_options(Design, read_toml(text))
    if design.design == "tool":
        _check_tool(design)
    else:
        _check_listening(design)
    return design


def _check_tool(design: Design) -> None:
    if not design.tool:
        raise InputError("tool", "this table is missing; start from `topline study new tool`")
    if design.systems:
        raise InputError("systems", "a tool study compares two ways to search; remove them")
    if design.screening.attention_checks > 2:
        raise InputError("screening.attention_checks", "a tool study has room for 2 at most")


def _check_listening(design: Design) -> None:
    if design.tool:
        raise InputError("tool", 'this table belongs to design = "tool"; remove it')
    names = [system.name for system in design.systems]
    if len(names) < 2:
        raise InputError("systems", "give at least two, each under [[systems]]")
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError("systems", f"two are named {quoted(twice[0])}; rename one")
    if design.design == "turing" and sum(system.human for system in design.systems) != 1:
        raise InputError("systems", "a Turing test needs exactly one with human = true")
    if design.clips.songs < design.songs_each:
        raise InputError(
            "clips.songs",
            f"nobody hears a song twice, so trials, practice and attention checks need "
            f"{design.songs_each}; raise it or ask for fewer trials",
        )
