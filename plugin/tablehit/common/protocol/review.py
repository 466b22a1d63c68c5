"""The jobs of a review: what a model is shown of the doubtful sheets, and the check of its reply."""

from typing import TypedDict

from tablehit.common.protocol import Json
from tablehit.common.protocol.job import JobType


class SheetId(TypedDict):
    """One sheet of one content. A file with no sheets has the sheet None."""

    sha256: str
    sheet: str | None


class SheetView(SheetId):
    """A doubtful sheet, as a model is shown it."""

    key: str
    """The same for the sheets of one series."""
    text: str


class ViewsRequest(TypedDict):
    sheets: list[SheetId] | None
    """None for all."""
    codes: list[str] | None
    """Only the sheets that have a doubt with one of these codes; None for any doubt."""


class ViewsReply(TypedDict):
    views: list[SheetView]
    tables: str
    """A digest of the names, columns and rows of all the files' tables, to tell whether a review changed any."""


class CheckRequest(SheetId):
    reply: Json


class CheckReply(TypedDict):
    layouts: list[Json]
    """The fields of a `TableLayout` for each table; empty if there is a fault."""
    fault: str | None
    """Why the reply does not fit the cells, for the model."""


REVIEW_VIEWS = JobType[ViewsRequest, ViewsReply]("review_views")
REVIEW_CHECK = JobType[CheckRequest, CheckReply]("review_check")
