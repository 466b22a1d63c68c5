"""An Analyst or a collection in a saved pipeline: what makes it again, and nothing that may hold a key."""

import json
import logging
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any
from urllib.parse import urlsplit

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.errors import TablehitError
from tablehit.settings import Settings

_log = logging.getLogger("tablehit")


def saved_settings(analyst: Analyst | Mapping[str, Any]) -> dict[str, Any]:
    """Return an Analyst's settings without its keys.

    Refuses when the loaded copy would send its prompts to another server, or show more, than this one does.
    """
    if analyst.access if isinstance(analyst, Analyst) else analyst.get("access"):
        raise _cannot_save("An Analyst with an access function")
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


def saved_collection(collection: Collection) -> dict[str, Any]:
    """Return where a collection lies, the folder that it is narrowed to, and its reading options."""
    if collection.location is None or callable(collection.options):
        what = "A Collection with added files, storage credentials or a function for its options"
        remedy = "Give it a folder or a URL, and put any credentials in the environment."
        raise TablehitError("invalid_argument", f"{what} cannot be saved. {remedy}")
    options = json.loads(json.dumps(asdict(collection.options))) if collection.options else None  # YAML has no tuples
    return {"collection": collection.location, "folder": collection.folder, "options": options}


def load_collection(saved: Mapping[str, Any]) -> Collection:
    """Return the collection that `saved_collection` gave these fields for."""
    if not saved.get("collection"):
        raise TablehitError("invalid_argument", "files must be a Collection, or the saved form of one.")
    return Collection(saved["collection"], options=saved.get("options")).within(saved.get("folder") or ".")


def _cannot_save(what: str) -> TablehitError:
    remedy = "Leave analyst out and use the environment, or give a module-level function that returns the Analyst."
    return TablehitError("invalid_argument", f"{what} cannot be saved. {remedy}")
