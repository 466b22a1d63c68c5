"""Small Arrow helpers that keep per-cell Python out of the reader."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

T = TypeVar("T")
R = TypeVar("R")

NO_TEXT = pa.scalar(None, pa.string())
_ROWS_WORTH_THREADS = 20_000
_ROWS_WORTH_RELEASING = 2_000_000
_MOST_THREADS = 4


def whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def where(mask: pa.Array) -> list[int]:
    """The positions at which a mask is true."""
    positions: list[int] = pc.indices_nonzero(mask).to_pylist()
    return positions


def count(mask: pa.Array) -> int:
    return int(mask.true_count)


def pick(array: pa.Array, positions: Sequence[int]) -> pa.Array:
    return array.take(pa.array(positions, pa.int32()))


def lookup(table: Sequence[object], keys: pa.Array, kind: pa.DataType) -> pa.Array:
    """`table[key]` for each key."""
    return pa.array(table, kind).take(keys)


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


def index_type(values: int) -> pa.DataType:
    """The narrowest that can number this many values. Narrow indices are quicker to write, count and scan."""
    return pa.int8() if values < 1 << 7 else pa.int16() if values < 1 << 15 else pa.int32()


def narrowed(array: pa.Array) -> pa.Array:
    if not isinstance(array, pa.DictionaryArray):
        return array
    indices = array.indices.cast(index_type(len(array.dictionary)), safe=False)
    return pa.DictionaryArray.from_arrays(indices, array.dictionary, safe=False)


def text_bytes(texts: pa.Array) -> bytes:
    """The buffer behind a string array, in which one `bytes` call can treat every cell."""
    buffer = texts.buffers()[2]
    return buffer.to_pybytes() if buffer else b""


def give_back_memory(rows: int) -> None:
    """The allocator keeps freed small blocks, which whole columns cannot reuse."""
    if rows > _ROWS_WORTH_RELEASING:
        pa.default_memory_pool().release_unused()


def threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS))


def each(work: Callable[[T], R], items: Iterable[T], rows: int) -> list[R]:
    """Work on columns side by side when they are long, since Arrow's kernels release the GIL."""
    items = list(items)
    if rows < _ROWS_WORTH_THREADS and (rows < _ROWS_WORTH_THREADS // 8 or len(items) < 100):
        return [work(item) for item in items]

    def tidily(item: T) -> R:
        give_back_memory(rows)
        return work(item)

    with threads() as pool:
        return list(pool.map(tidily, items))
