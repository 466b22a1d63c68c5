"""Saves and maps a `ParsedFile`: Arrow IPC streams, then a JSON manifest, its length, the source size, a checksum."""

import json
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import xxhash

from tablehit.common.atomic import replacing
from tablehit.common.notes import Note
from tablehit.common.protocol import StaleEntryError
from tablehit.options import TableLayout
from tablehit.worker.tables import ROW, Column, ParsedFile, RowRun, Table

_WORD = struct.Struct("<Q")
_ALIGNMENT = 64
_MOST_LOOKED_AT = 500
_PARTS = ("data", "aside", "cells")


class _ChecksumSink:
    """A sink that keeps the checksum of what passes through."""

    closed = False

    def __init__(self, stream: BinaryIO) -> None:
        self.stream, self.sum = stream, xxhash.xxh3_64()

    def write(self, data: bytes) -> None:
        self.sum.update(data)
        self.stream.write(data)


def save(parsed: ParsedFile, path: Path) -> None:
    """Write a cache entry, atomically."""
    with replacing(path) as stream:
        sink = _ChecksumSink(stream)
        cells: dict[int, list[int]] = {}

        def written(table: pa.Table) -> list[int]:
            start = stream.tell()
            with pa.ipc.new_stream(sink, table.schema) as writer:
                writer.write_table(table)
            span = [start, stream.tell() - start]
            sink.write(bytes(-stream.tell() % _ALIGNMENT))
            return span

        tables = []
        for table in parsed.tables:
            if id(table.cells) not in cells:  # the tables of a sheet share their cells
                cells[id(table.cells)] = written(table.cells)
            shared = dict(_shared(table))
            spans = {"data": written(table.data.drop_columns(list(shared))), "aside": written(table.aside)}
            tables.append(_described(table) | spans | {"cells": cells[id(table.cells)], "shared": shared})
        manifest = json.dumps({"sha256": parsed.sha256, "tables": tables}).encode()
        sink.write(manifest + _WORD.pack(len(manifest)) + _WORD.pack(parsed.size))
        stream.write(_WORD.pack(sink.sum.intdigest()))


def load(path: Path, *, verify: bool = True) -> ParsedFile:
    """Map a cache entry without copying it. Raises `StaleEntryError` if it is gone or damaged."""
    try:
        with pa.memory_map(str(path)) as source:
            content = source.read_buffer()
    except OSError:
        raise StaleEntryError(str(path)) from None
    end = content.size - _WORD.size
    if end < 2 * _WORD.size or (verify and xxhash.xxh3_64_intdigest(content[:end]) != _WORD.unpack(content[end:])[0]):
        raise StaleEntryError(str(path))
    (size,) = _WORD.unpack_from(content, end - _WORD.size)
    end -= 2 * _WORD.size
    manifest = json.loads(content[end - _WORD.unpack_from(content, end)[0] : end].to_pybytes())
    spans = {tuple(table[part]) for table in manifest["tables"] for part in _PARTS}
    arrow = {span: pa.ipc.open_stream(content.slice(*span)).read_all() for span in spans}
    tables = [_table(table, *(arrow[tuple(table[part])] for part in _PARTS)) for table in manifest["tables"]]
    return ParsedFile(manifest["sha256"], size, tables)


def may_hold(folder: Path, variant: str, size: int) -> bool:
    """Return whether any entry was read from a file of this size. With many entries it is quicker to assume so."""
    entries = list(islice(folder.glob(f"*-{variant}"), _MOST_LOOKED_AT))
    for entry in entries if len(entries) < _MOST_LOOKED_AT else ():
        with suppress(OSError), entry.open("rb") as stream:
            stream.seek(-2 * _WORD.size, os.SEEK_END)
            if stream.read(_WORD.size) == _WORD.pack(size):
                return True
    return len(entries) == _MOST_LOOKED_AT


def _shared(table: Table) -> Iterator[tuple[str, tuple[str, int, int]]]:
    """Yield the data columns that are just a stretch of the raw cells, with its column, start and length."""
    letters = set(table.cells.column_names)
    for name, letter in [*((c.name, c.letter) for c in table.columns if c.type == "text" and c.letter), (ROW, ROW)]:
        own, raw = table.data[name].chunks, table.cells[letter].chunks if letter in letters else []
        if len(own) == len(raw) == 1 and _is_within(own[0], raw[0]):
            yield name, (letter, own[0].offset - raw[0].offset, len(own[0]))


def _is_within(part: pa.Array, array: pa.Array) -> bool:
    mine, theirs = ([buffer and buffer.address for buffer in each.buffers()] for each in (part, array))
    inside = array.offset <= part.offset < part.offset + len(part) <= array.offset + len(array)
    return bool(part.type == array.type and not pa.types.is_dictionary(part.type) and mine == theirs and inside)


def _described(table: Table) -> dict[str, Any]:
    return {
        "sheet": table.sheet,
        "columns": [vars(column) for column in table.columns],
        "set_aside": [vars(rows) for rows in table.set_aside],
        "notes": [note.to_json() for note in table.notes],
        "decisions": table.decisions,
        "title": table.title,
        "layout": vars(table.layout) | {"rows": [vars(row) for row in table.layout.rows]},
    }


def _table(stored: dict[str, Any], data: pa.Table, aside: pa.Table, cells: pa.Table) -> Table:
    shared = {name: cells[letter].slice(start, length) for name, (letter, start, length) in stored["shared"].items()}
    columns = dict(zip(data.column_names, data.columns, strict=True)) | shared
    return Table(
        stored["sheet"],
        [Column(**column | {"levels": tuple(column["levels"])}) for column in stored["columns"]],
        pa.table({name: columns[name] for name in [*(column["name"] for column in stored["columns"]), ROW]}),
        aside,
        cells,
        [RowRun(**rows) for rows in stored["set_aside"]],
        [Note.from_json(note) for note in stored["notes"]],
        stored["decisions"],
        stored["title"],
        TableLayout(**stored["layout"]),
    )
