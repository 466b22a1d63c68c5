"""Headers that could as well be records, and records that could be headers."""

from collections import Counter
from dataclasses import replace
from math import prod

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.layout.header.header_words import is_name, is_plain_name, names_in
from tablehit.worker.reading.layout.header.levels import are_units
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.row_sample import RowSample
from tablehit.worker.reading.values.shapes import Kind

_UNLIKELY = 0.02


def doubt_header(region: TableRegion) -> None:
    """Add a doubt if there is no header, or if a row of it could be a record and has no usual column name."""
    header = region.header
    row = header.rows[-1] if header.rows else region.grid.row(header.end)
    unnamed = [at for at in region.of_kind(Kind.NUMBER)[1:] if at not in region.names and at in region.sample.used]
    if not header.rows:
        text = "No header row was found, so columns are named by position."
        region.doubt("no_header", text, [row.index] * header.doubtful)
    elif header.doubtful or (region.is_report and 2 * len(unnamed) > len(region.sample.figures)):
        region.doubt("doubtful_header", "The header was taken to end at {row}.", [row.index])
    elif row.spans or _has_a_name(row):
        return
    elif len(header.rows) == 1 and _is_split_column(region, row):
        text = "The header, {row}, may be one value cut by a delimiter."
        region.doubt("split_header", text, [row.index])
    elif len(header.rows) > 1 and _is_a_record_of_words(region, row, header.rows[-2]):
        region.doubt("doubtful_header", "The header's last row, {row}, looks like data.", [row.index])
    elif len(header.rows) == 1 and (_is_like_the_text(region, row) or _is_like_the_amounts(region, row)):
        region.doubt("doubtful_header", "The header, {row}, looks like data.", [row.index])


def without_values(row: Row, below: RowSample) -> Row:
    """Return a row of a header with only those of its cells that cannot be a record's values.

    That is all of them if it lacks the label that records have, has mostly usual names, or has one over figures.
    """
    plain = {at for at, text in row.texts.items() if is_plain_name(text)}
    over_figures = [at for at in below.clashes(row) if is_name(row.texts[at])]
    unlabelled = bool(below.figures) and min(below.used) in below.always - row.texts.keys()
    several = len({row.texts[at] for at in below.clashes(row)}) > 1 - bool(plain) or len(below.periods(row)) > 2
    if unlabelled or over_figures or several or 2 * len(plain) > len(row.texts):
        return row
    return replace(row, texts={at: text if at in plain else "" for at, text in row.texts.items()})


def _has_a_name(row: Row) -> bool:
    """Return whether it has a usual name, or a cell that starts with one, like `Customer since`."""
    return any(is_name(text) or is_name(text.partition(" ")[0]) for text in row.texts.values())


def _is_like_the_text(region: TableRegion, row: Row) -> bool:
    """Return whether, among text alone, each of its cells is written as some cell under it is.

    A record would also have a usual value in the columns whose values repeat.
    """
    table = region.sample
    if table.figures:
        return False
    below = {at: [other.texts[at] for other in table.rows if at in other.texts] for at in row.texts}
    alike = all(any(_are_alike(text, other) for other in below[at]) for at, text in row.texts.items())
    return alike and prod(_novelty(below[at]) for at, text in row.texts.items() if text not in below[at]) > _UNLIKELY


def _are_alike(text: str, other: str) -> bool:
    return _style(text) == _style(other) and len(other) <= 4 * max(len(text), 4)


def _style(text: str) -> tuple[bool, ...]:
    sentence = text.endswith("。") or (text.endswith(".") and text.count(" ") > 1)
    return text.isupper(), text[0].islower(), "_" in text, any(map(str.isdigit, text)), sentence


def _novelty(texts: list[str]) -> float:
    """Return how likely one more value is to be new: about the share of those that were seen only once."""
    return (list(Counter(texts).values()).count(1) + 1) / (len(texts) + 1)


def _is_like_the_amounts(region: TableRegion, row: Row) -> bool:
    """Return whether it is a label and one figure that only looks like a year: `Rent, 2000`."""
    labelled = row.first in region.sample.words and row.first in row.words
    return labelled and len(row.typed_cells) == 1 and not region.sample.clashes(row) and not region.titles


def _is_a_record_of_words(region: TableRegion, row: Row, upper: Row) -> bool:
    """Return whether it is like `Ana, absent, sick`, under a row that already gives each column a name of its own."""
    complete = row.texts.keys() <= upper.texts.keys() and len(set(upper.texts.values())) == len(upper.texts)
    labelled = row.first in region.sample.words and not row.typed_cells and not row.continued
    return complete and labelled and not are_units(row, region.sample.figures.keys() & row.texts.keys())


def _is_split_column(region: TableRegion, row: Row) -> bool:
    """Return whether a column's name stands alone on a line, straight above `Smith, John`."""
    above = region.titles[-1:]
    named = bool(above and above[0].single_cell and names_in(above[0])) and not row.after_gap and not row.single_cell
    return named and not region.sample.figures and region.grid.indent(row.index, max(row.texts)) > 0
