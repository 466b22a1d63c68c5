"""One question of a run, as its line gives it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    StrictInt,
    ValidationError,
    field_validator,
    model_validator,
)

from tablehit.batch.options import RunOptions
from tablehit.collection.collection import Collection, FilesOrCollection
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError, invalid
from tablehit.files import File, as_files
from tablehit.options import ReadOptions
from tablehit.pipeline.chat import ChatContext, SearchResult
from tablehit.pipeline.question import question_for
from tablehit.planning.question import Question
from tablehit.results import Failure
from tablehit.storage.cache import digest

Id = StrictInt | Annotated[str, Field(min_length=1)]


class FileRef(BaseModel):
    """A data file that a line names, with its reading options."""

    model_config = ConfigDict(extra="forbid")

    path: Path
    options: Json = {}


class Hit(BaseModel):
    """What a retriever found for a question."""

    file: str = Field("", validation_alias=AliasChoices("file", "knowledge_filename"))
    content: str = ""
    score: float | None = None
    chunk_type: str = ""


class QuestionFields(BaseModel):
    """What a line asks. These are its only fields that can reach a model."""

    question: str = ""
    files: list[FileRef] = []
    history: list[Json] | None = None
    collection: str | None = None
    """As the line gives it, a folder or URL; in an `Item`, its name among the run's collections."""
    hits: list[Hit] | None = None
    passages: list[str | dict[str, str]] | None = None
    hints: str | list[Any] | dict[str, Any] | None = None
    user: Json | None = None
    sql: str | None = None
    as_of: date | None = None

    @field_validator("files", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> list[Any]:
        listed = value if isinstance(value, list) else [value] if value else []
        return [entry if isinstance(entry, Mapping) else {"path": entry} for entry in listed]

    @field_validator("user", mode="before")
    @classmethod
    def _only_a_mapping(cls, value: Any) -> Any:
        """A mere name, as lists often have for their own records, says nothing that a rule could use."""
        return value if isinstance(value, Mapping) else None

    @field_validator("passages", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str | Mapping) else value

    def files_in(self, collections: Mapping[str, Collection]) -> FilesOrCollection:
        """Return what the question is asked of: its collection, or else its files."""
        return collections[self.collection] if self.collection else self.data_files()

    def about(self, files: FilesOrCollection) -> Question:
        """Return the question as `ask` would put it or, if it has hits, as the plugin would."""
        if self.hits is None or not isinstance(files, Collection):
            return Question(self.question, files, self.history, self.hints, self.passages)
        hits = [SearchResult(knowledge_filename=hit.file, **hit.model_dump(exclude={"file"})) for hit in self.hits]
        question = question_for(ChatContext(query=self.question, merge_result=hits), files)
        passages = [*(self.passages or ()), *(question.passages or ())]
        return replace(question, history=self.history, hints=self.hints, passages=passages)

    def data_files(self) -> list[File]:
        files = [File(ref.path, options=ref.options) for ref in self.files]
        for file in files:
            file.has_outside_options = file.options != ReadOptions()
        return as_files(files)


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
        name = f"q-{digest(_content_of(given))[:8]}" if given.id is None else given.id
        asked = QuestionFields.model_construct(
            **{field: getattr(given, field) for field in QuestionFields.model_fields}
        )
        asked.files, asked.collection = _sources(given, folder, options)
        asked.data_files()  # checks the names and the reading options
    except ValidationError as error:
        return Item.faulty(line, invalid("invalid_argument", "it is not a valid question", error).message, fields)
    except TablehitError as error:
        return Item.faulty(line, error.message, fields)
    return Item(line=line, id=name, named=given.id is not None, asked=asked, other=given.model_extra or {})


def _content_of(line: _Line) -> Json:
    """Return what a line with no id is named after. Stored answers have such ids, so unused fields change nothing."""
    unused = {name for name in ("collection", "hits", "passages", "user") if getattr(line, name) is None}
    return line.model_dump(include=QuestionFields.model_fields.keys() - unused)


def _sources(line: _Line, folder: Path, options: RunOptions) -> tuple[list[FileRef], str | None]:
    """Return the line's files with the run's, or else the name of its collection or the run's."""
    collections, (shared_files, shared_collection) = options.collections, options.shared
    roots = [str(ref.path) for ref in line.files if collections.is_root(str(ref.path), folder)]
    if roots := roots + ([line.collection] if line.collection else []):
        if len(line.files) + bool(line.collection) > 1:
            raise TablehitError("invalid_argument", "a question takes either files or one collection.")
        return [], collections.open(roots[0], folder)
    own = [_complete_ref(ref, folder, options) for ref in line.files]
    shared = [_complete_ref(FileRef(path=path), Path(), options) for path in shared_files]
    if files := own + [ref for ref in shared if all(ref.path != mine.path for mine in own)]:
        return files, None
    if shared_collection:
        return [], shared_collection
    raise TablehitError("invalid_argument", 'it has no "files". Give it some, or pass --files or --collection.')


def _complete_ref(ref: FileRef, folder: Path, options: RunOptions) -> FileRef:
    common = options.reading(str(ref.path)) if callable(options.reading) else options.reading or {}
    merged = {**(vars(common) if isinstance(common, ReadOptions) else common), **ref.options}
    return FileRef(path=(folder / ref.path).absolute(), options={k: v for k, v in merged.items() if v is not None})
