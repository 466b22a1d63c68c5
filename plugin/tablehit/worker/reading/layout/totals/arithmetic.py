"""The arithmetic behind totals: what any run of a table's rows adds up to. Floats will do, since it only compares."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import all_but, each
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.values.amounts import amounts, exact_type, number_formats
from tablehit.worker.reading.values.conventions import Conventions
from tablehit.worker.reading.values.shapes import Kind
from tablehit.worker.reading.values.vocabulary import KEY_HEADER

Figures = Sequence[float]
_MOST_COLUMNS = 40
_FARTHEST = 50


class Sums:
    """Figures are lists with one number for each of `columns`, and 0 for a blank."""

    def __init__(self, region: TableRegion, conventions: Conventions) -> None:
        self.region, self.conventions = region, conventions
        numbers = [at for at in region.of_kind(Kind.NUMBER) if not _is_key(region, at)]
        self.columns = numbers[:_MOST_COLUMNS]

    def floats(self, cells: Cells) -> pa.Array:
        mark, _ = self.conventions.decimal_mark(cells)
        numbers = number_formats(cells.shape_counts, mark)
        return amounts(cells, numbers, mark, exact_type(numbers, mark)).cast(pa.float64(), safe=False)

    @cached_property
    def arrays(self) -> list[pa.Array]:
        columns = [self.region.columns[at] for at in self.columns]
        return each(lambda cells: self.floats(cells).fill_null(0), columns, len(self.region.body))

    def rows(self, indices: Sequence[int]) -> dict[int, Figures]:
        return self._picked(self.arrays, indices)

    def proof(self, index: int, stated: Figures, actual: Figures, parts: int) -> list[float]:
        """The row's figures that agree with these sums, but not with any one figure nearby."""
        at, reach = index - self.region.header.end, min(parts + 1, _FARTHEST)

        def repeats(x: float, column: pa.Array) -> bool:
            nearby = column[max(at - reach, 0) : at].to_pylist() + column[at + 1 : at + 1 + reach].to_pylist()
            return any(agrees(abs(x), abs(other), parts) for other in nearby)

        each_column = zip(stated, actual, self.arrays, strict=True)
        return [x for x, y, column in each_column if x and agrees(x, y, parts) and not repeats(x, column)]

    def before(self, indices: Iterable[int], without: Iterable[int]) -> dict[int, Figures]:
        """The sums of the body's rows before each of these, leaving some out."""
        first = self.region.header.end
        counted = all_but(len(self.region.body), (index - first for index in without))
        zero = pa.array([0.0])
        running = [pa.concat_arrays([zero, pc.cumulative_sum(pc.if_else(counted, a, 0.0))]) for a in self.arrays]
        return self._picked(running, list(indices))

    def _picked(self, arrays: list[pa.Array], indices: Sequence[int]) -> dict[int, Figures]:
        places = pa.array([index - self.region.header.end for index in indices], pa.int32())
        rows = zip(*(array.take(places).to_pylist() for array in arrays), strict=True)
        return dict(zip(indices, rows if arrays else [()] * len(indices), strict=True))


def _is_key(region: TableRegion, at: int) -> bool:
    """In the first column, even `No.` heads a serial number."""
    return region.is_key(at) or (at == min(region.columns) and bool(KEY_HEADER.search(region.names.get(at, ""))))


def minus(a: Figures, b: Figures) -> Figures:
    return [x - y for x, y in zip(a, b, strict=True)]


def plus(a: Figures, b: Figures) -> Figures:
    return [x + y for x, y in zip(a, b, strict=True)]


def agrees(stated: float, actual: float, parts: int = 0) -> bool:
    """Equal, but for what rounding each of some parts explains, up to a thousandth."""
    gap = abs(stated - actual)
    if gap <= 1e-11 * abs(stated) + 1e-7:
        return True
    unit = 10.0 ** -len(f"{stated:.6f}".rstrip("0").partition(".")[2])
    return gap <= min(unit * parts**0.5, abs(stated) / 1000) * 1.000001


def agreeing(stated: Figures, actual: Figures, parts: int = 0) -> list[float]:
    """The stated figures, zeros aside, that agree; none unless they are a third of them, as rates do not add up."""
    found = [x for x, y in zip(stated, actual, strict=True) if x and agrees(x, y, parts)]
    return found if 3 * len(found) >= sum(map(bool, stated)) else []


def covers(found: Figures, stated: Figures) -> bool:
    """Return whether the figures that agree are all of those stated, zeros aside."""
    return len(found) == sum(map(bool, stated))


def all_agree(stated: Figures, actual: Figures, parts: int = 0) -> bool:
    """Zeros aside."""
    return all(agrees(x, y, parts) for x, y in zip(stated, actual, strict=True) if x)


def digits_of(found: Figures) -> int:
    """Significant digits: each makes an agreement ten times less likely to be chance."""
    return sum(len(f"{abs(x):.6f}".replace(".", "").strip("0")) for x in set(found))


def beyond_chance(found: Figures, parts: int) -> bool:
    """Whether so many digits agree, over so many rows, that a row with an ordinary label must be their total."""
    digits = digits_of(found)
    return (parts >= 3 and len(set(found)) > 1 and digits >= 6) or (parts >= 5 and digits >= 4)
