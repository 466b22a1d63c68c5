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
    """Return one contiguous array, copied only if it is in chunks."""
    if not isinstance(array, pa.ChunkedArray):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def where(mask: pa.Array) -> list[int]:
    """Return the positions at which a mask is true."""
    positions: list[int] = pc.indices_nonzero(mask).to_pylist()
    return positions


def count(mask: pa.Array) -> int:
    """Return how many items of a mask are true."""
    return int(mask.true_count)


def gather(values: pa.Array, keys: pa.Array) -> pa.Array:
    """Return `values[key]` for each key. The keys must come from numbering these values: bounds are not checked."""
    return pc.call_function("array_take", [values, keys], _UNCHECKED)


def lookup(table: Sequence[object], keys: pa.Array, kind: pa.DataType) -> pa.Array:
    """Return `table[key]` for each key, as an array of type `kind`."""
    return gather(pa.array(table, kind), keys)


def by_frequency(values: pa.Array) -> pa.Array:
    """Return the distinct values other than null, the most frequent first, and otherwise as they first come."""
    counted = pc.value_counts(values)
    return counted.field(0).take(pc.array_sort_indices(counted.field(1), "descending")).drop_null()


def all_but(length: int, positions: Iterable[int]) -> pa.Array:
    """Return a mask that is true everywhere except at these positions."""
    flags = bytearray(b"\1") * length
    for position in positions:
        flags[position] = 0
    return pa.Array.from_buffers(pa.uint8(), length, [None, pa.py_buffer(flags)]).cast(pa.bool_())


def rewrite(texts: pa.Array, mask: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """Apply a Python function to the few texts that a mask selects."""
    if not count(mask):
        return texts
    mask = mask.fill_null(False)
    changed = [change(text) for text in texts.filter(mask).to_pylist()]
    return pc.replace_with_mask(texts, mask, pa.array(changed, pa.string()))


def blanks_as_nulls(texts: pa.Array) -> pa.Array:
    """Replace empty texts with nulls. An array that has none is returned as it is."""
    lengths = pc.binary_length(texts)
    return pc.if_else(lengths.cast(pa.bool_()), texts, NO_TEXT) if pc.min(lengths).as_py() == 0 else texts


def index_type(values: int) -> pa.DataType:
    """Return the narrowest type that can number this many values. Narrow indices are quicker to write and scan."""
    return pa.int8() if values < 1 << 7 else pa.int16() if values < 1 << 15 else pa.int32()


def encoded(values: pa.Array | pa.ChunkedArray) -> pa.DictionaryArray:
    """Dictionary-encode values as one array with the narrowest indices."""
    array = whole(values.dictionary_encode())
    indices = array.indices.cast(index_type(len(array.dictionary)), safe=False)
    return pa.DictionaryArray.from_arrays(indices, array.dictionary, safe=False)


def text_bytes(texts: pa.Array) -> stringzilla.Str:
    """Return the buffer behind a string array, uncopied, so that one SIMD scan can treat every cell."""
    return stringzilla.Str(memoryview(texts.buffers()[2] or b""))


def first_high_byte(data: bytes | stringzilla.Str) -> int:
    """Return the position of the first byte that is not ASCII, or -1."""
    return int(stringzilla.find_first_of(data, _HIGH_BYTES))


def is_ascii(texts: pa.Array) -> bool:
    """Tell whether all texts are ASCII. For a slice, this judges the array that it was cut from."""
    return first_high_byte(text_bytes(texts)) < 0


def threads() -> ThreadPoolExecutor:
    """Return a pool of a few threads, for work in Arrow's kernels."""
    return ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS))


def each(work: Callable[[T], R], items: Iterable[T], rows: int) -> list[R]:
    """Map `work` over columns, in threads when they have many `rows`, since Arrow's kernels release the GIL."""
    if rows < _ROWS_WORTH_THREADS:
        return [work(item) for item in items]
    with threads() as pool:
        return list(pool.map(work, items))
