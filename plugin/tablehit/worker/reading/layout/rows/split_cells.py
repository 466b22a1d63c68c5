"""Rows whose cells an unquoted delimiter has pushed to the right, as in `Smith, John` or `1,250.00`."""

from dataclasses import replace
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells, cells_of, compact
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind

_WIDEST = 200
_MOST_JOINS = 6
_GROUP = Pattern(r"999(?:\.99)?")
_LEADING_GROUPS = r"^-?[$€£]?[1-9]\d{0,2}(?:,\d{3})*$"

Texts = dict[int, pa.Array]


def rejoined(region: TableRegion, delimiter: str) -> TableRegion:
    """Return the region with its cut values joined again.

    Evidence: a row does not fit its table, shows where a value was cut, and fits once that is joined again.
    """
    if not region.header.rows or not region.body or len(region.columns) < 2 or region.grid.merged.spans:
        return region
    if max(region.grid.columns) - min(region.grid.columns) >= _WIDEST:
        return region
    signs = _misfits(region)
    if not signs or not count(misfit := reduce(pc.or_, signs)) or _pads_its_fields(region):
        return region
    rows = pc.add(pc.indices_nonzero(misfit).cast(pa.int64()), region.header.end)
    texts = _raw(region, rows)
    sound = {at: cells.only(pc.invert(misfit)) for at, cells in region.columns.items()}
    cut = _join(texts, delimiter, {at for at, cells in sound.items() if delimiter == "," and _has_cents(cells)})
    mended = pc.and_(cut.is_valid(), _fit(texts, sound, max(region.names)))
    if not count(mended):
        return region
    rows = rows.filter(mended)
    mask = pc.inverse_permutation(rows, max_index=len(region.grid) - 1).is_valid()
    columns = {at: _patched(cells, mask, texts[at].filter(mended)) for at, cells in region.grid.columns.items()}
    joined = replace(region, grid=replace(region.grid, columns=columns, _rows={}))
    text = "A delimiter with no quotes around it split a value in {rows}, which was joined again."
    joined.note("rejoined_cells", text, rows.to_pylist(), cut.filter(mended)[:3].to_pylist())
    return joined


def _misfits(region: TableRegion) -> list[pa.Array]:
    """Masks of cells past the header, words among figures, and groups of digits just after amounts.

    The shapes say whether a column can hold any, so a clean one costs no pass.
    """
    table, last, masks = region.sample, max(region.names), []
    for at, cells in region.columns.items():
        if at > last:
            masks.append(cells.filled())
        elif at in table.figures and sum(shape.kind == Kind.WORD for shape in cells.shapes) > 1:
            masks.append(cells.mask(lambda shape: shape.kind == Kind.WORD))
        elif at - 1 in table.figures and _holds_groups(region, at):
            masks.append(cells.mask(lambda shape: _GROUP.fullmatch(shape.text)))
    return [mask.fill_null(False) for mask in masks]


def _holds_groups(region: TableRegion, at: int) -> bool:
    """Cells like `250.00`, among words or as the only numbers of a column that is often blank."""
    numbers = {shape.text for shape in region.columns[at].shapes if shape.kind == Kind.NUMBER}
    sparse = at not in region.sample.always and all(map(_GROUP.fullmatch, numbers))
    return "999.99" in numbers and (at in region.sample.words or sparse)


def _pads_its_fields(region: TableRegion) -> bool:
    """Where a space follows every delimiter, it marks no cut."""
    header = region.header.rows[-1]
    return any(region.grid.indent(header.index, at) for at in list(header.texts)[1:3])


def _raw(region: TableRegion, rows: pa.Array) -> Texts:
    """These rows' untrimmed cells, in every position from the first column to the last."""
    grid = region.grid
    nothing = pa.nulls(len(rows), pa.string())
    return {
        at: grid.untrimmed(rows, at) if at in grid.columns else nothing
        for at in range(min(grid.columns), max(grid.columns) + 1)
    }


def _join(texts: Texts, delimiter: str, amounts: set[int]) -> pa.Array:
    """Close each cut, moving the cells after it to the left. Gives each row's last joined value, or null."""
    *starts, last = texts
    joined = nothing = pa.nulls(len(texts[last]), pa.string())
    for at in starts:
        for _ in range(_MOST_JOINS):
            cut = _after_words(texts, at)
            if at in amounts:
                cut = pc.or_(cut, _within_amount(texts, at))
            if not count(cut):
                break
            value = pc.binary_join_element_wise(texts[at], texts[at + 1], delimiter)
            joined, texts[at] = pc.if_else(cut, value, joined), pc.if_else(cut, value, texts[at])
            for later in range(at + 1, last + 1):
                texts[later] = pc.if_else(cut, texts.get(later + 1, nothing), texts[later])
    return joined


def _matches(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(texts, pattern).fill_null(False)


def _after_words(texts: Texts, at: int) -> pa.Array:
    """People type a space after a comma, and programs do not."""
    return pc.and_(_matches(texts[at], r"\pL"), _matches(texts[at + 1], r"^ \S"))


def _has_cents(cells: Cells) -> bool:
    numbers = [shape for shape in cells.shape_counts if shape.kind == Kind.NUMBER]
    return bool(numbers) and all(".99" in shape.text for shape in numbers)


def _within_amount(texts: Texts, at: int) -> pa.Array:
    """In a column written with cents, an amount that has none until the groups of three digits after it."""
    ends = _matches(texts[at + 1], r"^\d{3}\.\d\d$")
    if at + 2 in texts:
        ends = pc.or_(ends, pc.and_(_matches(texts[at + 1], r"^\d{3}$"), _matches(texts[at + 2], r"^\d{3}\.\d\d$")))
    return pc.and_(_matches(texts[at], _LEADING_GROUPS), ends)


def _fit(texts: Texts, sound: dict[int, Cells], last: int) -> pa.Array:
    """The rows of several cells, none past the header, with no word where the other rows have figures."""
    fit = pc.greater(reduce(pc.add, (own.is_valid().cast(pa.int16()) for own in texts.values())), 1)
    for at, own in texts.items():
        if at > last:
            fit = pc.and_(fit, pc.invert(cells_of(own).filled()))
        elif at in sound:
            others = sound[at]
            if others.count(Kind.NUMBER) + others.count(Kind.DATE) > 2 * others.count(Kind.WORD):
                fit = pc.and_not(fit, cells_of(compact(own)).mask(lambda s: s.kind == Kind.WORD).fill_null(False))
    return fit


def _patched(cells: Cells, mask: pa.Array, texts: pa.Array) -> Cells:
    before = cells.by_row(cells.texts)
    if before.filter(mask).equals(texts):
        return cells
    after = pc.replace_with_mask(before, mask, texts)
    if any(shape.stored for shape in cells.shapes):
        return cells_of(after, pc.and_not(cells.mask(lambda shape: shape.stored), mask))
    return cells_of(compact(after))
