"""The facade that every interface calls."""

import logging
import os
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from tablehit.access import AccessRule, Asker, asker_for
from tablehit.audit.answering import forget_records, observed
from tablehit.collection.collection import Collection, FilesOrCollection
from tablehit.common.event_loop import in_thread
from tablehit.common.protocol.inspect import INSPECT
from tablehit.common.protocol.job import Empty, JobType, ReplyT, RequestT
from tablehit.errors import TablehitError
from tablehit.files import as_files
from tablehit.operation import Operation
from tablehit.planning.client.endpoint import check_client
from tablehit.planning.question import Hints, History, Passages, Question, User
from tablehit.progress import OnProgress, Progress
from tablehit.resources import PerProcess
from tablehit.results import AskResult, InspectResult, SqlResult
from tablehit.settings import Settings
from tablehit.storage.file_set import MOST_FILES, FileSet

if TYPE_CHECKING:
    from tablehit.collection.indexes import Indexes
    from tablehit.collection.overview import Overview
    from tablehit.collection.reach import Reach
    from tablehit.collection.results import IndexReport, Match
    from tablehit.knowledge.file import KnowledgeFile
    from tablehit.knowledge.knowledge import ConfirmedQuestion
    from tablehit.planning.calls.model_calls import ModelCalls, Relay
    from tablehit.planning.client.client import OpenAIClient
    from tablehit.sheets import Sheet

T = TypeVar("T")

_log = logging.getLogger("tablehit")


class Analyst:
    """Answers questions and queries over data files. Thread-safe; make one and keep it, as it holds warm workers.

    Keyword `settings` override the environment. `client` is a ready `openai` client, sync or async, to use in place
    of `base_url` and `api_key`. `progress` is called from another thread, and should return quickly. `access` is a
    function of a user and a file's name that says how much of the file that user may see.
    """

    def __init__(
        self,
        *,
        client: "OpenAIClient | None" = None,
        progress: OnProgress | None = None,
        access: AccessRule | None = None,
        **settings: Any,
    ) -> None:
        check_client(client)
        self.settings = Settings.load(**settings)
        self.user: User | None = None
        """Who is asking, in an Analyst from `for_user`."""
        self.client, self._progress, self.access = client, progress, access
        self._asker()  # a faulty rule is reported now, not at the first question
        self._resources = PerProcess(self.settings.workers)
        self._is_tenant = False

    def with_options(
        self,
        *,
        client: "OpenAIClient | None" = None,
        progress: OnProgress | None = None,
        access: AccessRule | None = None,
        **settings: Any,
    ) -> Self:
        """Return an Analyst with other settings on the same workers. Closing it does nothing."""
        check_client(client)
        tenant = copy(self)
        tenant.settings = self.settings.replace(**settings)
        tenant.client = client or (None if settings.keys() & {"base_url", "api_key"} else self.client)
        if self.client and not tenant.client and "base_url" not in settings:
            tenant.client = self.client.with_options(api_key=settings["api_key"])
        tenant._progress, tenant._is_tenant = progress or self._progress, True
        tenant.access = self.access if access is None else access
        tenant._asker()
        return tenant

    def for_user(self, user: User | None) -> Self:
        """Return an Analyst whose every method acts for `user`; for None, this one. Closing it does nothing."""
        if user is None:
            return self
        tenant = copy(self)
        tenant.user, tenant._is_tenant = user, True
        return tenant

    @property
    def has_access_rule(self) -> bool:
        return self.access is not None or self.settings.access_file is not None

    async def reach_async(
        self, names: Sequence[str], user: User | None = None, collection: Collection | None = None
    ) -> "list[Reach]":
        """Return how much of each file the user may see. With a collection, the names are as search hits give them."""
        if not self.has_access_rule:
            return ["whole"] * len(names)
        try:
            return await self._on_loop(lambda operation: operation.reach(names, collection), user)
        except TablehitError:
            return ["none"] * len(names)

    def inspect(self, files: FilesOrCollection, *, user: User | None = None) -> InspectResult:
        """Return the files' tables, and what was decided and set aside in reading them."""
        return self.run(self.inspect_async(files, user=user))

    async def inspect_async(self, files: FilesOrCollection, *, user: User | None = None) -> InspectResult:
        return InspectResult.model_validate(await self.for_user(user).job_async(INSPECT, files, Empty()))

    def sheet(self, files: FilesOrCollection, *, user: User | None = None, **window: Any) -> "Sheet":
        """Return some rows of a sheet as the file has them, and their roles. `window` has the fields of `Window`."""
        return self.run(self.sheet_async(files, user=user, **window))

    async def sheet_async(self, files: FilesOrCollection, *, user: User | None = None, **window: Any) -> "Sheet":
        from tablehit.sheets import Window

        wanted = Window.of(window)
        return await self._on_loop(lambda operation: operation.sheet(files, wanted), user)

    def sql(
        self, sql: str, files: FilesOrCollection, *, limit: int = 100, offset: int = 0, user: User | None = None
    ) -> SqlResult:
        """Run one read-only query. `limit` and `offset` choose a page of its result."""
        return self.run(self.sql_async(sql, files, limit=limit, offset=offset, user=user))

    async def sql_async(
        self, sql: str, files: FilesOrCollection, *, limit: int = 100, offset: int = 0, user: User | None = None
    ) -> SqlResult:
        _check_query(sql, limit, offset)
        return await self._on_loop(lambda operation: operation.query(sql, files, limit, offset), user)

    def export(
        self,
        sql: str,
        files: FilesOrCollection,
        path: str | os.PathLike[str],
        *,
        limit: int = 100,
        user: User | None = None,
    ) -> SqlResult:
        """Write a query's whole result to a .csv, .xlsx or .parquet file, and return its first page."""
        return self.run(self.export_async(sql, files, path, limit=limit, user=user))

    async def export_async(
        self,
        sql: str,
        files: FilesOrCollection,
        path: str | os.PathLike[str],
        *,
        limit: int = 100,
        user: User | None = None,
    ) -> SqlResult:
        _check_query(sql, limit, 0)
        return await self._on_loop(lambda operation: operation.query(sql, files, limit, path=path), user)

    def ask(
        self,
        question: str,
        files: FilesOrCollection,
        *,
        history: History | None = None,
        hints: Hints | None = None,
        passages: Passages | None = None,
        user: User | None = None,
    ) -> AskResult:
        """Have the model write a query, and run it. A failure is reported in the result, not raised."""
        return self.run(self.ask_async(question, files, history=history, hints=hints, passages=passages, user=user))

    async def ask_async(
        self,
        question: str,
        files: FilesOrCollection,
        *,
        history: History | None = None,
        hints: Hints | None = None,
        passages: Passages | None = None,
        user: User | None = None,
    ) -> AskResult:
        return await self.for_user(user).answer_async(Question(question, files, history, hints, passages))

    async def answer_async(self, question: Question, relay: "Relay | None" = None) -> AskResult:
        """Answer a `Question`: the full form of `ask`, for the plugin and batch runs."""
        from tablehit.planning.loop import AskLoop

        async def answer(operation: Operation) -> AskResult:
            file_set, calls = operation.file_set, self._model_calls(relay, question.started)
            asked = replace(question, user=self.user)
            return await observed(asked, file_set, AskLoop(asked, file_set, calls, operation.indexes).answer)

        result = await self._on_loop(answer)
        _log.debug("ask: %s %s, %s", result.status, result.error.code if result.error else "", result.usage)
        return result

    def review(self, files: FilesOrCollection, *, user: User | None = None) -> InspectResult:
        """Have the model look at the layouts that are in doubt, and return the tables as later calls will read them."""
        return self.run(self.review_async(files, user=user))

    async def review_async(self, files: FilesOrCollection, *, user: User | None = None) -> InspectResult:
        reviewer = self.with_options(max_files=MOST_FILES) if isinstance(files, Collection) else self
        return await reviewer._on_loop(lambda operation: operation.review(files), user)

    def index(self, collection: Collection) -> "IndexReport":
        """Bring a collection's index up to date, however long that takes, and report what it holds."""
        return self.run(self.index_async(collection))

    async def index_async(self, collection: Collection) -> "IndexReport":
        return await self._on_loop(lambda operation: operation.index(collection))

    def search(self, query: str, collection: Collection, *, limit: int = 10, user: User | None = None) -> "list[Match]":
        """Return the collection's tables that best match some words, best first. No model is called."""
        return self.run(self.search_async(query, collection, limit=limit, user=user))

    async def search_async(
        self, query: str, collection: Collection, *, limit: int = 10, user: User | None = None
    ) -> "list[Match]":
        _check_query(query, limit, 0)
        return await self._on_loop(lambda operation: operation.search(query, collection, limit), user)

    def overview(
        self,
        collection: Collection,
        *,
        query: str = "",
        offset: int = 0,
        limit: int = 100,
        wait: float | None = None,
        user: User | None = None,
    ) -> "Overview":
        """Return a page of a collection's tables, with their periods, gaps, copies and doubts, and its unread files."""
        return self.run(self.overview_async(collection, query=query, offset=offset, limit=limit, wait=wait, user=user))

    async def overview_async(
        self,
        collection: Collection,
        *,
        query: str = "",
        offset: int = 0,
        limit: int = 100,
        wait: float | None = None,
        user: User | None = None,
    ) -> "Overview":
        _check_query(query, limit, offset)
        page = slice(offset, offset + limit)
        return await self._on_loop(lambda operation: operation.overview(collection, query, page, wait), user)

    def define(
        self, term: str, meaning: str, *, sql: str | None = None, table: str | None = None, also: Sequence[str] = ()
    ) -> None:
        """Save what a term means in the knowledge file. `sql` computes it on `table`, and `also` are other names."""
        self.knowledge_file.define(term, meaning, sql=sql, table=table, also=also)

    async def define_async(
        self, term: str, meaning: str, *, sql: str | None = None, table: str | None = None, also: Sequence[str] = ()
    ) -> None:
        await in_thread(lambda: self.define(term, meaning, sql=sql, table=table, also=also))

    def confirm(
        self, question: str, sql: str, files: FilesOrCollection, *, user: User | None = None
    ) -> "ConfirmedQuestion":
        """Run a query, and save it in the knowledge file as the answer to a question."""
        return self.run(self.confirm_async(question, sql, files, user=user))

    async def confirm_async(
        self, question: str, sql: str, files: FilesOrCollection, *, user: User | None = None
    ) -> "ConfirmedQuestion":
        _check_query(sql, 0, 0)
        return await self._on_loop(lambda operation: operation.confirm(self.knowledge_file, question, sql, files), user)

    @property
    def knowledge_file(self) -> "KnowledgeFile":
        """The knowledge file, to read and change any of its entries. Its methods block."""
        from tablehit.knowledge.file import KnowledgeFile

        return KnowledgeFile.at(self.settings.knowledge_file)

    def forget(self, files: FilesOrCollection) -> None:
        """Remove the files' tables and plans from the cache, the files from every index, and their audit records."""
        self.run(self.forget_async(files))

    async def forget_async(self, files: FilesOrCollection) -> None:
        files = files if isinstance(files, Collection) else as_files(files)
        try:
            await self._on_loop(lambda _: self._indexes.forget(files, self.settings))
        finally:
            await forget_records(files, self.settings)

    def cache_contents(self, *, clear: bool = False) -> tuple[Path, dict[str, int]]:
        """Return the cache's folder and how many entries and bytes it holds, after emptying it if asked."""

        async def contents(operation: Operation) -> tuple[Path, dict[str, int]]:
            loader = operation.file_set.loader
            await (loader.clear(self.settings) if clear else loader.tidy())
            return loader.cache.root, await in_thread(loader.cache.contents)

        return self.run(self._on_loop(contents))

    async def job_async(
        self, job_type: JobType[RequestT, ReplyT], files: FilesOrCollection, request: RequestT
    ) -> ReplyT:
        """Run one of the workers' jobs on the files' tables, for interfaces that bring their own."""
        return await self._on_loop(lambda operation: operation.job(job_type, files, request))

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine on the Analyst's own event loop, and wait for it. Every sync method does this."""
        return self._resources.current().loop.run(work)

    def close(self) -> None:
        """Stop the workers and any work in progress."""
        if not self._is_tenant:
            self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await in_thread(self.close)

    @property
    def _indexes(self) -> "Indexes":
        """For use on the Analyst's event loop."""
        return self._resources.current().indexes(self.settings)

    async def _on_loop(self, work: Callable[[Operation], Awaitable[T]], user: User | None = None) -> T:
        """Run `work` on the Analyst's event loop, as a new operation for `user`."""
        analyst, resources = self.for_user(user), self._resources.current()

        async def start() -> T:
            loader = resources.loader(self.settings)
            file_set = FileSet(self.settings, resources.pool, loader, self._report, asker=analyst._asker())
            return await work(Operation(file_set, lambda: self._indexes, self._model_calls))

        return await resources.loop.run_async(start())

    def _asker(self) -> Asker | None:
        """Return the user under the access rule, for one call; None if there is no rule."""
        if self.access is not None and not callable(self.access):
            raise TablehitError("invalid_settings", "access must be a function. For a file of rules, set access_file.")
        return asker_for(self.access, self.settings, self.user)

    def _model_calls(self, relay: "Relay | None" = None, started: float | None = None) -> "ModelCalls":
        """Return a fresh count of calls, with its own deadline, for one question or review."""
        from tablehit.planning.calls.model_calls import ModelCalls

        registry = self._resources.current().clients
        return ModelCalls(self.settings, registry, self._report, own_client=self.client, relay=relay, started=started)

    def _report(self, progress: Progress) -> None:
        if self._progress:
            try:
                self._progress(progress)
            except Exception as error:
                _log.warning("The progress callback raised %s.", type(error).__name__)


def _check_query(sql: object, limit: object, offset: object) -> None:
    if not isinstance(sql, str):
        raise TablehitError("invalid_argument", "The query must be a string.")
    if not all(isinstance(number, int) and 0 <= number < 1 << 62 for number in (limit, offset)):
        raise TablehitError("invalid_argument", "limit and offset must be whole numbers, 0 or more.")
