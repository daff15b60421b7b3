"""What a user can ask of training. `topline train` and POST /v1/models take the same options."""

from typing import Literal

from pydantic import Field

from topline.music.request import DEFAULT_MODEL, Options, RangeName, Seed, Title


class Training(Options):
    name: Title
    corpora: list[Title] = Field(
        min_length=1, max_length=16, description="The model writes in the style of the first."
    )
    base: Title = Field(default=DEFAULT_MODEL, description="The model to fine-tune.")
    architecture: Literal["topline", "word-lstm", "gan"] | None = Field(
        default=None, description="Train one of these from nothing, instead of tuning `base`."
    )
    teachers: list[Title] = Field(default=[], max_length=8, description="Models to distil.")
    epochs: int | None = Field(default=None, ge=0, le=1000)
    rehearsals: int = Field(
        default=0, ge=0, le=100, description="Rounds of fitting a topline sampler's tilts."
    )
    batch: int | None = Field(default=None, ge=1, le=1024)
    seed: Seed = 0
    range: RangeName = Field(default="C4-C5", description="For word-lstm's range regulariser.")
    range_weight: float = Field(default=0.0001, ge=0, le=1000, description="The paper's μ.")
