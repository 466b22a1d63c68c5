"""Columns of booleans and of text."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import by_frequency, encoded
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
    """A dictionary holds each value of the data once, the most frequent first, and nothing from headers or titles."""
    if cells.index is None:
        if not isinstance(texts := compact(cells.texts), pa.DictionaryArray):
            return texts
        cells = replace(cells, texts=texts.dictionary, index=texts.indices)
    used = by_frequency(cells.index)
    if 2 * len(used) > len(cells):
        return cells.spread(cells.texts)
    values = encoded(cells.texts.take(used))  # trimming may have made two of them the same
    codes = cells.spread(pc.scatter(values.indices, used, max_index=len(cells.texts) - 1))
    if len(values.dictionary) < len(used):
        return _text(replace(cells, texts=values.dictionary, index=codes))
    return pa.DictionaryArray.from_arrays(codes, values.dictionary, safe=False)
