"""Everything that a host can set, each as an environment variable with the prefix TOPLINE_."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, FilePath, IPvAnyNetwork, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from topline.errors import InputError


def _listed(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TOPLINE_", env_ignore_empty=True)

    home: Path = Path("~/.topline")
    database_url: str | None = None  # SQLite under `home` if unset
    broker_url: str | None = None  # workers run as threads of `topline serve` if unset
    admin_secret: SecretStr | None = Field(default=None, min_length=16)
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    soundfont: FilePath | None = None
    lease_seconds: float = Field(default=30, gt=0)
    audio_cache_mb: int = Field(default=1024, gt=0)
    batch_size: int = Field(default=128, gt=0, le=4096)  # the most songs in one claim
    keep_days: float | None = Field(default=None, gt=0, le=36_500)  # for ever if unset
    log_level: Annotated[
        Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)
    ] = "INFO"

    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode, BeforeValidator(_listed)] = []
    visitor_requests_per_minute: int = Field(default=1200, gt=0)
    visitor_jobs_per_day: int = Field(default=2000, ge=0)  # 0 admits only keys
    visitor_backlog: int = Field(default=32, gt=0)
    key_requests_per_minute: int = Field(default=12_000, gt=0)
    key_jobs_per_day: int = Field(default=100_000, gt=0)
    key_backlog: int = Field(default=20_000, gt=0)
    queue_limit: int = Field(default=100_000, gt=0)  # unfinished bulk songs
    interactive_limit: int = Field(default=2000, gt=0)  # unfinished songs that people wait for

    @property
    def hosted(self) -> bool:
        """Otherwise the server answers only on its own machine, whose user is the admin."""
        return self.admin_secret is not None

    @property
    def embedded(self) -> bool:
        return self.broker_url is None

    def folder(self, *names: str) -> Path:
        """A folder under `home`, made if need be. Only its owner can enter `home`."""
        home = self.home.expanduser()
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = home.joinpath(*names)
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"TOPLINE_{str(first['loc'][0]).upper()}", first["msg"]) from None
