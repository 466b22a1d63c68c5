"""Totals and subtotals, known by their label, their place and their arithmetic."""

from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from itertools import islice

import pyarrow.compute as pc

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import SUBTOTAL, TOTAL_WORD, Label
from tablehit.worker.reading.layout.frame import Frame, Remark
from tablehit.worker.reading.layout.memo_rows import labelled_rows
from tablehit.worker.reading.layout.runs import Run, Runs
from tablehit.worker.reading.layout.sums import Figures, Sums, agrees
from tablehit.worker.reading.values.shapes import Kind
from tablehit.worker.reading.wording import examples, rows_named

_LABELS = (Label.CERTAIN, Label.TOTAL, Label.TOTAL_OF, Label.NAMED, Label.HINT)
_MOST_REPORTED = 3


@dataclass
class _Suspect:
    row: Row
    figures: Figures
    column: int
    label: Label | None
    run: Run
    """The rows that it adds up, or else those that it closes."""
    adds_up: bool
    is_total: bool = False

    @property
    def text(self) -> str:
        return self.row.texts.get(self.column, "")


def totals(frame: Frame, sums: Sums) -> None:
    """Rows with a total's label, or with none where the others have one, are judged from the top down."""
    labelled: dict[int, tuple[int, Label | None]] = dict.fromkeys(_unlabelled(frame, sums), (-1, None))
    labelled |= _misplaced(frame) | labelled_rows(frame, *_LABELS)
    if not labelled:
        return
    indices = sorted(labelled)
    figures, runs, suspects = sums.rows(indices), Runs(frame, sums, indices), []
    for row in frame.grid.rows(indices):
        run = runs.summed_by(row.index, figures[row.index])
        suspect = _Suspect(row, figures[row.index], *labelled[row.index], run or runs.nearest(row.index), bool(run))
        suspect.is_total = _is_total(frame, suspect, runs)
        runs.passed(row.index, suspect.figures, suspect.is_total)
        suspects.append(suspect)
    _settle_categories(frame, suspects)
    found = [suspect for suspect in suspects if suspect.is_total]
    for suspect in found:
        whole = suspect.run.whole if suspect.adds_up else suspect is found[-1]
        frame.aside[suspect.row.index] = "total" if whole and not SUBTOTAL.search(suspect.text) else "subtotal"
    frame.remarks += islice(filter(None, (_mismatch(frame, sums, suspect) for suspect in found)), _MOST_REPORTED)
    _report_kept(frame, [suspect for suspect in suspects if not suspect.is_total and _is_doubtful(frame, suspect)])


def _misplaced(frame: Frame) -> dict[int, tuple[int, Label]]:
    """Any word under a column of dates or serial numbers, in the last row, hints at a total."""
    last = next((index for index in reversed(frame.body) if index not in frame.aside), None)
    rows = [] if last is None else [frame.grid.row(last)]
    return {row.index: (row.first, Label.HINT) for row in rows if row.first in frame.profile.clashes(row)}


def _unlabelled(frame: Frame, sums: Sums) -> list[int]:
    """Rows with figures, but nothing in the columns that describe a record."""
    describing = [at for at in frame.profile.used if at not in sums.columns]
    if not sums.columns or not describing or not all(frame.columns[at].blanks for at in describing):
        return []
    found = frame.found(pc.invert(reduce(pc.or_, (frame.columns[at].filled() for at in describing))))
    return found if 2 * len(found) <= len(frame.body) else []


def _is_total(frame: Frame, suspect: _Suspect, runs: Runs) -> bool:
    """The vaguer the label, the more the arithmetic and the place must show. A dated row is presumed a record."""
    row, label, run = suspect.row, suspect.label, suspect.run
    dated = frame.is_dated(row)
    if label == Label.CERTAIN:
        return suspect.adds_up or not dated or not _is_complete(frame, row)
    if suspect.adds_up and run.parts > 1:
        return not dated or label in (Label.TOTAL, Label.TOTAL_OF) or run.parts > 2
    if label in (None, Label.HINT) or dated:
        return False
    if _is_bare(frame, suspect) or _names_a_group(frame, suspect):
        return True
    if label == Label.NAMED:
        return False
    if label == Label.TOTAL:
        leads = run.parts == 0 and runs.leads(suspect.figures)
        return suspect.adds_up or leads or _closes(frame, row) or _closes_a_group(frame, suspect)
    near = any(abs(y) / 2 <= abs(x) <= 2 * abs(y) for x, y in zip(suspect.figures, run.figures, strict=True) if x)
    return suspect.adds_up or (run.parts > 1 and (_closes(frame, row) or (near and runs.any_total)))


def _is_complete(frame: Frame, row: Row) -> bool:
    return frame.profile.always <= row.texts.keys()


def _is_bare(frame: Frame, suspect: _Suspect) -> bool:
    """Its label stands where records have a date or number, or it lacks most of what describes a record."""
    table = frame.profile
    if suspect.column in table.figures:
        return True
    describing = {at for at in table.always if table.figures.get(at) != Kind.NUMBER} - {suspect.column}
    missing = describing - suspect.row.texts.keys()
    enough = missing == describing and len(missing) > 1 if suspect.label == Label.NAMED else bool(missing)
    return enough and len(table.rows) > 1


def _names_a_group(frame: Frame, suspect: _Suspect) -> bool:
    """`North Total` under rows of `North`, or `Total assets` under the heading `Assets`."""
    name = TOTAL_WORD.sub("", suspect.text).strip(" :：-–").casefold()
    index = suspect.row.index
    if not name or index == frame.header.end:
        return False
    heads = [at for at in range(index - 1, max(index - 50, -1), -1) if frame.aside.get(at) == "section"]
    rows = frame.grid.rows([index - 1, *heads])
    return any(text.rstrip(":：").casefold() == name for row in rows for text in row.texts.values())


def _closes(frame: Frame, row: Row) -> bool:
    """Whether it stands at the foot of the table or of a block."""
    after = row.index + 1
    return after == frame.stop or after in frame.aside or row.after_gap or frame.grid.gaps[after].as_py()


def _closes_a_group(frame: Frame, suspect: _Suspect) -> bool:
    """`North, Total` as the last row of `North`."""
    index = suspect.row.index
    if index == frame.header.end or suspect.row.first == suspect.column:
        return False
    before, own, after = (row.texts.get(suspect.row.first) for row in frame.grid.rows([index - 1, index, index + 1]))
    return before == own != after


def _settle_categories(frame: Frame, suspects: list[_Suspect]) -> None:
    """A label that comes again and again in full records, like `Sex: Total`, is a total everywhere or nowhere."""
    categories = defaultdict(list)
    for suspect in suspects:
        if suspect.label in (Label.TOTAL, Label.HINT) and _is_complete(frame, suspect.row):
            categories[suspect.column, suspect.text].append(suspect)
    for members in categories.values():
        if len(members) > 2:
            majority = 2 * sum(member.is_total for member in members) >= len(members)
            for member in members:
                member.is_total = majority


def _mismatch(frame: Frame, sums: Sums, suspect: _Suspect) -> Remark | None:
    """Where other columns add up, a figure far from its column's sum is taken for an average or a balance."""
    run, texts = suspect.run, suspect.row.texts
    wrong = [
        at
        for at, stated, actual in zip(sums.columns, suspect.figures, run.figures, strict=True)
        if stated and not agrees(stated, actual, run.parts) and "%" not in frame.names.get(at, "") + texts[at]
        if not suspect.adds_up or abs(stated - actual) < abs(actual) / 4
    ]
    if not wrong or not run.parts:
        return None
    text = f"The total that row {suspect.row.number} states is not the sum of the rows that it closes."
    return Remark(text, tuple(wrong), examples(texts[at] for at in wrong))


def _is_doubtful(frame: Frame, suspect: _Suspect) -> bool:
    if suspect.label is None:
        return _closes(frame, suspect.row) and len(frame.profile.used - suspect.row.texts.keys()) > 1
    return suspect.label in (Label.TOTAL, Label.TOTAL_OF) and not frame.is_dated(suspect.row)


def _report_kept(frame: Frame, kept: list[_Suspect]) -> None:
    if kept:
        rows = rows_named([suspect.row.number for suspect in kept])
        text = f"What looks like a total in {rows} does not add up and was kept as data, so a sum may count twice."
        frame.remarks.append(Remark(text, (), examples(suspect.row.text for suspect in kept)))
