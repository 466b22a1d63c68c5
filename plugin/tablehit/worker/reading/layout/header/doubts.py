"""Headers that could as well be records, and records that could be headers."""

from collections import Counter
from dataclasses import replace
from math import prod

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.layout.header.header_words import is_name, is_plain_name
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
    elif not row.spans and not _has_a_name(row) and _could_be_a_record(region, row):
        region.doubt("doubtful_header", "The header's {row} looks like data.", [row.index])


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


def _could_be_a_record(region: TableRegion, row: Row) -> bool:
    """Return whether a header's last row is like `Ana, absent, sick`, like `Rent, 2000`, or like the text below it.

    Among text alone, each of its cells must be written as some cell under it is, and be no unlikely value there.
    """
    table, labelled = region.sample, row.first in region.sample.words and row.first in row.words
    if upper := region.header.rows[-2:-1]:
        named = row.texts.keys() <= upper[0].texts.keys() and len(set(upper[0].texts.values())) == len(upper[0].texts)
        units = are_units(row, table.figures.keys() & row.texts.keys())
        return named and labelled and not (row.typed_cells or row.continued or units)
    if table.figures:
        return labelled and len(row.typed_cells) == 1 and not table.clashes(row) and not region.titles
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
