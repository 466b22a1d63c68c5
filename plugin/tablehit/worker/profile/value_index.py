"""Makes a text column's values searchable, whatever their case, accents and width."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
import stringzilla

from tablehit.worker.arrays import is_ascii, text_bytes, whole

FEW_ROWS = 50_000
"""Up to this many rows, finding a column's distinct values costs next to nothing."""


UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""The scripts that put no spaces between words, as ranges for a character class."""

_LONG_TEXT = 200_000
_MOST_TERMS = 2000
_ACCENTS = "[\u0300-\u036f]"  # not every mark: in Japanese or Thai, one makes another word
_LETTERS = {"ß": "ss", "ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}


def fold(values: pa.Array) -> pa.Array:
    """Return the values in lower case, with no accents and no full-width forms.

    Unicode work is done only on the values that need it.
    """
    folded = pc.ascii_lower(values)
    if is_ascii(folded):
        return folded
    wide = pc.invert(pc.string_is_ascii(values))
    plain = pc.replace_substring_regex(pc.utf8_normalize(pc.utf8_lower(values.filter(wide)), "NFKD"), _ACCENTS, "")
    if pc.any(pc.match_substring_regex(plain, f"[{''.join(_LETTERS)}]")).as_py():
        for letter, spelling in _LETTERS.items():
            plain = pc.replace_substring(plain, letter, spelling)
    return pc.replace_with_mask(folded, wide, pc.utf8_normalize(plain, "NFC"))


def fold_all(texts: list[str]) -> list[str]:
    """Fold Python strings as `fold` does an array.

    >>> fold_all(["Zürich", "ＡＢＣ"])
    ['zurich', 'abc']
    """
    if all(map(str.isascii, texts)):
        return [text.lower() for text in texts]
    return list(fold(pa.array(texts, pa.string())).to_pylist())


def without_punctuation(values: pa.Array) -> pa.Array:
    """Return the values without spaces, stops, commas, hyphens and apostrophes. Signs such as `+`, `<` and `%` stay."""
    return pc.replace_substring_regex(values, r"[\s\p{Z}.,'_·、。-]+", "")


class Vocabulary:
    """A text column's values, to be looked up by their folded forms.

    It is built from the distinct values or, where those would be slow to find, from all of them.
    """

    def __init__(self, values: pa.Array | pa.ChunkedArray) -> None:
        self.values = whole(values.drop_null().cast(pa.string()))
        self._absent: dict[str, bool] = {}

    @cached_property
    def folded(self) -> pa.Array:
        """The folded form of each of `values`."""
        return fold(self.values)

    @property
    def is_short(self) -> bool:
        return len(self.values) <= FEW_ROWS

    @cached_property
    def loose(self) -> pa.Array:
        """`folded`, and without spacing and punctuation too unless there are too many values for that."""
        return without_punctuation(self.folded) if self.is_short else self.folded

    def equal_to(self, folded: str) -> list[str]:
        """Return the spellings whose folded form is `folded`."""
        shortest, longest = self._lengths
        if not shortest <= len(folded.encode()) <= longest or self._lacks(folded):
            return []
        return list(self.values.filter(pc.equal(self.folded, folded)).unique().to_pylist())

    def containing(self, term: str) -> Iterator[tuple[str, str]]:
        """Yield each value in whose folded form `term` occurs, with that form. It takes one scan of the buffer."""
        if self._lacks(term):
            return
        text, starts = self._text
        needle, at = term.encode(), 0
        while (at := text.find(needle, at)) >= 0:
            index = bisect_right(starts, at) - 1
            if at + len(needle) <= starts[index + 1]:  # otherwise it straddles two values
                yield self.values[index].as_py(), self.folded[index].as_py()
                at = starts[index + 1]
            else:
                at += 1

    def _lacks(self, term: str) -> bool:
        """Return whether a term is sure to be absent. A long column of codes lacks most letters, and so most words."""
        text = self._text[0]
        if len(text) < _LONG_TEXT:
            return False
        if len(self._absent) > _MOST_TERMS:
            self._absent.clear()
        for part in sorted([*term, term], key=lambda part: (part not in self._absent, len(part))):
            if part not in self._absent:
                self._absent[part] = text.find(part.encode()) < 0
            if self._absent[part]:
                return True
        return False

    @cached_property
    def _lengths(self) -> tuple[int, int]:
        """The fewest and the most bytes in a folded value."""
        shortest, longest = pc.min_max(pc.binary_length(self.folded)).as_py().values()
        return shortest or 0, longest or 0

    @cached_property
    def _text(self) -> tuple[stringzilla.Str, memoryview]:
        """All the folded values end to end, and where each starts."""
        folded = self.folded
        if not len(folded):
            return stringzilla.Str(""), memoryview(b"")
        starts = memoryview(folded.buffers()[1]).cast("B")[: 4 * (len(folded) + 1)].cast("i")
        return text_bytes(folded)[: starts[-1]], starts
