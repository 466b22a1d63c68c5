"""An access rule that is written in a file, for servers."""

import glob
import os
import re
import unicodedata
from collections.abc import Hashable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from tablehit.access.asker import Decision, User
from tablehit.common.file_stamp import seconds_unsettled, stamp
from tablehit.common.restriction import Access, texts_of
from tablehit.errors import TablehitError, invalid

Values = str | list[str]

_FIELD = re.compile(r"\$(\w+)")


class _Rule(BaseModel):
    """One entry of the file: whom and what it is for, and what it lets them see."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    users: dict[str, Values] = {}
    files: Values = "*"
    allow: bool | None = None
    where: dict[str, Values] = {}
    hide: Values = []

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.allow is None) != bool(self.where or self.hide):
            raise ValueError("a rule needs either allow, or where and hide")
        return self

    def applies(self, user: User, name: str) -> bool:
        """Return whether it is for this user and file. A refusal is also for a user who lacks a field that it tests."""
        if_lacking = self.allow is False
        for field, values in self.users.items():
            own = texts_of(user.get(field))
            if not (set(own).intersection(texts_of(values)) if own else if_lacking):
                return False
        patterns = (_filled(pattern, user, if_lacking) for pattern in texts_of(self.files))
        return any(fnmatchcase(_plain(name), _plain(pattern)) for filled in patterns for pattern in filled)

    def decision(self, user: User) -> Decision:
        if self.allow is not None:
            return self.allow
        where = {
            column: [text for value in texts_of(values) for text in _resolved(value, user)]
            for column, values in self.where.items()
        }
        return Access(where=where, hide=self.hide)


class _RulesFile(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    version: Literal["1"]
    rules: list[_Rule]


class AccessRules:
    """An access rule that follows a YAML file: the first entry for the user and the file decides, and none means no.

    An edit takes effect at once. While the file has a mistake, everything is withheld.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        self._known: tuple[list[int] | None, bytes, list[_Rule] | TablehitError] | None = None
        self._rules()

    def __call__(self, user: User | str, name: str) -> Decision:
        user = user if isinstance(user, Mapping) else {"id": user}
        return next((rule.decision(user) for rule in self._rules() if rule.applies(user, name)), False)

    def _rules(self) -> list[_Rule]:
        """Return the file's rules as they are now, or raise `invalid_settings`."""
        known = self._known
        try:
            status = self.path.stat()
            if known is None or known[0] != stamp(status):
                trusted = None if seconds_unsettled(status) else stamp(status)
                content = self.path.read_bytes()
                rules = known[2] if known and known[1] == content else _parse(content, self.path.name)
                known = self._known = trusted, content, rules
        except OSError as error:
            raise TablehitError(
                "invalid_settings", f"{self.path.name}: it cannot be read ({error.strerror})."
            ) from None
        if isinstance(known[2], TablehitError):
            raise TablehitError(known[2].code, known[2].message)
        return known[2]


class _Loader(yaml.BaseLoader):
    """Reads every value as text, so that `NO` and `007` stay as written, and refuses a key that comes twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key comes twice", problem_mark=node.start_mark)
        return mapping


@cache
def rules_at(path: Path) -> AccessRules:
    """Return the one `AccessRules` of a file in this process."""
    return AccessRules(path)


def _parse(content: bytes, name: str) -> list[_Rule] | TablehitError:
    try:
        return _RulesFile.model_validate(yaml.load(content, _Loader)).rules
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{name}, line {mark.line + 1}" if mark else name
        return TablehitError("invalid_settings", f"{place}: {getattr(error, 'problem', None) or 'it is not YAML'}.")
    except ValidationError as error:
        return invalid("invalid_settings", name, error)


def _resolved(value: str, user: User) -> tuple[str, ...]:
    """Return the user's values for `$field`, or else the value itself."""
    return texts_of(user.get(field[1])) if (field := _FIELD.fullmatch(value)) else (value,)


def _filled(pattern: str, user: User, if_lacking: bool) -> list[str]:
    """Return a pattern with each of the user's values in place of `$field`. They are never wildcards."""
    parts = _FIELD.split(pattern)
    choices = [
        ([glob.escape(text) for text in texts_of(user.get(part))] or ["*"] * if_lacking) if at % 2 else [part]
        for at, part in enumerate(parts)
    ]
    return list(map("".join, product(*choices)))


def _plain(path: str) -> str:
    """Return a path in the one spelling that all systems' forms of it share."""
    return unicodedata.normalize("NFC", path).replace("\\", "/").casefold()
