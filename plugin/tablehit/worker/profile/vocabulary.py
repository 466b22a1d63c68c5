"""A text column's values, searchable whatever their case, accents and width."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
import stringzilla

FEW_ROWS = 50_000
"""Up to this many rows, finding a column's distinct values costs next to nothing."""


UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""The scripts that put no spaces between words, as ranges for a character class."""

_ACCENTS = "[\u0300-\u036f]"  # not every mark: in Japanese or Thai, one makes another word
_LETTERS = {"ß": "ss", "ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}


def fold(values: pa.Array) -> pa.Array:
    """Lower case, with no accents and no full-width forms. Unicode work is done only on values that need it."""
    folded = pc.ascii_lower(values)
    wide = pc.invert(pc.string_is_ascii(values))
    if not pc.any(wide).as_py():
        return folded
    plain = pc.replace_substring_regex(pc.utf8_normalize(pc.utf8_lower(values.filter(wide)), "NFKD"), _ACCENTS, "")
    if pc.any(pc.match_substring_regex(plain, f"[{''.join(_LETTERS)}]")).as_py():
        for letter, spelling in _LETTERS.items():
            plain = pc.replace_substring(plain, letter, spelling)
    return pc.replace_with_mask(folded, wide, pc.utf8_normalize(plain, "NFC"))


def fold_all(texts: list[str]) -> list[str]:
    return list(fold(pa.array(texts, pa.string())).to_pylist())


class Vocabulary:
    """The values are distinct unless the column is long and was not worth a dictionary."""

    def __init__(self, column: pa.ChunkedArray) -> None:
        if pa.types.is_dictionary(column.type):
            values = _used_values(column)
        else:
            values = column.unique() if len(column) <= FEW_ROWS else column.combine_chunks()
        self.values: pa.Array = values.drop_null().cast(pa.large_string())

    @cached_property
    def folded(self) -> pa.Array:
        return fold(self.values)

    @cached_property
    def has_variants(self) -> bool:
        return len(self.folded.unique()) < len(self.values.unique())

    def equal_to(self, folded: str) -> list[str]:
        """The spellings whose folded form is `folded`."""
        return list(self.values.filter(pc.equal(self.folded, folded)).unique().to_pylist())

    def containing(self, term: str) -> Iterator[tuple[str, str]]:
        """Each value in whose folded form `term` occurs, with that form. One SIMD scan of the whole buffer."""
        text, starts = self._text
        needle, at = term.encode(), 0
        while (at := text.find(needle, at)) >= 0:
            index = bisect_right(starts, at) - 1
            if at + len(needle) <= starts[index + 1]:  # otherwise it straddles two values
                yield self.values[index].as_py(), self.folded[index].as_py()
                at = starts[index + 1]
            else:
                at += 1

    @cached_property
    def _text(self) -> tuple[stringzilla.Str, memoryview]:
        _, offsets, data = self.folded.buffers()
        if not len(self.folded) or data is None:
            return stringzilla.Str(""), memoryview(b"")
        starts = memoryview(offsets).cast("B")[: 8 * (len(self.folded) + 1)].cast("q")
        return stringzilla.Str(memoryview(data)[: starts[-1]]), starts


def _used_values(column: pa.ChunkedArray) -> pa.Array:
    """A dictionary may also hold the header, or the label of a total that was set aside."""
    if not column.num_chunks:
        return pa.array([], pa.string())
    used = pa.chunked_array([chunk.indices for chunk in column.chunks]).unique()
    return column.chunk(0).dictionary.take(used)
