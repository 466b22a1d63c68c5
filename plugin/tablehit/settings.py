"""Every setting, from keywords or from `TABLEHIT_<NAME>` in the environment."""

import os
from datetime import date
from pathlib import Path
from typing import Any, Self

from pydantic import (
    AnyHttpUrl,
    Field,
    JsonValue,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from tablehit.common.protocol import USUAL_MEMORY
from tablehit.errors import TablehitError, invalid
from tablehit.options import ReadLimits
from tablehit.pool.container import container_limits

_LEAST_MEMORY = 256 << 20


def _user_cache(name: str) -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
    return Path(base, name)


def _worker_memory() -> int:
    """Return the usual cap, or half of a smaller container, so that one runaway query cannot end the host."""
    limit = container_limits().memory
    return USUAL_MEMORY if limit is None else max(_LEAST_MEMORY, min(USUAL_MEMORY, limit // 2))


class Loadable(BaseSettings):
    """The base of settings classes, whose faults are reported as `TablehitError`."""

    @classmethod
    def load(cls, **values: Any) -> Self:
        """Return the settings that keywords and the environment give."""
        subject = f"Invalid settings (keywords, flags or {cls.model_config['env_prefix']} variables)"
        try:
            return cls(**values)
        except ValidationError as error:
            raise invalid("invalid_settings", subject, error) from None
        except SettingsError as error:
            raise TablehitError("invalid_settings", f"{subject}: {error}. It must be JSON.") from None


class Settings(Loadable):
    """The settings of an `Analyst`. docs/settings.md describes each."""

    model_config = SettingsConfigDict(env_prefix="TABLEHIT_", env_ignore_empty=True, frozen=True, extra="forbid")

    enabled: bool = True

    model: str | None = None
    base_url: str | None = None
    api_key: SecretStr | None = None
    extra_body: dict[str, JsonValue] = {}
    temperature: float | None = Field(0.1, ge=0)
    reply_tokens: PositiveInt = 8192
    model_retries: int = Field(2, ge=0)
    repairs: int = Field(2, ge=0)
    planning_calls: PositiveInt | None = None
    max_model_calls: PositiveInt = 100
    model_dir: Path = Field(default_factory=lambda: _user_cache("tablehit-models"))

    prompts_dir: Path | None = None
    prompt_tokens: PositiveInt | None = None
    share_values: bool = True
    as_of: date | None = None
    hidden_sheets: bool = False

    knowledge_file: Path | None = None
    access_file: Path | None = None
    audit_dir: Path | None = None
    audit_days: PositiveFloat = 90

    cache_dir: Path = Field(default_factory=lambda: _user_cache("tablehit"))
    persist: bool = True
    plan_cache: bool = True
    cache_bytes: PositiveInt = 8 << 30
    cache_seconds: PositiveFloat = 86_400

    deadline: PositiveFloat | None = None
    query_timeout: PositiveFloat = 10
    read_timeout: PositiveFloat = 300
    max_file_bytes: PositiveInt = ReadLimits.max_file_bytes
    max_columns: PositiveInt = ReadLimits.max_columns
    max_files: PositiveInt = 20
    max_result_bytes: PositiveInt = 8 << 20
    answer_rows: PositiveInt = 1000
    hit_chars: int = Field(6000, ge=1000)
    workers: PositiveInt = 16
    worker_memory: int = Field(default_factory=_worker_memory, ge=_LEAST_MEMORY)

    @field_validator("base_url")
    @classmethod
    def _is_a_url(cls, url: str | None) -> str | None:
        return url and str(AnyHttpUrl(url))

    @field_validator("temperature", mode="before")
    @classmethod
    def _may_be_none(cls, value: object) -> object:
        return None if str(value).lower() == "none" else value

    @field_validator("model_dir", "prompts_dir", "cache_dir", "knowledge_file", "access_file", "audit_dir")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        """Make a path absolute: workers have another working directory, and the host's may change."""
        return path and Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (Path's raises with no home)

    def replace(self, **changes: Any) -> Self:
        """Return a copy with `changes`. A key belongs to its server, so it does not follow a new `base_url`."""
        changed = self.load(**{**dict(self), **changes})
        moved = changed.base_url != self.base_url and "api_key" not in changes
        return changed.model_copy(update={"api_key": None}) if moved else changed

    @property
    def local_model(self) -> str | None:
        """The embedded model's name ("" for the default one), or None when the model is on a server."""
        kind, _, name = (self.model or "").partition(":")
        return name if kind == "local" else None

    @property
    def seconds_allowed(self) -> float:
        return self.deadline or (60 if self.local_model is None else 300)

    @property
    def tokens_allowed(self) -> int:
        return self.prompt_tokens or (8000 if self.local_model is None else 1800)

    @property
    def calls_allowed(self) -> int:
        return self.planning_calls or self.repairs + 4

    @property
    def today(self) -> date:
        return self.as_of or date.today()
