"""The server's own settings, from keywords or from `TABLEHIT_SERVER_<NAME>` in the environment."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, PositiveInt, SecretStr, field_validator, model_validator
from pydantic_settings import NoDecode, SettingsConfigDict

from tablehit.settings import Loadable

_Seconds = Annotated[float, Field(gt=0, le=365 * 86_400)]
_Commas = BeforeValidator(lambda given: given.lower().replace(",", " ").split() if isinstance(given, str) else given)
_Host = Annotated[str, Field(pattern=r"^(\*|[\w.-]+|\[[0-9a-f:.]+\])(:\d+)?$")]
_Origin = Annotated[str, Field(pattern=r"^[a-z][\w+.-]*://[^/*]+$")]


class ServerSettings(Loadable):
    """The server's key, the names that it answers to, and its limits. See docs/http.md."""

    model_config = SettingsConfigDict(env_prefix="TABLEHIT_SERVER_", env_ignore_empty=True, frozen=True, extra="forbid")

    key: SecretStr | None = None
    admin_key: SecretStr | None = None
    """Does all that `key` does, and may also change the knowledge file and read the audit record."""
    user_header: Annotated[str, Field(pattern=r"^[\w-]+$")] | None = None
    """The header in which a sign-in proxy gives the user's id. Callers then cannot name a user themselves."""
    admins: Annotated[tuple[str, ...], NoDecode, _Commas] = ()
    """The ids in that header that may do what `admin_key` may."""
    allowed_hosts: Annotated[tuple[_Host, ...], NoDecode, _Commas] = ()
    allowed_origins: Annotated[tuple[_Origin, ...], NoDecode, _Commas] = ()

    passages: bool | None = None
    """Whether `/v1/analyze` shows the model the text hits. By default it does with a collection."""

    max_requests: PositiveInt = 256
    max_body_bytes: PositiveInt = 4 << 20
    body_timeout: _Seconds = 30

    max_upload_bytes: PositiveInt = 256 << 20
    max_stored_bytes: PositiveInt = 2 << 30
    max_uploads: PositiveInt = 1000
    upload_seconds: _Seconds = 3600
    upload_dir: Path | None = None

    @field_validator("key", "admin_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not re.fullmatch(r"[!-~]+", key.get_secret_value()):
            raise ValueError("it must be printable ASCII, with no spaces")
        return key

    @model_validator(mode="after")
    def _admins_are_told_apart(self) -> Self:
        if self.admin_key and self.admin_key == self.key:
            raise ValueError("admin_key must differ from key")
        if self.admins and not self.user_header:
            raise ValueError("admins needs user_header")
        return self
