"""Everything that a host can set, each as an environment variable with the prefix TOPLINE_."""

from pathlib import Path
from typing import Literal

from pydantic import Field, FilePath, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from topline.errors import InputError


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
