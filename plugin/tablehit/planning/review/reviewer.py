"""Has doubtful sheets reviewed: once for each content, and with one call for a series."""

from collections import defaultdict
from collections.abc import Iterable

from tablehit.common.protocol import Json
from tablehit.common.protocol.review import (
    REVIEW_CHECK,
    REVIEW_VIEWS,
    CheckRequest,
    SheetId,
    SheetView,
    ViewsReply,
    ViewsRequest,
)
from tablehit.files import File
from tablehit.planning.calls.completion import UnusableReplyError, content_of
from tablehit.planning.calls.model_calls import ModelCalls
from tablehit.planning.review.request import REVIEW, review_messages
from tablehit.progress import Progress
from tablehit.settings import Settings
from tablehit.storage.file_set import FileSet
from tablehit.storage.reviews import failure_name, is_reviewable, series_name

CALLS_A_SHEET = 2
"""A reply that does not fit the cells goes back once."""


def why_not_reviewed(settings: Settings) -> str | None:
    """Return why these settings allow no review, if they do not."""
    if not settings.share_values:
        return "share_values is off, and a review shows cells to the model"
    return None if settings.local_model is None else "the embedded model cannot review a layout"


class Reviewer:
    """Reviews the sheets of the files that a file set has open."""

    def __init__(self, file_set: FileSet) -> None:
        self._file_set, self._settings, self._store = file_set, file_set.settings, file_set.loader.reviews

    async def look(self, sheets: list[SheetId] | None = None, codes: list[str] | None = None) -> ViewsReply:
        """Return the views of these sheets, or of all, that have a doubt with one of these codes, or any."""
        request = ViewsRequest(sheets=sheets, codes=codes)
        return await self._file_set.run(REVIEW_VIEWS, request, self._settings.read_timeout)

    def by_series(self, views: Iterable[SheetView]) -> list[list[SheetView]]:
        """Group views by series, each in an order that their content alone decides."""
        series = defaultdict(list)
        for view in views:
            if self._files(view):
                series[view["key"]].append(view)
        return [sorted(own, key=lambda view: (-len(view["text"]), view["text"])) for own in series.values()]

    async def review(self, series: list[SheetView], calls: ModelCalls, *, spare_calls: int = 0) -> None:
        """Store the layouts of the sheets of one series, leaving `spare_calls` of the calls for other purposes."""
        key, by_text = series[0]["key"], dict[str, Json]()
        async with self._store.lock(key):
            for view in series:
                sha256, sheet = view["sha256"], view["sheet"]
                files = [file for file in self._files(view) if not self._store.has(sha256, sheet, file.options)]
                review = by_text.get(view["text"]) or self._store.of_series(key)
                if files and not review and calls.left - spare_calls >= CALLS_A_SHEET:
                    if not (layouts := await self._ask(view, calls)):
                        self._note_failure(series)
                        return
                    review = by_text[view["text"]] = {"hashes": [sha256], "layouts": layouts}
                    if _suits_other_sheets(layouts):
                        self._file_set.remember("reviews", series_name(key), review, files)
                for file in files:
                    if review:
                        name, record = self._store.with_sheet(sha256, sheet, file.options, review)
                        self._file_set.remember("reviews", name, record, [file])

    def has_failed(self, view: SheetView) -> bool:
        """Tell whether this model has already given nothing that fits a sheet."""
        return self._store.has_failed(view["sha256"], view["sheet"], self._settings.model)

    async def _ask(self, view: SheetView, calls: ModelCalls) -> list[Json]:
        """Return the layouts that the model gives and the cells bear out, or none."""
        self._file_set.progress(Progress("planning", f"Reviewing the layout of {self._files(view)[0].name}"))
        rejected: list[tuple[str, str]] = []
        while len(rejected) < CALLS_A_SHEET and calls.left:
            request, content = (
                REVIEW.request(self._settings, review_messages(self._settings, view["text"], rejected)),
                "",
            )
            try:
                content = content_of(await calls.complete(REVIEW, request))
                reply = REVIEW.parse(content).model_dump()
            except UnusableReplyError as error:
                rejected.append((content, error.message))
                continue
            check = CheckRequest(sha256=view["sha256"], sheet=view["sheet"], reply=reply)
            checked = await self._file_set.run(REVIEW_CHECK, check, self._settings.read_timeout)
            if checked["fault"] is None:
                return checked["layouts"]
            rejected.append((content, checked["fault"]))
        return []

    def _note_failure(self, series: list[SheetView]) -> None:
        for view in series:
            name = failure_name(view["sha256"], view["sheet"], self._settings.model)
            self._file_set.remember("reviews", name, {}, self._files(view))

    def _files(self, view: SheetView) -> list[File]:
        entries = self._file_set.entries.items()
        return [file for file, entry in entries if entry.startswith(view["sha256"]) and is_reviewable(file.options)]


def _suits_other_sheets(layouts: list[Json]) -> bool:
    """Tell whether each row is named by its label. A row's number alone may be that of a record in a longer sheet."""
    return all(row["label"] for layout in layouts for row in layout["rows"])
