"""Notes, sources and sign-offs under a table."""

from collections.abc import Iterator

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import FOOTNOTE, PAGE, Label, label_of
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.row_sample import RowSample, is_key_value
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind

_TAIL = 24
_SENTENCE = 30
_CHECK = Pattern(r"(?i)(?:diff(?:erence)?|(?:balance |cross[- ]?)?check|control|kontrolle|校验)\b")


def footnotes(region: TableRegion) -> None:
    """Set aside the notes under a table.

    Among the last rows that are too sparse to be records, the notes start at the first that shows itself one.

    >>> roles("Item,Qty / Lamp,1 / Desk,2 / Source: survey")
    header / data / data / footnote
    """
    tail: list[Row] = []
    for row in _upwards(region):
        if not (row.index in region.aside or _is_labelled(row, region.sample) or _is_slight(row, region.sample)):
            break
        if FOOTNOTE.match(row.texts[row.first]) and row.index not in region.aside and region.starts_like_a_record(row):
            break
        tail.insert(0, row)
    if len(tail) == len(region.body):
        tail = tail[1:]
    set_off = started = False
    for row in tail:
        set_off = set_off or row.after_gap
        if _is_labelled(row, region.sample):
            set_off = True
        elif row.index not in region.aside and (started or _is_note(row, region.sample, set_off)):
            region.set_aside(row.index, "footnote")
            started = True


def doubt_wordy_rows(region: TableRegion) -> None:
    """Doubt the data rows near a table's ends, or after a gap, that have only words where the others have numbers."""
    numbers = set(region.of_kind(Kind.NUMBER))
    after_gaps = region.found(region.grid.gaps[region.header.end : region.stop])[:_TAIL] if numbers else []
    ends = [index for index in (*region.body[:2], *region.body[-_TAIL:]) if numbers and index not in region.aside]
    rows = region.grid.rows(sorted({*after_gaps, *ends[:2], *ends[-2:]}))
    wordy = [row for row in rows if numbers & set(row.words) and not region.sample.matches(row)]
    text = "The data includes {rows} that may be a header or a note."
    clear = (row for row in wordy if region.is_report or row.after_gap or len(numbers & set(row.words)) > 1)
    region.doubt("maybe_header", text, [row.index for row in clear])


def _upwards(region: TableRegion) -> Iterator[Row]:
    for stop in range(region.stop, max(region.header.end, region.stop - 10 * _TAIL), -_TAIL):
        yield from reversed(region.grid.rows(range(max(stop - _TAIL, region.header.end), stop)))


def _is_labelled(row: Row, table: RowSample) -> bool:
    """Return whether it is a total or the like, which a later step judges."""
    labels = {label_of(text) for text in list(row.texts.values())[:3]} - {None, Label.HINT}
    if not table.matches(row) and FOOTNOTE.match(row.text):
        return False
    return bool(labels) and (bool(table.matches(row)) or labels <= {Label.CERTAIN, Label.TOTAL})


def _is_slight(row: Row, table: RowSample) -> bool:
    """Return whether a row has too little of a record to be one."""
    first = row.texts[row.first]
    if len(table.used) < 2:
        return bool(FOOTNOTE.match(first))
    if _is_astray(row, table):
        return True
    if row.single_cell:
        return not table.matches(row)
    if FOOTNOTE.match(first) or is_key_value(row):
        short = len(row.texts) < len(table.always)
        return len(table.matches(row)) < 2 and (short or (not table.fits(row) and bool(table.figures or row.after_gap)))
    if table.figures and not row.typed_cells and row.after_gap and len(row.text) > _SENTENCE and table.clashes(row):
        return len(row.texts) < len(table.always) or all(" " in text for text in row.texts.values())
    if len(row.texts) == 2 < len(table.used) and table.clashes(row) and max(row.texts) not in row.typed_cells:
        return True
    sparse = len(row.texts) <= max(2, len(table.used) // 2) < len(table.used)
    displaced = any(at in table.words for at in row.typed_cells)
    return sparse and row.first not in row.typed_cells and (row.first in table.clashes(row) or displaced)


def _is_astray(row: Row, table: RowSample) -> bool:
    """Return whether it has cells only in columns that records leave blank, or is a check that comes to nothing."""
    if _CHECK.match(row.text) and not any(row.texts[at].strip("0.,-") for at in row.typed_cells):
        return bool(row.typed_cells)
    shared = any(row.texts.keys() & other.texts.keys() for other in table.rows if other is not row)
    beyond = len(table.always) > 1 and row.first > max(table.used)
    return beyond and not shared and (row in table.rows or not table.matches(row))


def _is_note(row: Row, table: RowSample, set_off: bool) -> bool:
    """Return whether it is set off, worded as a note, merged across the table, or prose where none belongs."""
    first = row.texts[row.first]
    worded = any(map(FOOTNOTE.match, row.texts.values())) or PAGE.search(first)
    if set_off or worded or _is_astray(row, table) or (is_key_value(row) and table.figures):
        return True
    if row.first in table.clashes(row):
        wordy = len(table.always) > 2 or " " in first
        return table.figures[row.first] == Kind.DATE or (wordy and not table.matches(row))
    longest = max(len(other.texts.get(row.first, "")) for other in table.rows)
    merged = 2 * len(row.spread) > len(table.used) + 1 and all(other.spans != row.spans for other in table.rows)
    sentence = bool(table.figures) and first.endswith(".") and first.count(" ") > 2
    return row.single_cell and (merged or sentence or len(first) > max(_SENTENCE, 2 * longest))
