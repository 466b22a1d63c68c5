"""Loads a knowledge file, again whenever it changes, and writes to it."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

from filelock import FileLock, Timeout
from pydantic import ValidationError

from tablehit.common.atomic import replacing
from tablehit.common.file_stamp import seconds_unsettled, stamp
from tablehit.errors import TablehitError, invalid
from tablehit.files import validate_options
from tablehit.knowledge.document import YamlDocument, YamlMistakeError
from tablehit.knowledge.entries import FORMAT_VERSION, KnowledgeEntries, Section
from tablehit.knowledge.knowledge import Knowledge
from tablehit.knowledge.wording import same_wording
from tablehit.options import ReadOptions

_MOST_BYTES = 50 << 20
_LOCK_SECONDS = 60
_MOST_MISTAKES = 5


class KnowledgeFile:
    """A knowledge file that may not exist yet. Its methods block, and any thread or process may call them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._loaded: tuple[object, bytes, Knowledge] | None = None
        self._loading = threading.Lock()

    @staticmethod
    def at(path: Path | None) -> "KnowledgeFile":
        """Return this process's one object for the setting `knowledge_file`."""
        if path is None:
            raise TablehitError("invalid_settings", "No knowledge file is set. Set knowledge_file to a .yaml path.")
        return _file_at(path, os.getpid())

    def load(self) -> Knowledge:
        """Return what the file holds now, or raise an error that names the line of each mistake."""
        with self._loading:
            trusted = self._trusted_stamp()
            if not (self._loaded and trusted and self._loaded[0] == trusted):
                content = self._read()
                is_same = self._loaded and self._loaded[1] == content
                known = self._loaded[2] if self._loaded and is_same else Knowledge(self._parse(content)[1], self.path)
                self._loaded = trusted, content, known
            return self._loaded[2]

    def define(
        self, term: str, meaning: str, *, sql: str | None = None, table: str | None = None, also: Iterable[str] = ()
    ) -> None:
        """Set what a term means, in place of all that it meant before."""
        names = [also] if isinstance(also, str) else list(also)
        self.put("terms", term, {"meaning": meaning, "sql": sql, "table": table, "also": names})

    def correct(self, path: str, options: ReadOptions | Mapping[str, Any]) -> None:
        """Add reading options for the files at `path`. Earlier ones stay, but for the same column or sheet."""
        new = _as_json("files", path, {"read": validate_options(path, options)}).get("read", {})

        def merged(old: dict[str, Any]) -> dict[str, Any]:
            read, sheets = old.get("read", {}), {layout.get("sheet") for layout in new.get("layout", ())}
            layouts = [layout for layout in read.get("layout", ()) if layout.get("sheet") not in sheets]
            both = {"types": read.get("types", {}) | new.get("types", {}), "layout": layouts + new.get("layout", [])}
            return old | {"read": read | new | both}

        self._write("files", path, merged)

    def put(self, section: Section, key: str, value: Any) -> None:
        """Set an entry, given as the file would hold it. It replaces one whose key differs only in case or spacing."""
        self._write(section, key, lambda _: value)

    def remove(self, section: Section, key: str) -> bool:
        """Remove an entry, and return whether there was one."""
        return self._write(section, key, None)

    def _write(self, section: Section, key: str, change: Callable[[Any], Any] | None) -> bool:
        """Change one entry under the lock, and return whether it was there before."""
        if section not in get_args(Section) or not isinstance(key, str) or not key.strip():
            raise TablehitError(
                "invalid_argument", f"An entry needs a name, and one of {', '.join(get_args(Section))}."
            )
        target = self.path.resolve()
        try:
            with FileLock(target.with_name(f".{target.name}.lock"), timeout=_LOCK_SECONDS):
                while True:
                    before = self._read()
                    text, existed = self._edited(before, section, key.strip(), change)
                    if self._read() == before:  # an editor takes no lock
                        break
                if text is not None:
                    _replace(target, text.encode())
                return existed
        except Timeout:
            raise TablehitError("write_failed", f"{self.path.name}: another process keeps it locked.") from None
        except OSError as error:
            raise TablehitError("write_failed", f"{self.path.name}: it cannot be written ({error.strerror}).") from None

    def _edited(
        self, content: bytes, section: Section, key: str, change: Callable[[Any], Any] | None
    ) -> tuple[str | None, bool]:
        """Return the file's new text, or None if it stays, and whether the entry was there."""
        document, entries = self._parse(content)
        expected = entries.model_dump(mode="json", exclude_defaults=True)
        held = expected.pop(section, {})
        is_same = str.__eq__ if section == "files" else same_wording
        key = key if key in held else next((name for name in held if is_same(name, key)), key)
        existed, old = key in held, held.pop(key, {})
        if change:
            held[key] = _as_json(section, key, change(old))
        elif not existed:
            return None, False
        text = document.with_entry(section, key, _shortest(held.get(key)), remove=not change)
        with suppress(TablehitError):
            if self._parse(text.encode())[1] == KnowledgeEntries.model_validate(expected | {section: held}):
                return text, existed
        raise TablehitError(
            "write_failed", f"{self.path.name}: its YAML is in a style that can only be edited by hand."
        )

    def _trusted_stamp(self) -> list[int] | None:
        with suppress(OSError):
            status = self.path.stat()
            return None if seconds_unsettled(status) else stamp(status)
        return None

    def _read(self) -> bytes:
        try:
            with self.path.open("rb") as stream:
                content = stream.read(_MOST_BYTES + 1)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise TablehitError(
                "invalid_settings", f"{self.path.name}: it cannot be opened ({error.strerror})."
            ) from None
        if len(content) > _MOST_BYTES:
            raise TablehitError("invalid_settings", f"{self.path.name}: it has more than {_MOST_BYTES >> 20} MB.")
        return content

    def _parse(self, content: bytes) -> tuple[YamlDocument, KnowledgeEntries]:
        try:
            document = YamlDocument(content.decode("utf-8-sig"))
            version = str(document.data.get("format")) if isinstance(document.data, dict) else ""
            if version.isdecimal() and int(version) > FORMAT_VERSION:
                cause = f"it has format {version}, and this tablehit reads {FORMAT_VERSION}. Upgrade tablehit"
                raise YamlMistakeError(document.line_of(("format",)), cause)
            return document, KnowledgeEntries.model_validate(document.data)
        except UnicodeDecodeError as error:
            mistakes = [(content.count(b"\n", 0, error.start) + 1, "it is not UTF-8")]
        except YamlMistakeError as mistake:
            mistakes = [(mistake.line, mistake.cause)]
        except ValidationError as error:
            mistakes = sorted((document.line_of(fault["loc"]), _cause(fault)) for fault in error.errors())
        listed = "; ".join(f"line {line}: {cause}" for line, cause in mistakes[:_MOST_MISTAKES])
        raise TablehitError("invalid_settings", f"{self.path.name}, {listed}.")


@lru_cache(maxsize=64)
def _file_at(path: Path, _process: int) -> KnowledgeFile:
    return KnowledgeFile(path)


def _cause(fault: Mapping[str, Any]) -> str:
    """Return what is wrong with a value. It names no entry, since anyone who asks a question may be shown it."""
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument") and len(fault["loc"]) != 2:
        return f'"{fault["loc"][-1]}" is not a key that belongs here'
    if fault["type"] == "missing":
        return f'"{fault["loc"][-1]}" is missing'
    return (
        "keys and their values are needed here"
        if fault["type"] == "model_type"
        else str(fault["msg"]).removeprefix("Value error, ")
    )


def _as_json(section: Section, key: str, value: Any) -> Any:
    """Return a new entry as plain data without its defaults, or raise if it is not valid."""
    try:
        entries = KnowledgeEntries.model_validate({section: {key: value}})
        entries.model_dump_json()
    except ValidationError as error:
        raise invalid("invalid_argument", "The entry is not valid", error) from None
    except ValueError:
        raise TablehitError("invalid_argument", "The entry holds text that UTF-8 cannot.") from None
    return entries.model_dump(mode="json", exclude_defaults=True)[section][key]


def _shortest(entry: Any) -> Any:
    """Return an entry that has only its main text as that text."""
    is_text = isinstance(entry, dict) and list(entry) in (["meaning"], ["description"])
    return next(iter(entry.values())) if is_text else entry


def _replace(path: Path, content: bytes) -> None:
    """Replace a file in one step, keeping its permissions. A new one gets the usual ones."""
    path.touch()
    mode = path.stat().st_mode
    with replacing(path) as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
        if os.chmod in os.supports_fd:
            os.chmod(stream.fileno(), mode)  # noqa: PTH101
