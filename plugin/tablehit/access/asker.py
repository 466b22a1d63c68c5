"""One user under the host's access rule, for the length of one call."""

import asyncio
import hashlib
import inspect
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from tablehit.common.event_loop import in_thread, on_caller_loop
from tablehit.common.restriction import Access
from tablehit.errors import TablehitError
from tablehit.settings import Settings

User = Mapping[str, Any]
Decision = Access | bool
"""True for the whole file, and False for none of it."""
AccessRule = Callable[[Any, str], Decision | Awaitable[Decision]]
"""Given the user and a file's name within its collection."""

_AT_ONCE = 32

_log = logging.getLogger("tablehit")


class Asker:
    """Asks the rule once for each file. With no user, or if the rule fails or returns anything else, it withholds."""

    def __init__(self, rule: AccessRule, user: Any) -> None:
        self.user, self._rule = user, rule
        self._decisions: dict[str, Decision] = {}
        self._has_warned = False

    async def decide(self, names: Iterable[str]) -> dict[str, Decision]:
        """Return what the user may see of each of these files."""
        names = list(names)
        if new := [name for name in dict.fromkeys(names) if name not in self._decisions]:
            answers = await self._ask(new) if self.user else [False] * len(new)
            for name, answer in zip(new, answers, strict=True):
                self._decisions.setdefault(name, self._checked(answer))
        return {name: self._decisions[name] for name in names}

    @property
    def key(self) -> str:
        """A digest of the decisions so far. Askers with the same one see the same, and may share what is cached."""
        limits = sorted((name, repr(decision)) for name, decision in self._decisions.items() if decision is not True)
        return hashlib.sha256(ascii(limits).encode()).hexdigest()

    @property
    def lacks_files(self) -> bool:
        """Whether any file has been withheld whole."""
        return False in self._decisions.values()

    def refusal(self) -> TablehitError:
        """Return the error for a call that has no file left. It names none, so it tells nothing of what exists."""
        if not self.user:
            return TablehitError(
                "access_denied", "An access rule is set, and no user was given, so no file can be used."
            )
        return TablehitError("access_denied", "This user may see none of these files.")

    async def _ask(self, names: list[str]) -> list[object]:
        """Call the rule off this event loop, and await what an async one returns on the caller's."""

        def call(name: str) -> object:
            try:
                return self._rule(self.user, name)
            except Exception as error:
                return error

        async def wait(answer: object) -> object:
            try:
                return await answer if inspect.isawaitable(answer) else answer
            except Exception as error:
                return error

        async def wait_for_all(batch: list[object]) -> list[object]:
            return await asyncio.gather(*map(wait, batch))

        if not inspect.iscoroutinefunction(self._rule):
            answers = await in_thread(lambda: list(map(call, names)))
            return await on_caller_loop(wait_for_all(answers)) if any(map(inspect.isawaitable, answers)) else answers
        batches = (list(map(call, names[at : at + _AT_ONCE])) for at in range(0, len(names), _AT_ONCE))
        return [answer for batch in batches for answer in await on_caller_loop(wait_for_all(batch))]

    def _checked(self, answer: object) -> Decision:
        if isinstance(answer, Access):
            return answer if answer.where or answer.hide else True
        if not isinstance(answer, bool) and not self._has_warned:
            self._has_warned = True
            verb = "raised" if isinstance(answer, Exception) else "returned"
            cause = f": {answer}" if isinstance(answer, TablehitError) else "."  # the host's own may quote a user
            _log.warning("A file is withheld, as the access rule %s %s%s", verb, type(answer).__name__, cause)
        return answer is True


def asker_for(rule: AccessRule | None, settings: Settings, user: Any) -> Asker | None:
    """Return the asker for one call, or None if no access is set. A function is used in place of `access_file`."""
    if rule is None and settings.access_file:
        from tablehit.access.rules import rules_at  # only those who have such a file need YAML

        rule = rules_at(settings.access_file)
    return None if rule is None else Asker(rule, user)
