"""Small Arrow helpers that keep per-cell Python out of the reader."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc
import stringzilla

T = TypeVar("T")
R = TypeVar("R")

NO_TEXT = pa.scalar(None, pa.string())
_HIGH_BYTES = bytes(range(128, 256))
_UNCHECKED = pc.TakeOptions(boundscheck=False)
_ROWS_WORTH_THREADS = 20_000
_MOST_THREADS = 4


def whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One array, copied only if it is in pieces."""
    if not isinstance(array, pa.ChunkedArray):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def where(mask: pa.Array) -> list[int]:
    """The positions at which a mask is true."""
    positions: list[int] = pc.indices_nonzero(mask).to_pylist()
    return positions


def count(mask: pa.Array) -> int:
    return int(mask.true_count)


def gather(values: pa.Array, keys: pa.Array) -> pa.Array:
    """`values[key]` for each key. The keys came from numbering these values, so their bounds need no check."""
    return pc.call_function("array_take", [values, keys], _UNCHECKED)


def lookup(table: Sequence[object], keys: pa.Array, kind: pa.DataType) -> pa.Array:
    return gather(pa.array(table, kind), keys)


def by_frequency(values: pa.Array) -> pa.Array:
    """The distinct values other than null, the most frequent first, and otherwise as they first come."""
    counted = pc.value_counts(values)
    return counted.field(0).take(pc.array_sort_indices(counted.field(1), "descending")).drop_null()


def all_but(length: int, positions: Iterable[int]) -> pa.Array:
    """A mask that is true everywhere except at these positions."""
    flags = bytearray(b"\1") * length
    for position in positions:
        flags[position] = 0
    return pa.Array.from_buffers(pa.uint8(), length, [None, pa.py_buffer(flags)]).cast(pa.bool_())


def rewrite(texts: pa.Array, mask: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """Texts with a Python function applied to the few that a mask selects."""
    if not count(mask):
        return texts
    mask = mask.fill_null(False)
    changed = [change(text) for text in texts.filter(mask).to_pylist()]
    return pc.replace_with_mask(texts, mask, pa.array(changed, pa.string()))


def blanks_as_nulls(texts: pa.Array) -> pa.Array:
    """The same array, if it has no empty text."""
    lengths = pc.binary_length(texts)
    return pc.if_else(lengths.cast(pa.bool_()), texts, NO_TEXT) if pc.min(lengths).as_py() == 0 else texts


def index_type(values: int) -> pa.DataType:
    """The narrowest that can number this many values. Narrow indices are quicker to write, count and scan."""
    return pa.int8() if values < 1 << 7 else pa.int16() if values < 1 << 15 else pa.int32()


def encoded(values: pa.Array | pa.ChunkedArray) -> pa.DictionaryArray:
    array = whole(values.dictionary_encode())
    indices = array.indices.cast(index_type(len(array.dictionary)), safe=False)
    return pa.DictionaryArray.from_arrays(indices, array.dictionary, safe=False)


def text_bytes(texts: pa.Array) -> stringzilla.Str:
    """The buffer behind a string array, uncopied, in which one SIMD scan can treat every cell."""
    return stringzilla.Str(memoryview(texts.buffers()[2] or b""))


def is_ascii(texts: pa.Array) -> bool:
    """For a slice, this judges the array that it was cut from."""
    return bool(text_bytes(texts).find_first_of(_HIGH_BYTES) < 0)


def threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS))


def each(work: Callable[[T], R], items: Iterable[T], rows: int) -> list[R]:
    """Work on columns side by side when they are long, since Arrow's kernels release the GIL."""
    if rows < _ROWS_WORTH_THREADS:
        return [work(item) for item in items]
    with threads() as pool:
        return list(pool.map(work, items))
