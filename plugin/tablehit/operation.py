"""What one call of the `Analyst` does with its files, on the Analyst's event loop."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

from tablehit.collection.collection import Collection, FilesOrCollection
from tablehit.common.event_loop import in_thread
from tablehit.common.protocol.job import JobType, ReplyT, RequestT
from tablehit.common.protocol.query import ExportFormat, ExportTarget, may_judge_text
from tablehit.errors import TablehitError
from tablehit.files import File, Files, as_files
from tablehit.results import InspectResult, SqlResult
from tablehit.storage.file_set import FileSet

if TYPE_CHECKING:
    from tablehit.collection.indexes import Indexes
    from tablehit.collection.overview import Overview
    from tablehit.collection.reach import Reach
    from tablehit.collection.results import IndexReport, Match
    from tablehit.knowledge.file import KnowledgeFile
    from tablehit.knowledge.knowledge import ConfirmedQuestion, Knowledge
    from tablehit.planning.calls.model_calls import ModelCalls
    from tablehit.sheets import Sheet, Window

_WORKER_STOPS_WITHIN = 1.0
"""Seconds after its job is cancelled."""


@dataclass
class Operation:
    """One call, by one asker: the tables that are chosen and those that are read follow the same access decisions.

    The indexes and the model's calls are given as functions, since most calls need neither.
    """

    file_set: FileSet
    """Empty until a method opens it."""
    indexes: Callable[[], "Indexes"]
    new_calls: Callable[[], "ModelCalls"]

    async def job(self, job_type: JobType[RequestT, ReplyT], files: FilesOrCollection, request: RequestT) -> ReplyT:
        async with self.file_set.opened(await self._files_for(None, files)):
            return await self.file_set.run(job_type, request)

    async def query(
        self,
        sql: str,
        files: FilesOrCollection,
        limit: int,
        offset: int = 0,
        path: str | os.PathLike[str] | None = None,
    ) -> SqlResult:
        """Run a query, after having the model label any texts that it passes to `ai_filter` or `ai_classify`."""
        listed, labels = await self._files_for(sql, files), []
        export = None if path is None else export_target(path, listed)
        async with self.file_set.opened(listed):
            if may_judge_text(sql):
                from tablehit.planning.labels import label_texts

                calls = self.new_calls()
                async with calls.deadline.enforced():
                    labels = await label_texts(sql, self.file_set, calls)
            with _drafted(export) if export else nullcontext() as draft:
                result = await self.file_set.query(sql, limit=limit, offset=offset, export=draft, labels=labels)
        await self._add_notes(result, files)
        return result

    async def sheet(self, files: FilesOrCollection, window: "Window") -> "Sheet":
        from tablehit.sheets.show import show_sheet

        if isinstance(files, Collection) and not (window.sql or window.table):
            raise TablehitError("invalid_argument", "Name a file, a table or a query to show the sheet of.")
        naming = window.sql or (window.table and 'FROM "{}"'.format(window.table.replace('"', '""')))
        return await show_sheet(self.file_set, await self._files_for(naming, files), window)

    async def review(self, files: FilesOrCollection) -> InspectResult:
        from tablehit.planning.review.on_request import review_files

        async with self.file_set.opened(await self._files_for(None, files)):
            if self.file_set.is_partial:
                raise TablehitError("access_denied", "Only a user who may see all of the files can have them reviewed.")
            return await review_files(self.file_set, self.new_calls)

    async def confirm(
        self, store: "KnowledgeFile", question: str, sql: str, files: FilesOrCollection
    ) -> "ConfirmedQuestion":
        from tablehit.knowledge.confirming import confirm

        async with self.file_set.opened(await self._files_for(sql, files)):
            return await confirm(store, question, sql, self.file_set)

    async def index(self, collection: Collection) -> "IndexReport":
        on = self.file_set
        return await self.indexes().update(await self._corrected(collection), on.settings, on.progress, on.asker)

    async def search(self, query: str, collection: Collection, limit: int) -> "list[Match]":
        on = self.file_set
        view = await self.indexes().view(await self._corrected(collection), on.settings, on.progress, asker=on.asker)
        return await view.search(query, limit)

    async def overview(self, collection: Collection, query: str, page: slice, wait: float | None) -> "Overview":
        on = self.file_set
        return await self.indexes().overview(
            await self._corrected(collection), on.settings, on.asker, query, page, wait
        )

    async def reach(self, names: Sequence[str], collection: Collection | None) -> "list[Reach]":
        from tablehit.collection.reach import files_meant, reach_of

        on = self.file_set
        assert on.asker
        if collection is None:
            return await reach_of(on.asker, [[name] for name in names])
        meant = await files_meant(names, await self._corrected(collection), self.indexes(), on.settings, on.progress)
        return await reach_of(on.asker, meant)

    async def _knowledge(self) -> "Knowledge | None":
        if not (path := self.file_set.settings.knowledge_file):
            return None
        from tablehit.knowledge.file import KnowledgeFile

        return await in_thread(KnowledgeFile.at(path).load)

    async def _corrected(self, collection: Collection) -> Collection:
        knowledge = await self._knowledge() if isinstance(collection, Collection) else None
        return collection.corrected_by(knowledge.corrections) if knowledge else collection

    async def _files_for(self, sql: str | None, files: FilesOrCollection) -> list[File]:
        """Return the files with their corrections. Of a collection: those that `sql` names, or with none, all."""
        on, knowledge = self.file_set, await self._knowledge()
        given = knowledge.apply(files) if knowledge else files
        if isinstance(given, Collection):
            given = await self.indexes().files_for(sql, given, on.settings, on.progress, on.asker)
        return as_files(given)

    async def _add_notes(self, result: SqlResult, files: FilesOrCollection) -> None:
        """Note the files that a result's series may lack, and which version it read."""
        on = self.file_set
        if isinstance(files, Collection) and any(source.combined for source in result.sources):
            await self.indexes().note_unread(result, await self._corrected(files), on.settings, on.progress, on.asker)
        if knowledge := await self._knowledge():
            notes = knowledge.notes_on(result)
            result.note_details += notes
            result.notes += map(str, notes)


@contextmanager
def _drafted(target: ExportTarget) -> Iterator[ExportTarget]:
    """Yield a place in a private folder for a worker to write. Its file becomes `target` if the block ends well.

    The host owns the draft, since a worker that is killed cannot clear up.
    """
    path, folder = Path(target["path"]), None
    try:
        folder = tempfile.mkdtemp(prefix=".tablehit-", dir=path.parent)
        draft = Path(folder, path.name)
        yield ExportTarget(path=str(draft), format=target["format"])
        draft.replace(path)
    except OSError as error:
        raise TablehitError("write_failed", f"Cannot write {path}: {error.strerror}.") from error
    except TablehitError as error:
        raise TablehitError(error.code, error.message.replace(str(draft), str(path)), error.redacted) from error
    finally:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
            if Path(folder).exists():  # its worker is still writing
                asyncio.get_running_loop().call_later(_WORKER_STOPS_WITHIN, shutil.rmtree, folder, True)


def export_target(path: str | os.PathLike[str], files: Files) -> ExportTarget:
    """Return an export's absolute path and format. It may not replace a file that it is computed from."""
    target = Path(path).absolute()
    kind = target.suffix.lower().removeprefix(".")
    if kind not in get_args(ExportFormat):
        raise TablehitError("invalid_argument", f"{target.name}: an export must end in .csv, .xlsx or .parquet.")
    for file in as_files(files):
        with suppress(OSError):
            if file.path and target.samefile(file.path):
                raise TablehitError("invalid_argument", f"{target.name}: it is being read. Choose another name.")
    return ExportTarget(path=str(target), format=cast("ExportFormat", kind))
