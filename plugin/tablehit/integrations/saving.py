"""An Analyst in a saved pipeline: its settings, and nothing that may hold a key."""

import logging
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from tablehit.analyst import Analyst
from tablehit.errors import TablehitError
from tablehit.settings import Settings

_log = logging.getLogger("tablehit")


def saved_settings(analyst: Analyst | Mapping[str, Any]) -> dict[str, Any]:
    """Return an Analyst's settings without its keys.

    Refuses when the loaded copy would otherwise send its prompts to another server than this one does.
    """
    if isinstance(analyst, Analyst):
        if analyst.client:
            raise _cannot_save("An Analyst with its own client")
        settings = analyst.settings
        saved = settings.model_dump(mode="json", exclude_defaults=True)
    else:
        settings = Settings.load(**analyst)
        saved = settings.model_dump(mode="json", include=set(analyst))
    url = urlsplit(saved.get("base_url") or "")
    if "@" in url.netloc or url.query:
        raise _cannot_save("A base_url with credentials or a query")
    if saved.pop("extra_body", None):
        _log.warning("extra_body may hold keys, so it is not saved. Set TABLEHIT_EXTRA_BODY where this is loaded.")
    saved.pop("api_key", None)
    return saved


def _cannot_save(what: str) -> TablehitError:
    remedy = "Leave analyst out and use the environment, or give a module-level function that returns the Analyst."
    return TablehitError("invalid_argument", f"{what} cannot be saved. {remedy}")
