"""Columns of booleans and of text."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import NO_TEXT, by_frequency, count, encoded
from tablehit.worker.reading.cells import Cells, cells_of, compact
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind
from tablehit.worker.reading.values.typed import ColumnInput, ReadOutcome, TypedColumn
from tablehit.worker.reading.values.vocabulary import BOOLEANS

_SURNAME = Pattern(r"(?i)(?:sur|last[ _]?|family[ _]?)name")
_ON_REQUEST = {"yes": True, "no": False, "y": True, "n": False, "1": True, "0": False, "是": True, "否": False}


def read_booleans(column: ColumnInput) -> ReadOutcome:
    """Read a column as booleans. Yes and no stay text unless asked for, since people filter by the word they see."""
    if not column.wanted and not column.mostly(lambda shape: shape.kind == Kind.BOOLEAN):
        return None
    meanings = BOOLEANS | _ON_REQUEST if column.wanted else BOOLEANS

    def convert(cells: Cells) -> pa.Array:
        found = pc.index_in(pc.utf8_lower(cells.texts), pa.array(list(meanings)))
        return cells.by_row(pa.array(list(meanings.values())).take(found))

    data = convert(column.data)
    return TypedColumn("boolean", data, convert(column.aside)) if column.proves(data) else None


def read_text(column: ColumnInput) -> TypedColumn:
    """Read a column as trimmed text. What a database writes for no value is missing, unless text was asked for."""
    cells, notes = column.data, []
    nulls = ("\\N",) if _SURNAME.search(column.name) else ("\\N", "NULL")
    if not column.wanted and any(shape.text in nulls for shape in cells.shapes):
        rows = cells.mask(lambda shape: shape.text in nulls).fill_null(False)
        if count(rows):
            notes = [column.note("null_markers", "has a database's mark for no value, counted as missing.", rows)]
            cells = cells_of(pc.if_else(rows, NO_TEXT, cells.by_row(cells.texts)))
    data, aside = _text(cells), column.aside.by_row(column.aside.texts)
    aside = aside.dictionary_encode() if isinstance(data, pa.DictionaryArray) else aside
    return TypedColumn("text", data, aside, notes=notes)


def _text(cells: Cells) -> pa.Array:
    """Return the text by row. A dictionary holds just the data's values, once each, the most frequent first."""
    if cells.index is None:
        if not isinstance(texts := compact(cells.texts), pa.DictionaryArray):
            return texts
        cells = replace(cells, texts=texts.dictionary, index=texts.indices)
    used = by_frequency(cells.index)
    if 2 * len(used) > len(cells):
        return cells.by_row(cells.texts)
    values = encoded(cells.texts.take(used))  # trimming may have made two of them the same
    codes = cells.by_row(pc.scatter(values.indices, used, max_index=len(cells.texts) - 1))
    if len(values.dictionary) < len(used):
        return _text(replace(cells, texts=values.dictionary, index=codes))
    return pa.DictionaryArray.from_arrays(codes, values.dictionary, safe=False)
