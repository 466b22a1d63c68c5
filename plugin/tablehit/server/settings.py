"""The server's own settings, from keywords or from `TABLEHIT_SERVER_<NAME>` in the environment."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, PositiveInt, SecretStr, field_validator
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

    @field_validator("key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not re.fullmatch(r"[!-~]+", key.get_secret_value()):
            raise ValueError("it must be printable ASCII, with no spaces")
        return key
