"""Totals and subtotals, known by their label, their place and their arithmetic."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import reduce
from itertools import islice

import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import CUMULATIVE, SUBTOTAL, TOTAL_WORD, Label, label_of
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.totals.arithmetic import Figures, Sums, agrees, all_agree, digits_of
from tablehit.worker.reading.layout.totals.runs import Run, Runs
from tablehit.worker.reading.layout.totals.statistics import labelled_rows
from tablehit.worker.reading.note_text import examples, letter, rows_named
from tablehit.worker.reading.values.shapes import Kind

_LABELS = (Label.CERTAIN, Label.TOTAL, Label.TOTAL_OF, Label.NAMED, Label.HINT)
_VAGUE = (None, Label.HINT, Label.NAMED)
_MOST_REPORTED = 3
_FEW = 2
_LONGEST_GROUP = 1000
_MOST_POINTED_OUT = 12


@dataclass
class _Suspect:
    row: Row
    figures: Figures
    column: int
    label: Label | None
    run: Run
    """The rows that it adds up, or else those that it closes."""
    adds_up: bool
    proof: list[float]
    """The figures that add up without merely repeating one nearby, as records do all the time."""
    is_total: bool = False
    passed_over: bool = False
    """It adds up, as few others do, but in too few digits to rule out chance."""

    @property
    def text(self) -> str:
        return self.row.texts.get(self.column, "")


def totals(region: TableRegion, sums: Sums) -> None:
    """Set aside totals and subtotals.

    Rows with a total's label, or with none where the others have one, are judged from the top down.

    >>> roles("Item,Qty / Lamp,1 / Desk,2 / Total,3")
    header / data / data / total
    """
    labelled: dict[int, tuple[int, Label | None]] = dict.fromkeys(_unlabelled(region, sums), (-1, None))
    labelled |= _misplaced(region) | dict.fromkeys(_starred(region), (-1, None)) | labelled_rows(region, *_LABELS)
    if not labelled:
        return
    suspects = _judged(region, sums, labelled, {})
    if tries := _without_a_pattern(suspects):
        suspects = _judged(region, sums, labelled, tries)
    _settle_categories(region, suspects)
    found = [suspect for suspect in suspects if suspect.is_total]
    for suspect in found:
        whole = suspect.run.whole if suspect.adds_up else suspect is found[-1]
        region.aside[suspect.row.index] = "total" if whole and not SUBTOTAL.search(suspect.text) else "subtotal"
    region.notes += islice(filter(None, (_mismatch(region, sums, suspect) for suspect in found)), _MOST_REPORTED)
    _report_inferred(region, [suspect for suspect in found if _rests_on_arithmetic(region, suspect)])
    if unused := _unused_lines(region, suspects):
        text = f"The data includes {rows_named(unused)}, like a form's unused lines; a count or an average may be off."
        region.add_note("unused_lines", text, unused)
    kept = [suspect for suspect in suspects if not suspect.is_total and suspect.row.number not in unused[-1:]]
    _report_kept(region, [suspect for suspect in kept if _is_doubtful(region, suspect)])


def _judged(
    region: TableRegion, sums: Sums, labelled: dict[int, tuple[int, Label | None]], tries: dict[Label | None, int]
) -> list[_Suspect]:
    """Under a label in `tries`, a sum that chance could explain is no evidence."""
    indices = sorted(labelled)
    figures, runs, suspects = sums.rows(indices), Runs(region, sums, indices), []
    for row in region.grid.rows(indices):
        column, label = labelled[row.index]
        run = runs.summed_by(row.index, figures[row.index])
        own = figures[row.index]
        proof = sums.proof(row.index, own, run.figures, run.parts) if run else []
        suspect = _Suspect(row, own, column, label, run or runs.nearest(row.index), bool(run), proof)
        lucky = run is not None and label in tries and _may_be_chance(region, suspect, tries[label])
        suspect.is_total = _is_total(region, suspect, runs) and not (lucky and _rests_on_arithmetic(region, suspect))
        suspect.passed_over = lucky and suspect.run.parts > 1 and tries[label] <= _MOST_POINTED_OUT
        runs.passed(row.index, suspect.figures, suspect.is_total)
        suspects.append(suspect)
    return suspects


def _without_a_pattern(suspects: list[_Suspect]) -> dict[Label | None, int]:
    """The vague labels under which only the odd row adds up, and how many rows have each."""
    tries = Counter(suspect.label for suspect in suspects)
    hits = Counter(suspect.label for suspect in suspects if suspect.is_total or suspect.adds_up)

    def is_regular(label: Label | None) -> bool:
        own = [suspect for suspect in suspects if suspect.label == label]
        telling = sum(map(_is_telling, own))
        groups_of_one = all(_is_exact(one) and (one.proof or one.run.parts == 1) for one in own)
        return hits.total() > 1 and (groups_of_one or (2 * hits[label] > len(own) and 3 * telling >= hits[label]))

    return {label: tries[label] for label in _VAGUE if hits[label] and not is_regular(label)}


def _is_exact(suspect: _Suspect) -> bool:
    return suspect.adds_up and all_agree(suspect.figures, suspect.run.figures, suspect.run.parts)


def _is_telling(suspect: _Suspect) -> bool:
    """Where some of its figures do not add up, one small count that does is no sign of a total."""
    return bool(suspect.proof) and (_is_exact(suspect) or sum(len(f"{abs(x):g}") for x in suspect.proof) > _FEW)


def _may_be_chance(region: TableRegion, suspect: _Suspect, tries: int) -> bool:
    """Not if it adds up the whole table, closes a block as one of few, or agrees in more digits than tries explain."""
    if suspect.run.parts < 2 or not (_is_exact(suspect) or _is_telling(suspect)):
        return True
    if suspect.run.whole or (tries <= _FEW and _closes(region, suspect.row)):
        return False
    return digits_of(suspect.proof) < 2 + len(str(tries)) + (tries > _FEW)


def _rests_on_arithmetic(region: TableRegion, suspect: _Suspect) -> bool:
    if suspect.label == Label.NAMED:
        return not _is_bare(region, suspect) and not _names_a_group(region, suspect)
    return suspect.label in _VAGUE


def _misplaced(region: TableRegion) -> dict[int, tuple[int, Label | None]]:
    """The last row hints at a total by a word under dates or numbers, or by none where every other row has one."""
    last = next((index for index in reversed(region.body) if index not in region.aside), None)
    if last is None:
        return {}
    row, table = region.grid.row(last), region.sample
    others = [other for other in table.rows if other is not row]
    lacking = len(others) > 2 and any(
        not _has_word(row, at) and all(_has_word(other, at) for other in others) for at in table.words
    )
    hinted = row.first in table.clashes(row) or (lacking and row.first not in row.typed_cells)
    if hinted:
        return {last: (row.first, Label.HINT)}
    stub = min(region.columns)
    nameless = len(others) > 2 and stub in table.words and row.first > stub and region.columns[stub].blanks == 1
    return {last: (-1, None)} if nameless else {}


def _has_word(row: Row, at: int) -> bool:
    return at in row.shapes and row.shapes[at].kind == Kind.WORD


def _unlabelled(region: TableRegion, sums: Sums) -> list[int]:
    """Rows with figures, but nothing in the columns that describe a record."""
    describing = [at for at in region.sample.used if at not in sums.columns]
    if not sums.columns or not describing or not all(region.columns[at].blanks for at in describing):
        return []
    found = region.found(pc.invert(reduce(pc.or_, (region.columns[at].filled() for at in describing))))
    return found if 2 * len(found) <= len(region.body) else []


def _starred(region: TableRegion) -> list[int]:
    """Ledger reports mark each level of total with stars, in a first column of their own, on rows that lack a cell."""
    cells = region.columns[min(region.columns)]
    if not cells.blanks or any(shape.text.strip("*") for shape in cells.shape_counts):
        return []
    widths, starred = region.grid.widths[region.header.end : region.stop], cells.filled()
    return region.found(pc.and_(starred, pc.less_equal(widths, pc.max(widths.filter(pc.invert(starred))))))


def _is_total(region: TableRegion, suspect: _Suspect, runs: Runs) -> bool:
    """The vaguer the label, the more the arithmetic and the place must show. A dated row is presumed a record."""
    row, label, run = suspect.row, suspect.label, suspect.run
    dated = region.is_dated(row)
    if label == Label.CERTAIN:
        return suspect.adds_up or not dated or not _is_complete(region, row) or runs.follows_a_total(row.index)
    if suspect.adds_up and run.parts > 1:
        return not dated or label in (Label.TOTAL, Label.TOTAL_OF) or run.parts > 2
    if label is None:  # under a group of one
        return suspect.adds_up and not _lacks_little(region, row)
    if label == Label.HINT or dated:
        return False
    if _is_bare(region, suspect) or _names_a_group(region, suspect):
        return True
    if label == Label.NAMED or _is_one_more_record(region, suspect):
        return False
    if label == Label.TOTAL:
        leads = run.parts == 0 and runs.leads(suspect.figures)
        return suspect.adds_up or leads or _closes(region, row) or _closes_a_group(region, suspect)
    near = any(abs(y) / 2 <= abs(x) <= 2 * abs(y) for x, y in zip(suspect.figures, run.figures, strict=True) if x)
    return suspect.adds_up or (run.parts > 1 and (_closes(region, row) or (near and runs.any_total)))


def _lacks_little(region: TableRegion, row: Row) -> bool:
    return len(region.sample.used - row.texts.keys()) < 2


def _is_complete(region: TableRegion, row: Row) -> bool:
    return region.sample.always <= row.texts.keys()


def _is_one_more_record(region: TableRegion, suspect: _Suspect) -> bool:
    """`Total, France, 260`: described to its right as the others are, and nowhere near the size of their sum."""
    row, run = suspect.row, suspect.run
    described = [at for at in region.sample.words if at > suspect.column and _has_word(row, at)]
    varied = any(len({other.texts.get(at) for other in region.sample.rows if other is not row}) > 1 for at in described)
    small = all(abs(x) < abs(y) / 2 for x, y in zip(suspect.figures, run.figures, strict=True) if x)
    return varied and small and any(suspect.figures) and not any(label_of(row.texts[at]) for at in described)


def _is_bare(region: TableRegion, suspect: _Suspect) -> bool:
    """Its label stands where records have a date or number, or it lacks most of what describes a record."""
    table = region.sample
    if suspect.column in table.figures:
        return True
    describing = {at for at in table.always if table.figures.get(at) != Kind.NUMBER} - {suspect.column}
    missing = describing - suspect.row.texts.keys()
    enough = missing == describing and len(missing) > 1 if suspect.label == Label.NAMED else bool(missing)
    return enough and len(table.rows) > 1


def _names_a_group(region: TableRegion, suspect: _Suspect) -> bool:
    """`North Total` under rows of `North`, or `Total assets` under the heading `Assets`."""
    name = TOTAL_WORD.sub("", suspect.text).strip(" :：-–").casefold()
    index = suspect.row.index
    if not name or index == region.header.end:
        return False
    heads = [at for at in range(index - 1, max(index - 50, -1), -1) if region.aside.get(at) == "section"]
    before = index - 1
    while region.aside.get(before) == "ratio":
        before -= 1
    texts = [text for row in region.grid.rows([before, *heads]) for text in row.texts.values()]
    if any(text.rstrip(":：").casefold() == name for text in texts):
        return True
    above = region.grid.columns[suspect.column].between(max(index - _LONGEST_GROUP, region.header.end), index)
    written_once = above.by_row(above.texts).drop_null()[-1:].to_pylist()
    return [text.casefold() for text in written_once] == [name]


def _closes(region: TableRegion, row: Row) -> bool:
    """Whether it stands at the foot of the table or of a block."""
    return row.after_gap or region.ends_a_block(row)


def _closes_a_group(region: TableRegion, suspect: _Suspect) -> bool:
    """`North, Total` as the last row of `North`."""
    index = suspect.row.index
    if index == region.header.end or suspect.row.first == suspect.column:
        return False
    before, own, after = (row.texts.get(suspect.row.first) for row in region.grid.rows([index - 1, index, index + 1]))
    return before == own != after


def _settle_categories(region: TableRegion, suspects: list[_Suspect]) -> None:
    """A label that comes again and again in full records, like `Sex: Total`, is a total everywhere or nowhere."""
    categories = defaultdict(list)
    for suspect in suspects:
        if suspect.label in (Label.TOTAL, Label.HINT) and _is_complete(region, suspect.row):
            categories[suspect.column, suspect.text].append(suspect)
    for members in categories.values():
        if len(members) > 2:
            majority = 2 * sum(member.is_total for member in members) >= len(members)
            for member in members:
                member.is_total = majority


def _mismatch(region: TableRegion, sums: Sums, suspect: _Suspect) -> Note | None:
    """Where other columns add up, a figure far from its column's sum is taken for an average or a balance."""
    run, texts = suspect.run, suspect.row.texts
    wrong = [
        at
        for at, stated, actual in zip(sums.columns, suspect.figures, run.figures, strict=True)
        if stated and not agrees(stated, actual, run.parts) and "%" not in region.names.get(at, "") + texts[at]
        if not suspect.adds_up or abs(stated - actual) < abs(actual) / 4
    ]
    if not wrong or not run.parts or CUMULATIVE.search(suspect.text):
        return None
    text = f"The total that row {suspect.row.number} states is not the sum of the rows that it closes."
    return Note(
        text,
        tuple(map(letter, wrong)),
        examples(texts[at] for at in wrong),
        code="total_mismatch",
        rows=(suspect.row.number,),
    )


def _is_doubtful(region: TableRegion, suspect: _Suspect) -> bool:
    if suspect.passed_over:
        return True
    if suspect.label is None:
        run = suspect.run
        outweighs = run.parts > 2 and any(x > y > 0 for x, y in zip(suspect.figures, run.figures, strict=True))
        last = suspect.row.index + 1 == region.stop
        return _closes(region, suspect.row) and (not _lacks_little(region, suspect.row) or (last and outweighs))
    return suspect.label in (Label.TOTAL, Label.TOTAL_OF) and not region.is_dated(suspect.row)


def _unused_lines(region: TableRegion, suspects: list[_Suspect]) -> list[int]:
    """A form's formulas, filled down past its records: a block ends in like rows with a zero and no description."""
    kept = [suspect for suspect in suspects if suspect.label is None and not suspect.is_total]
    if not kept or 0 not in kept[-1].figures or not _is_doubtful(region, kept[-1]):
        return []
    like = [suspect.row.number for suspect in kept if suspect.row.texts == kept[-1].row.texts]
    return like if len(like) > 1 else []


def _report_inferred(region: TableRegion, inferred: list[_Suspect]) -> None:
    if inferred:
        rows = rows_named([suspect.row.number for suspect in inferred])
        text = f"The data leaves out {rows}, equal to the sum of other rows; set totals to false if that is wrong."
        region.add_note("inferred_total", text, (s.row.number for s in inferred), (s.row.text for s in inferred))


def _report_kept(region: TableRegion, kept: list[_Suspect]) -> None:
    if kept:
        rows = rows_named([suspect.row.number for suspect in kept])
        text = f"What looks like a total in {rows} was kept as data, so a sum may count twice."
        region.add_note("maybe_total", text, (s.row.number for s in kept), (s.row.text for s in kept))
