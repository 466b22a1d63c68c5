"""Where requests go, and with which key."""

import os
import sys
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from tablehit.errors import TablehitError
from tablehit.settings import Settings

_OPENAI = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Endpoint:
    """A server's address and key."""

    base_url: str
    api_key: str | None = field(repr=False)
    from_openai_variables: bool = False

    @property
    def root(self) -> str:
        """The URL to which a route's path is added: without the query, or a route that was copied with it."""
        return self.base_url.partition("?")[0].rstrip("/").removesuffix("/chat/completions")

    @property
    def query(self) -> dict[str, str]:
        """What every request has after its path, such as Azure's `api-version`."""
        return dict(parse_qsl(urlsplit(self.base_url).query))

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or self.base_url


def check_client(client: object) -> None:
    """Raise `invalid_settings` unless `client` is None or an `openai` client. Whoever has one has imported `openai`."""
    openai = sys.modules.get("openai")
    if client is not None and not (openai and isinstance(client, openai.OpenAI | openai.AsyncOpenAI)):
        kind = type(client).__name__
        message = f"client must be an openai.OpenAI or openai.AsyncOpenAI, not {kind}. Or set base_url and api_key."
        raise TablehitError("invalid_settings", message)


def require_model(settings: Settings) -> None:
    """Raise `no_model` if the settings name none."""
    if not settings.model:
        raise TablehitError(
            "no_model",
            "No model is set. Pass --model NAME, model=NAME or TABLEHIT_MODEL, with OPENAI_API_KEY or with base_url "
            'for another OpenAI-compatible server. The model "local" runs on this machine and needs no key.',
        )


def endpoint_of(settings: Settings) -> Endpoint:
    """Return the server and key that the settings or the environment name.

    `OPENAI_BASE_URL` and `OPENAI_API_KEY` are a pair: that key never goes to a `base_url` set another way.
    """
    own_key = settings.api_key.get_secret_value().strip() if settings.api_key else None
    if settings.base_url:
        return Endpoint(settings.base_url, own_key)
    key = own_key or os.environ.get("OPENAI_API_KEY", "").strip() or None
    return Endpoint(os.environ.get("OPENAI_BASE_URL") or _OPENAI, key, from_openai_variables=True)


def require_key(endpoint: Endpoint) -> None:
    """Raise if the key is missing or malformed, so that a prompt does not travel only to be turned away."""
    if endpoint.base_url == _OPENAI and not endpoint.api_key:
        raise TablehitError("no_model", "No API key is set. Set OPENAI_API_KEY, or base_url for another server.")
    if endpoint.api_key and not (endpoint.api_key.isascii() and endpoint.api_key.isprintable()):
        raise TablehitError("invalid_settings", "The API key holds characters that no key has. Copy it again.")
