"""What `inspect`, `sql` and `ask` return."""

from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict

from tablehit.common.notes import Note
from tablehit.errors import ErrorCode, TablehitError
from tablehit.options import ColumnType, TableLayout

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


class Result(BaseModel):
    """The base of all results. Validators are built on first use, which keeps start-up short."""

    model_config = ConfigDict(defer_build=True)


class ColumnInfo(Result):
    """A column as it was read. `header` is its text in the file, and `name` what SQL calls it."""

    name: str
    header: str | None
    type: ColumnType
    null_count: int
    unit: str | None = None
    scale: int = 1
    """What to multiply its figures by for full units."""


class SetAside(Result):
    """Rows of the file, numbered from 1, that are not data."""

    kind: str
    first_row: int
    last_row: int
    text: str


class TableInfo(Result):
    """A table as it was read, with what the reader decided and set aside."""

    name: str
    file: str
    sheet: str | None
    sha256: str
    row_count: int
    notes: list[str]
    columns: list[ColumnInfo]
    decisions: dict[str, str | int | bool] = {}
    """What the reader settled, under the names of the options that override it."""
    set_aside: list[SetAside] = []
    title: str | None = None
    period: str | None = None
    """The period that its path, title or series gives it."""
    layout: TableLayout | None = None
    """Where the table is on its sheet, in the form that `ReadOptions.layout` takes."""
    note_details: list[Note] = []
    """`notes` as data."""


class MemberInfo(Result):
    """One of the tables that a combined table was made from."""

    table: str
    period: str | None = None
    site: str | None = None
    left_out: str | None = None
    """Why its rows do not count: it is a `copy`, an earlier `version`, a `roll_up` of others, or a `part` of one."""


class CombinedTable(Result):
    """Tables with the same columns, which can also be queried as one."""

    name: str
    tables: list[str]
    source_column: str
    columns: list[ColumnInfo] = []
    row_count: int = 0
    summary: str = ""
    """What it covers, in a few words."""
    members: list[MemberInfo] = []
    """Those of `tables`, and those that were left out."""
    missing: list[str] = []
    """The periods between its first and last that have no file."""
    notes: list[str] = []
    note_details: list[Note] = []


class InspectResult(Result):
    """What `inspect` returns: every table of the files."""

    tables: list[TableInfo]
    combined: list[CombinedTable] = []


class Source(Result):
    """A table that a query read, and the file that it came from."""

    file: str
    sheet: str | None
    sha256: str
    table: str
    title: str | None = None
    period: str | None = None
    """The period that its path or title gives."""
    combined: str | None = None
    """The combined table through which it was read."""


class Aggregate(Result):
    """What an aggregate column of a result computes."""

    function: str
    """`sum`, `avg` and so on. Every kind of count is `count`."""
    column: str | None = None
    """The table's column that it takes as it is, from every row of the group."""


class RowRanges(Result):
    """Rows of a table's file, numbered from 1."""

    table: str
    ranges: list[tuple[int, int]]
    """The first and last row of each run."""
    complete: bool
    """False if more rows matched than are listed."""


class FileTotal(Result):
    """The sum of a whole column, beside the total that the file states for it."""

    table: str
    column: str
    rows: list[int]
    """Where the file states it. Several rows are totals of parts, and `stated` is their sum."""
    stated: str
    computed: str
    agrees: bool


class Figure(Result):
    """A figure that decided which rows were returned, and that the query did not select."""

    name: str
    type: ColumnType
    values: list[str | None]
    """One for each returned row."""
    unit: str | None = None
    scale: int | None = 1


class Judged(Result):
    """Texts that a model labelled for a query."""

    instruction: str
    column: str | None = None
    texts: int
    """How many distinct texts were labelled."""
    examples: dict[str, list[str]] = {}
    """A few texts for each label."""


class Evidence(Result):
    """Counts of the rows and values behind a result."""

    total_rows: dict[str, int]
    """Rows in each table that the query read."""
    matched_rows: int | None = None
    """Rows that passed the query's filters, where that can be derived."""
    contributing_rows: dict[str, list[int]] = {}
    """For each aggregate column, the values that fed each returned row."""
    aggregates: dict[str, Aggregate] = {}
    """What each column of `contributing_rows` computes."""
    group_rows: list[int] | None = None
    """The rows in each returned row's group."""
    joined: bool = False
    """Whether `matched_rows` counts the rows of a join."""
    matched_ranges: list[RowRanges] = []
    source_rows: dict[str, dict[str, int]] = {}
    """For each combined table that the query read, the rows of each source."""
    file_totals: list[FileTotal] = []
    periods: dict[str, tuple[str, str]] = {}
    """The first and last period of each table that has one, whichever rows matched."""
    deciding: list[Figure] = []
    judged: list[Judged] = []


class SqlResult(Result):
    """What `sql` returns: one page of a query's rows, as exact text, with their evidence."""

    sql: str
    columns: list[str]
    types: list[ColumnType]
    rows: list[list[str | None]]
    result_rows: int
    returned_rows: int
    offset: int = 0
    truncated: bool
    notes: list[str]
    sources: list[Source]
    evidence: Evidence
    units: list[str | None] = []
    """Each column's unit, where it is certain. `%` marks fractions (0.25 is 25%), and `percent` points (25 is 25%)."""
    scales: list[int | None] = []
    """What to multiply each column by for full units. None where that is not certain, which a note explains."""
    note_details: list[Note] = []
    """`notes` as data."""

    def to_arrow(self, *, partial: bool = False) -> "pa.Table":
        """Return the rows as a typed Arrow table. A table cannot say that it was cut, so that needs `partial`."""
        from tablehit.render.notebook import as_arrow

        if self.returned_rows < self.result_rows and not partial:
            shown = f"{self.returned_rows:,} of {self.result_rows:,} rows"
            raise TablehitError("invalid_argument", f"The result holds {shown}. Raise limit, or pass partial=True.")
        return as_arrow(self)

    def to_pandas(self, *, partial: bool = False) -> "pd.DataFrame":
        """Return the rows as a DataFrame with Arrow-backed columns, which keep decimals and long integers exact."""
        import pandas as pd

        return self.to_arrow(partial=partial).to_pandas(types_mapper=pd.ArrowDtype)

    def _repr_html_(self) -> str:
        from tablehit.render.notebook import as_html

        return as_html(self)


class Failure(Result):
    """Why there is no answer, or why a file could not be read."""

    code: ErrorCode
    message: str


class Usage(Result):
    """What a question cost."""

    model_calls: int = 0
    """Calls that the model answered."""
    calls: dict[str, int] = {}
    """The same calls, by purpose."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0


class Citation(Result):
    """A rule or rate that the model took from a retrieved passage."""

    source: str
    text: str


class Definition(Result):
    """An entry of the knowledge file that an answer used."""

    name: str
    text: str


class Part(Result):
    """A further result, for a question with several parts."""

    label: str
    result: SqlResult


class AskResult(Result):
    """What `ask` returns: a result, the reason that there is none, or that none was needed."""

    id: str = ""
    """Names this answer, in the audit record too."""
    status: Literal["answered", "not_needed", "failed"]
    question: str
    result: SqlResult | None = None
    error: Failure | None = None
    assumptions: list[str] = []
    """What the model says that it assumed."""
    parts: list[Part] = []
    citations: list[Citation] = []
    definitions: list[Definition] = []
    confirmed: bool = False
    """Whether the SQL is that of a confirmed question, which no model wrote."""
    stale_knowledge: list[str] = []
    """Entries of the knowledge file that bear on the question but no longer fit their tables, and were not applied."""
    coverage: Literal["given", "search", "collection", "partial_index"] = "given"
    """Which files could be used: those handed over, those among search hits, a whole collection, or part of one."""
    unread: dict[str, Failure] = {}
    """The files that could not be read, by name."""
    model: str | None = None
    usage: Usage

    def _repr_html_(self) -> str | None:
        from tablehit.render.notebook import answer_as_html

        return answer_as_html(self) if self.result else None
