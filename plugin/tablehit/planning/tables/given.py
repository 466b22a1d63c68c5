"""The tables of the files that were handed over with a question."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace

from tablehit.common.protocol.describe import DESCRIBE, DescribeRequest
from tablehit.common.text import encodable
from tablehit.files import File, Files, as_files
from tablehit.planning.prompt.context import Context, Coverage
from tablehit.planning.question import Question
from tablehit.results import Failure
from tablehit.storage.file_set import FileSet

_TOKENS_A_CELL = 2
_ASKED_FOR = 100
"""The relevance that a table gains when the model asks for it: more than any wording gives."""


class GivenTables:
    """All the files are read at once. Opening a table only moves it to the front of the prompt's budget."""

    version = ""
    """Changes with whatever, beyond the open files, could alter the answer."""

    def __init__(self, question: Question, file_set: FileSet, files: Files, coverage: Coverage) -> None:
        self._question, self._file_set, self._settings = question, file_set, file_set.settings
        self._files, self.coverage = list(files) if isinstance(files, Iterator) else files, coverage
        self._described = Context([], [], [])
        self.asked_for: list[str] = []
        """The tables that the model has opened, in that order."""

    def unread(self, used: Iterable[str] = ()) -> dict[str, Failure]:
        """Return the files that could not be read, by name: those that may bear on the `used` tables, or on any."""
        return {file.name: Failure(code=e.code, message=e.message) for file, e in self._file_set.unread.items()}

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Read the files that the first request shows, and hold them until the block ends."""
        async with self._file_set.opened(as_files(self._files), skip_unreadable=self._question.retrieved):
            yield

    async def context(self) -> Context:
        """Describe the open tables, with the values in them that the question and its last turns mention."""
        self._described = context = await self._describe()
        context = context.favouring({name: _ASKED_FOR + at for at, name in enumerate(self.asked_for)})
        missing = list(dict.fromkeys([*self._question.missing, *self.unread()]))
        return replace(context, coverage=self.coverage, missing=missing)

    async def files_for(self, sql: str) -> list[File]:
        """Return the files that a query needs, for running it outside `opened`."""
        return as_files(self._files)

    def is_whole(self, name: str) -> bool:
        """Return whether the asker is known to see all of a table."""
        file_set = self._file_set
        if file_set.asker is None or not (file_set.is_partial or file_set.asker.lacks_files):
            return True
        own = [table.file for table in self._described.tables if table.name == name and not table.series]
        return any(file.name in own and file_set.sees_whole(file) for file in file_set.entries)

    def is_listed(self, name: str) -> bool:
        """Return whether there is a table of that name that could be opened."""
        return False

    def name_of(self, name: str) -> str | None:
        """Return the name of the table that the model means by `name`, if there is one."""
        wanted = name.strip('"').casefold()
        return next((table.name for table in self._described.tables if table.name.casefold() == wanted), None)

    async def open(self, names: Iterable[str]) -> None:
        """Have the next context show these tables before any others."""
        latest = list(dict.fromkeys(names))
        self.asked_for = [name for name in self.asked_for if name not in latest] + latest

    async def search(self, words: str) -> list[str]:
        """Return the names of the tables that the model's own words find, best first."""
        return []

    def unopened_in(self, sql: str) -> list[str]:
        """Return the tables that a query may name, and whose files are not open."""
        return []

    async def _describe(self, only: list[str] | None = None) -> Context:
        request = DescribeRequest(
            question=encodable(self._question.with_recent_turns()),
            share_values=self._settings.share_values,
            most_cells=self._settings.tokens_allowed // _TOKENS_A_CELL,
            only=only,
        )
        return Context.from_reply(await self._file_set.run(DESCRIBE, request, self._settings.read_timeout))
