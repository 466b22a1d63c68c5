"""One column of cells, with the shape of each worked out once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import isqrt

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import (
    blanks_as_nulls,
    encoded,
    gather,
    index_type,
    is_ascii,
    lookup,
    rewrite,
    text_bytes,
    whole,
)
from tablehit.worker.reading import labels
from tablehit.worker.reading.values.shapes import (
    NINES,
    NOT_JUST_WORDS,
    Kind,
    Shape,
    needs_normalizing,
    normalize_figure,
    shape_of,
)

_NO_BREAK = "\u00a0"
_COMBINING = b"\xcc", b"\xe3\x82\x99"  # how accents and voicing marks start when saved apart from their letters
_ASCII_PADDING = "\0 \t\r\n\v\f"
_PADDING = _ASCII_PADDING + "\u00a0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
_SAMPLE = 4096
_REPEATS = 72
"""About this many of the first 6√n cells are repeats if a column of n has each value four times."""
_SHORT_COLUMN = 256
_LONG_COLUMN = 100_000
_LONGEST_BYTES = 90
_PROSE_BYTES = 200
_ANY_TEXT = "text with a 9"
_MANY_SHAPES = 300
_WORTH_A_LOOK = f"{NOT_JUST_WORDS}|{labels.ANY_LABEL}"


@dataclass(frozen=True, eq=False)
class Cells:
    """A column's cells. Repeated text is held once: `texts`, `normalized` and `shape_ids` run over values, not rows."""

    texts: pa.Array
    """Trimmed, and null where blank."""
    normalized: pa.Array
    """`texts` with figures in ASCII digits and without exponents."""
    shape_ids: pa.Array
    shapes: list[Shape]
    index: pa.Array | None
    """Each row's value; None when there is one value for each row."""

    def __len__(self) -> int:
        return len(self.texts if self.index is None else self.index)

    @property
    def blanks(self) -> int:
        """How many rows are blank."""
        return int((self.texts if self.index is None else self.index).null_count)

    def by_row(self, by_value: pa.Array) -> pa.Array:
        """Turn an array with one item for each value into one with an item for each row."""
        return by_value if self.index is None else gather(by_value, self.index)

    def by_value(self, judge: Callable[[Shape], object], kind: pa.DataType) -> pa.Array:
        """Return `judge(shape)` for each value, as an array of type `kind`."""
        return lookup([judge(shape) for shape in self.shapes], self.shape_ids, kind)

    def mask(self, judge: Callable[[Shape], object]) -> pa.Array:
        """Return a mask of the rows whose shape passes a test."""
        return self.by_row(self.by_value(lambda shape: bool(judge(shape)), pa.bool_()))

    def filled(self) -> pa.Array:
        """Return a mask of the rows that are not blank."""
        return (self.texts if self.index is None else self.index).is_valid()

    def between(self, start: int, stop: int) -> "Cells":
        """Return the rows from `start` up to `stop`."""
        return self._rows(lambda rows: rows[start:stop])

    def only(self, mask: pa.Array) -> "Cells":
        """Return the rows of a mask."""
        return self._rows(lambda rows: rows.filter(mask))

    def at(self, positions: pa.Array) -> "Cells":
        """Return a few rows by position, without the rest of the column's values."""
        if not len(positions):
            return _NO_CELLS
        values = positions if self.index is None else self.index.take(positions)
        return replace(self, index=None)._rows(lambda by_value: by_value.take(values))

    def _rows(self, select: Callable[[pa.Array], pa.Array]) -> "Cells":
        if self.index is not None:
            return replace(self, index=select(self.index))
        texts = select(self.texts)
        normalized = texts if self.normalized is self.texts else select(self.normalized)
        return Cells(texts, normalized, select(self.shape_ids), self.shapes, None)

    @cached_property
    def shape_counts(self) -> dict[Shape, int]:
        """How many rows have each shape."""
        ids, counts = pc.value_counts(self.by_row(self.shape_ids)).flatten()
        return {self.shapes[at]: n for at, n in zip(ids.to_pylist(), counts.to_pylist(), strict=True) if at is not None}

    def count(self, kind: Kind) -> int:
        """Return how many rows are of a kind."""
        return sum(rows for shape, rows in self.shape_counts.items() if shape.kind == kind)

    def distinct(self, mask: pa.Array, most: int = 20) -> list[str]:
        """Return the first few different texts among the rows of a mask."""
        chosen = self.only(mask)
        found: list[str] = pc.unique(chosen.by_row(chosen.texts))[:most].to_pylist()
        return found


_NO_CELLS = Cells(pa.nulls(0, pa.string()), pa.nulls(0, pa.string()), pa.nulls(0, pa.int8()), [], None)


def _trimmed(texts: pa.Array) -> pa.Array:
    """Return text as someone would type it: no padding, plain spaces, composed accents. Null where nothing is left."""
    data, result = text_bytes(texts), texts
    plain = is_ascii(texts)
    if not plain:
        result = pc.utf8_trim(result, _PADDING)
    elif data.find_first_of(_ASCII_PADDING) >= 0:
        result = pc.ascii_trim(result, _ASCII_PADDING)
    if not plain and _NO_BREAK.encode() in data:
        result = pc.replace_substring(result, _NO_BREAK, " ")
    if not plain and any(start in data for start in _COMBINING):
        result = pc.utf8_normalize(result, "NFC")
    result = blanks_as_nulls(result)
    return texts if result is texts or result.equals(texts) else result


def compact(raw: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return a column as one array, dictionary-encoded if its first rows show that it repeats itself."""
    if pa.types.is_dictionary(raw.type):
        return encoded(raw)
    raw = whole(raw) if len(raw) < _LONG_COLUMN else raw  # a wide file's columns come in many small pieces
    head = raw[: min(6 * isqrt(len(raw)), _SAMPLE)]
    repeats = len(raw) > _SHORT_COLUMN and len(head) - len(pc.unique(head)) > min(_REPEATS, len(head) // 2)
    return encoded(raw) if repeats else whole(raw)


def cells_of(raw: pa.Array, stored: pa.Array | None = None) -> Cells:
    """Trim a column's texts and find their shapes.

    `stored` marks the rows that a workbook held as numbers; such a column is never dictionary-encoded.
    """
    index = raw.indices if isinstance(raw, pa.DictionaryArray) else None
    normalized = texts = _trimmed(raw if index is None else raw.dictionary)
    if index is not None and texts.null_count:
        index = pc.if_else(gather(texts.is_valid(), index), index, pa.scalar(None, index.type))
    ids, shapes = _shapes(texts, stored)
    if any(shape.unusual for shape in shapes):
        normalized = rewrite(texts, lookup(needs_normalizing(shapes), ids, pa.bool_()), normalize_figure)
        ids, shapes = _shapes(normalized, stored)
    return Cells(texts, normalized, ids, shapes, index)


def _shapes(texts: pa.Array, stored: pa.Array | None) -> tuple[pa.Array, list[Shape]]:
    """Return the number of the shape of each text, and the shapes."""
    if len(texts) > _SAMPLE and texts.nbytes > _PROSE_BYTES * len(texts):
        texts = pc.if_else(pc.less(pc.binary_length(texts), _PROSE_BYTES), texts, _ANY_TEXT)
    data = text_bytes(texts)
    buffers = [*texts.buffers()[:2], data.translate(NINES, out=pa.allocate_buffer(len(data)))]
    nines = pa.Array.from_buffers(pa.string(), len(texts), buffers, offset=texts.offset)
    varied = len(texts) > _SAMPLE and len(pc.unique(nines[: _SAMPLE // 8])) > _SAMPLE // 12
    numbered = (_without_words(nines) if varied else nines).dictionary_encode()
    ids, names = numbered.indices, numbered.dictionary
    if len(names) > _MANY_SHAPES:
        fewer = _without_words(names).dictionary_encode()
        ids, names = fewer.indices.take(ids), fewer.dictionary
    if stored is not None:
        ids = pc.add(
            ids, pc.if_else(stored.fill_null(False), pa.scalar(len(names), pa.int32()), pa.scalar(0, pa.int32()))
        )
    ways = (False,) if stored is None else (False, True)
    shapes = [shape_of(name, way) for way in ways for name in names.to_pylist()]
    return ids.cast(index_type(len(shapes)), safe=False), shapes


def _without_words(shapes: pa.Array) -> pa.Array:
    """Give all free text the same shape, since it would have as many shapes as cells."""
    short = pc.or_(pc.less(pc.binary_length(shapes), _LONGEST_BYTES), pc.ends_with(shapes, "9" * 20))
    shapes = pc.if_else(short, shapes, _ANY_TEXT)
    return pc.if_else(pc.match_substring_regex(shapes, _WORTH_A_LOOK), shapes, _ANY_TEXT)
