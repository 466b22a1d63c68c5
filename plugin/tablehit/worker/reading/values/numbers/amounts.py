"""Cells as exact numbers: their digits, times the power of ten that their shape calls for."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import NO_TEXT, text_bytes
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.values.numbers.number_format import NumberFormat
from tablehit.worker.reading.values.shapes import Shape

_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
_INT64_DIGITS = 18
_DECIMAL_DIGITS = 38
_START = pa.array([0], pa.int32())

NumberFormats = dict[Shape, NumberFormat]


def number_formats(shapes: Iterable[Shape], mark: str) -> NumberFormats:
    """Return the format of each shape that is a number under this decimal mark."""
    return {shape: shape.number for shape in shapes if shape.number and mark in shape.number.places}


def exact_type(numbers: NumberFormats, mark: str) -> pa.DataType:
    """Return the narrowest type that holds numbers in all of these formats exactly, or else a float."""
    scale = max([0, *(number.places[mark] for number in numbers.values())])
    digits = scale + max([0, *(number.digits - number.places[mark] for number in numbers.values())])
    if digits <= _INT64_DIGITS:
        return pa.decimal64(_INT64_DIGITS, scale) if scale else pa.int64()
    return pa.decimal128(_DECIMAL_DIGITS, scale) if digits <= _DECIMAL_DIGITS else pa.float64()


def amounts(cells: Cells, numbers: NumberFormats, mark: str, to: pa.DataType) -> pa.Array:
    """Return each row as a number of type `to`, or null where its shape is not among `numbers`."""
    if not numbers or not len(cells):
        return pa.nulls(len(cells), to)
    digits = _digits(cells, numbers)
    if to.bit_width == 64 and to != pa.float64():
        scale = getattr(to, "scale", 0)
        factors = {shape: (-1 if n.negative else 1) * 10 ** (scale - n.places[mark]) for shape, n in numbers.items()}
        values = digits.cast(pa.int64())
        if set(factors.values()) != {1}:
            values = pc.multiply(values, cells.by_value(factors.get, pa.int64()))
        return cells.by_row(values).view(to)
    signs = {shape: "-" if number.negative else "" for shape, number in numbers.items()}
    exponents = {shape: f"e{-number.places[mark]}" for shape, number in numbers.items()}
    parts = cells.by_value(signs.get, pa.string()), digits, cells.by_value(exponents.get, pa.string())
    return cells.by_row(pc.binary_join_element_wise(*parts, "").cast(to))


def _digits(cells: Cells, numbers: NumberFormats) -> pa.Array:
    """Return the digits of each number. Its shape says how many, so one pass over the bytes drops everything else."""
    if all(shape.text.isdecimal() for shape in numbers):
        if cells.index is None and cells.shape_counts.keys() <= numbers.keys():
            return cells.normalized
        return pc.if_else(cells.by_value(numbers.__contains__, pa.bool_()), cells.normalized, NO_TEXT)
    lengths = cells.by_value(lambda shape: numbers[shape].digits if shape in numbers else None, pa.int32())
    valid = lengths.is_valid()
    texts = (
        cells.normalized.take(pc.indices_nonzero(valid)) if lengths.null_count else pa.concat_arrays([cells.normalized])
    )
    data = bytes(text_bytes(texts)).translate(None, _NOT_DIGITS)
    offsets = pa.concat_arrays([_START, pc.cumulative_sum(lengths.fill_null(0))])
    buffers = [valid.buffers()[1], offsets.buffers()[1], pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(lengths), buffers)
