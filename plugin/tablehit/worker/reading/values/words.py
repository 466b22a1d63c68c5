"""Columns of booleans and of text."""

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import index_type
from tablehit.worker.reading.cells import Cells, compact
from tablehit.worker.reading.values.shapes import Kind
from tablehit.worker.reading.values.typed import Source, Typed, Verdict
from tablehit.worker.reading.values.vocabulary import BOOLEANS

_ON_REQUEST = {"yes": True, "no": False, "y": True, "n": False, "1": True, "0": False, "是": True, "否": False}


def read_booleans(source: Source) -> Verdict:
    """Yes and no stay text unless asked for, since people filter by the word that they see."""
    if not source.wanted and not source.mostly(lambda shape: shape.kind == Kind.BOOLEAN):
        return None
    meanings = BOOLEANS | _ON_REQUEST if source.wanted else BOOLEANS

    def convert(cells: Cells) -> pa.Array:
        found = pc.index_in(pc.utf8_lower(cells.texts), pa.array(list(meanings)))
        return cells.spread(pa.array(list(meanings.values())).take(found))

    data = convert(source.data)
    return Typed("boolean", data, convert(source.aside)) if source.proves(data) else None


def read_text(source: Source) -> Typed:
    data, aside = _text(source.data), source.aside.spread(source.aside.texts)
    return Typed("text", data, aside.dictionary_encode() if isinstance(data, pa.DictionaryArray) else aside)


def _text(cells: Cells) -> pa.Array:
    """A dictionary holds each value of the data once, and nothing from headers or titles."""
    if cells.index is None:
        return compact(cells.texts)
    used = pc.unique(cells.index).drop_null()
    if 2 * len(used) > len(cells):
        return cells.spread(cells.texts)
    values = cells.texts.take(used).dictionary_encode()
    codes = pc.scatter(values.indices, used, max_index=len(cells.texts) - 1).cast(index_type(len(values.dictionary)))
    return pa.DictionaryArray.from_arrays(cells.spread(codes), values.dictionary, safe=False)
