"""One question of a run, as its line gives it."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError, field_validator, model_validator

from tablehit.batch.options import RunOptions, paths
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError, invalid
from tablehit.files import File, as_files
from tablehit.options import ReadOptions
from tablehit.results import Failure
from tablehit.storage.cache import digest

Id = StrictInt | Annotated[str, Field(min_length=1)]


class FileRef(BaseModel):
    """A data file that a line names, with its reading options."""

    model_config = ConfigDict(extra="forbid")

    path: Path
    options: Json = {}


class QuestionFields(BaseModel):
    """What a line asks. These are its only fields that can reach a model."""

    question: str = ""
    files: list[FileRef] = []
    history: list[Json] | None = None
    hints: str | list[str] | dict[str, str] | None = None
    sql: str | None = None
    as_of: date | None = None

    @field_validator("files", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> list[Any]:
        listed = value if isinstance(value, list) else [value] if value else []
        return [entry if isinstance(entry, Mapping) else {"path": entry} for entry in listed]

    def data_files(self) -> list[File]:
        return as_files(File(ref.path, options=ref.options) for ref in self.files)


class Item(BaseModel):
    """A line of the list. One that cannot be asked has a `fault`, which becomes its answer."""

    line: int
    id: Id
    named: bool = True
    """Whether the line gave the id."""
    asked: QuestionFields
    other: Json = {}
    fault: Failure | None = None

    @classmethod
    def faulty(cls, line: int, message: str, fields: Mapping[str, Any]) -> Self:
        """Return the item of a bad line, with what is usable of its id and question so that it can be found."""
        name, question = fields.get("id"), fields.get("question")
        return cls(
            line=line,
            id=name if type(name) in (int, str) and name not in (None, "") else f"line-{line}",
            asked=QuestionFields(question=question if isinstance(question, str) else ""),
            fault=Failure(code="invalid_argument", message=f"Line {line}: {message}"),
        )


class _Line(QuestionFields):
    model_config = ConfigDict(extra="allow")

    id: Id | None = None

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.question.strip() and not self.sql:
            raise ValueError('it has no "question"')
        return self


def item_of(line: int, fields: Json, folder: Path, options: RunOptions) -> Item:
    """Return the item that a line's fields give. `folder` is where its relative paths start."""
    try:
        given = _Line.model_validate(fields)
        name = (
            f"q-{digest(given.model_dump(include=set(QuestionFields.model_fields)))[:8]}"
            if given.id is None
            else given.id
        )
        asked = QuestionFields.model_construct(
            **{field: getattr(given, field) for field in QuestionFields.model_fields}
        )
        own = [_complete_ref(ref, folder, options) for ref in given.files]
        shared = [_complete_ref(FileRef(path=path), Path(), options) for path in paths(options.files)]
        asked.files = own + [ref for ref in shared if all(ref.path != mine.path for mine in own)]
        if not asked.data_files():
            raise TablehitError("invalid_argument", 'it has no "files". Give it some, or pass --files.')
    except ValidationError as error:
        return Item.faulty(line, invalid("invalid_argument", "it is not a valid question", error).message, fields)
    except TablehitError as error:
        return Item.faulty(line, error.message, fields)
    return Item(line=line, id=name, named=given.id is not None, asked=asked, other=given.model_extra or {})


def _complete_ref(ref: FileRef, folder: Path, options: RunOptions) -> FileRef:
    common = options.reading(str(ref.path)) if callable(options.reading) else options.reading or {}
    merged = {**(vars(common) if isinstance(common, ReadOptions) else common), **ref.options}
    return FileRef(path=(folder / ref.path).absolute(), options={k: v for k, v in merged.items() if v is not None})
