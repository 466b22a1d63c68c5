"""Headers that could as well be records. They stay headers, and the answer says so."""

from collections import Counter
from math import prod

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.layout.header.header_words import is_name, names_in
from tablehit.worker.reading.layout.header.levels import are_units
from tablehit.worker.reading.layout.region import TableRegion

_UNLIKELY = 0.02


def doubt_header(region: TableRegion) -> None:
    """Add a note if the header could be a record.

    Only a row with no usual column name in it is doubted.
    """
    levels = region.header.rows
    if not levels or region.header.doubtful or levels[-1].spans or _has_a_name(levels[-1]):
        return
    row = levels[-1]
    if len(levels) > 1:
        doubted, option = _is_a_record_of_words(region, row, levels[-2]), "header_rows"
    elif _is_split_column(region, row):
        text = f"Row {row.number} was taken for the header, but may be one value cut by a delimiter"
        text += "; set delimiter to tab if the file has one column."
        region.add_note("doubtful_header", text, [row.number], [row.text])
        return
    else:
        doubted, option = _is_like_the_text(region, row) or _is_like_the_amounts(region, row), "header_row to 0"
    if doubted:
        text = f"Row {row.number} was taken for the header but looks like data; set {option} if it is."
        region.add_note("doubtful_header", text, [row.number], [row.text])


def _has_a_name(row: Row) -> bool:
    """Or a cell that starts with one, like `Customer since`."""
    return any(is_name(text) or is_name(text.partition(" ")[0]) for text in row.texts.values())


def _is_like_the_text(region: TableRegion, row: Row) -> bool:
    """Among text alone, each of its cells is written as some cell under it is.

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
    """How likely one more value is to be new: about the share of those that were seen only once."""
    return (list(Counter(texts).values()).count(1) + 1) / (len(texts) + 1)


def _is_like_the_amounts(region: TableRegion, row: Row) -> bool:
    """`Rent, 2000`: a label, and one year that has about as many digits as a figure under it."""
    if len(row.typed_cells) != 1 or row.first in row.typed_cells or region.sample.clashes(row):
        return False
    below = (other.shapes[at] for other in region.sample.rows for at in row.typed_cells if at in other.shapes)
    return any(shape.text.partition(".")[0] in ("999", "9999") for shape in below)


def _is_a_record_of_words(region: TableRegion, row: Row, upper: Row) -> bool:
    """`Ana, absent, sick` under a row that already gives each column a name of its own."""
    complete = row.texts.keys() <= upper.texts.keys() and len(set(upper.texts.values())) == len(upper.texts)
    labelled = row.first in region.sample.words and not row.typed_cells and not row.continued
    return complete and labelled and not are_units(row, region.sample.figures.keys() & row.texts.keys())


def _is_split_column(region: TableRegion, row: Row) -> bool:
    """A column's name alone on a line, straight above `Smith, John`."""
    above = region.titles[-1:]
    named = bool(above and above[0].single_cell and names_in(above[0])) and not row.after_gap and not row.single_cell
    return named and not region.sample.figures and region.grid.indent(row.index, max(row.texts)) > 0
