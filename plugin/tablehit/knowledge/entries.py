"""The entries of a knowledge file: a stored format, described in docs/knowledge.md."""

import calendar
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from tablehit.options import ReadOptions

FORMAT_VERSION = 1

Section = Literal["terms", "tables", "joins", "files", "confirmed"]

Text = Annotated[str, Field(pattern=r"\S")]
Texts = Annotated[list[Text], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


class KnowledgeEntry(BaseModel):
    """The base of all entries. A misspelt key is a mistake, not something to pass over."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def _or_just(key: str) -> BeforeValidator:
    """Return a validator that takes a plain text for an entry with only this key."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


class Term(KnowledgeEntry):
    """A word or a metric, and what it means here."""

    meaning: str = ""
    sql: Text | None = None
    """An expression, a condition or a whole query."""
    table: Text | None = None
    """With a table, it applies only where that table is, and its SQL is checked against it."""
    also: Texts = []
    """Its other names."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.meaning.strip() and not self.sql:
            raise ValueError("a term needs a meaning or sql")
        return self


class TableNotes(KnowledgeEntry):
    """What a table and its columns hold."""

    description: str = ""
    columns: dict[str, Text] = {}


class FileCorrection(KnowledgeEntry):
    """How the files at a path are read, and which other files they replace."""

    read: ReadOptions | None = None
    replaces: Texts = []


class ConfirmedTable(KnowledgeEntry):
    """A table as it was when a question was confirmed on it."""

    columns: dict[str, str] = {}
    """The kind, unit and scale of each column that the query names."""
    files: int = 1


class ConfirmedReading(KnowledgeEntry):
    """How a file was read when a question was confirmed on it."""

    read: ReadOptions
    sha256: str | None = None
    """Set if the layout holds for this content alone."""


class Confirmed(KnowledgeEntry):
    """The query that answers a question."""

    sql: Text
    example: bool = False
    """It is shown to the model for similar questions, and never answers by itself."""
    tables: dict[str, ConfirmedTable] = {}
    layouts: dict[str, ConfirmedReading] = {}
    """By the file's name."""


def _check_join(key: str) -> str:
    if len(sides := key.split(" = ")) != 2 or not all("." in side for side in sides):
        raise ValueError("a join is written as table.column = table.column")
    return key


def _check_day(text: str) -> str:
    """Return a day of the year as `6 April`, given that or just a month."""
    day, _, name = text.strip().rpartition(" ")
    month = next((month for month in MONTHS if name.title() in (month, month[:3])), None)
    last = calendar.monthrange(date.min.year, MONTHS.index(month) + 1)[1] if month else 0
    if not (day or "1").isdecimal() or not 1 <= int(day or 1) <= last:
        raise ValueError("give a month, or a day and a month, such as April or 6 April")
    return f"{int(day or 1)} {month}"


class KnowledgeEntries(KnowledgeEntry):
    """All that a knowledge file holds."""

    format: int = FORMAT_VERSION
    fiscal_year_starts: Annotated[str, AfterValidator(_check_day)] | None = None
    terms: dict[Text, Annotated[Term, _or_just("meaning")]] = {}
    tables: dict[Text, Annotated[TableNotes, _or_just("description")]] = {}
    joins: dict[Annotated[str, AfterValidator(_check_join)], str | None] = {}
    files: dict[Text, FileCorrection] = {}
    confirmed: dict[Text, Annotated[Confirmed, _or_just("sql")]] = {}

    @model_validator(mode="before")
    @classmethod
    def _without_empty_sections(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data
