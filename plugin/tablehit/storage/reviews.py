"""The layouts that a model has reviewed, kept in the cache for each content and for each series."""

import asyncio
from dataclasses import replace
from weakref import WeakValueDictionary

from tablehit.common.protocol import Json
from tablehit.options import ReadOptions, TableLayout
from tablehit.storage.cache import Cache, digest


class ReviewStore:
    """Reads the cache's `reviews`, which are written with `FileSet.remember`.

    Their names leave out the reader's version and the model, so that neither an upgrade nor another tenant changes a
    sum that a review settled.
    """

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def lock(self, key: str) -> asyncio.Lock:
        """Return the lock of a series, so that questions asked at once share one review."""
        return self._locks.setdefault(key, asyncio.Lock())

    def applied(self, sha256: str, options: ReadOptions) -> ReadOptions | None:
        """Return `options` with the reviewed layouts of a content, or None if it has none. A person's come first."""
        reviewed = self._record(sha256, options)["sheets"]
        given = {layout.sheet for layout in options.layout or ()}
        if not reviewed or None in given or not is_reviewable(options):
            return None
        layouts = [TableLayout(**each) for own in reviewed.values() for each in own if each["sheet"] not in given]
        return replace(options, layout=(*(options.layout or ()), *layouts)) if layouts else None

    def has(self, sha256: str, sheet: str | None, options: ReadOptions) -> bool:
        """Tell whether a sheet has been reviewed."""
        return (sheet or "") in self._record(sha256, options)["sheets"]

    def with_sheet(self, sha256: str, sheet: str | None, options: ReadOptions, review: Json) -> tuple[str, Json]:
        """Return a content's record, by name, with one more sheet. It goes with the content whose labels it quotes."""
        record = self._record(sha256, options)
        record["sheets"][sheet or ""] = [layout | {"sheet": sheet} for layout in review["layouts"]]
        return _name(sha256, options), record | {"hashes": [*record["hashes"], *review["hashes"]]}

    def of_series(self, key: str) -> Json | None:
        """Return the `layouts` that a model gave for a series, with the `hashes` of the content that it saw."""
        return self._cache.get("reviews", series_name(key))

    def has_failed(self, sha256: str, sheet: str | None, model: str | None) -> bool:
        """Tell whether this model has been shown a sheet, and gave nothing that fits it."""
        return self._cache.get("reviews", failure_name(sha256, sheet, model)) is not None

    def _record(self, sha256: str, options: ReadOptions) -> Json:
        return self._cache.get("reviews", _name(sha256, options)) or {"hashes": [sha256], "sheets": {}}


def is_reviewable(options: ReadOptions) -> bool:
    """Tell whether a person has left the header and the totals to be found."""
    return options.header_row is None and options.header_rows is None and options.totals is not False


def series_name(key: str) -> str:
    """Return the name of the record of a series' review."""
    return digest("series", key)


def failure_name(sha256: str, sheet: str | None, model: str | None) -> str:
    """Return the name of the record that a model gave no usable review of a sheet."""
    return digest("failed", sha256, sheet, model)


def _name(sha256: str, options: ReadOptions) -> str:
    """Return the name of a content's record. Another delimiter gives other cells, which need their own review."""
    return digest("content", sha256, options.delimiter)
