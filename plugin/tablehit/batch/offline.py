"""Exports requests and imports responses, in the format of OpenAI's Batch API."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from datetime import date
from itertools import count, takewhile
from pathlib import Path
from typing import BinaryIO

from tablehit.batch.inputs.sources import json_lines
from tablehit.batch.state.journal import Journal, transaction
from tablehit.batch.state.outputs import check_target, replacing_output
from tablehit.batch.summary import ImportCounts
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError

MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000

_CUSTOM_ID = r"[\w-]*_(\d{8})-([0-9a-f]{16})-([0-9a-f]{16})"
_REQUEST = re.compile(rf'\{{\s*"custom_id":\s*"{_CUSTOM_ID}",\s*"method"'.encode())


def request_line(name: object, question: str, day: date, request: str, body: Json) -> bytes:
    """Return a request as a line of a batch file. `question` and `request` are their digests.

    Its `custom_id` ties the reply to this question, date and request, within the 64 plain characters that every
    provider takes.
    """
    label = re.sub(r"[^A-Za-z0-9_-]", "_", str(name))[-21:]
    custom_id = f"{label}_{day.isoformat().replace('-', '')}-{question}-{request}"
    line = {"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions", "body": body}
    return json.dumps(line, ensure_ascii=False).encode(errors="replace") + b"\n"


def check_export(path: Path) -> None:
    """Raise unless requests can be written to `path`."""
    check_target(path, "a file of requests", _holds_requests)


def export(requests: Iterable[bytes], path: Path) -> list[Path]:
    """Write the requests to as many files as the limits need, and return their paths.

    With no request the file is emptied, so that none is sent twice.
    """
    names, written = _parts(path), list[Path]()
    with ExitStack() as stack:

        def next_part() -> BinaryIO:
            written.append(next(names))
            check_export(written[-1])
            return stack.enter_context(replacing_output(written[-1]))

        stream, held = next_part(), 0
        for request in requests:
            if held and (held == MOST_REQUESTS or stream.tell() + len(request) > MOST_BYTES):
                stream, held = next_part(), 0
            stream.write(request)
            held += 1
    for earlier in takewhile(Path.is_file, names):
        with earlier.open("rb") as stream:
            superseded = _holds_requests(stream)
        if superseded:
            earlier.unlink()
    return written


def import_responses(files: list[Path], journal: Journal) -> ImportCounts:
    """Record every good reply in the journal, and count the lines. A request that got an error stays pending."""
    tally = ImportCounts()
    with transaction(journal.db):
        for path in files:
            before = tally.model_copy()
            for _, fields in json_lines(path):
                _import_line(fields if isinstance(fields, dict) else {}, journal, tally)
            if tally.unreadable > before.unreadable and (tally.replies, tally.errors) == (
                before.replies,
                before.errors,
            ):
                message = "no line is a response to a request from tablehit. Each needs its custom_id and a response."
                raise TablehitError("invalid_argument", f"{path}: {message}")
    return tally


def _import_line(fields: Json, journal: Journal, tally: ImportCounts) -> None:
    response = fields["response"] if isinstance(fields.get("response"), dict) else {}
    body, error = response.get("body"), fields.get("error")
    if (parts := re.fullmatch(_CUSTOM_ID, str(fields.get("custom_id")))) and (response or error):
        if not error and response.get("status_code", 200) == 200 and isinstance(body, dict) and body.get("choices"):
            with suppress(ValueError):
                journal.add_imported(parts[2], date.fromisoformat(parts[1]), parts[3], body)
                tally.replies += 1
                return
        else:
            tally.errors += 1
            tally.first_error = tally.first_error or _error_text(error or body or response)
            return
    tally.unreadable += 1


def _error_text(error: object) -> str:
    if isinstance(error, dict) and (inner := error.get("message") or error.get("error")):
        return _error_text(inner)
    return str(error)[:300]


def _parts(path: Path) -> Iterator[Path]:
    """Yield the names of an export's files: `path`, then its `.part2` and so on."""
    yield path
    yield from (path.with_stem(f"{path.stem}.part{number}") for number in count(2))


def _holds_requests(stream: BinaryIO) -> bool:
    return bool(_REQUEST.match(stream.read(200)))
