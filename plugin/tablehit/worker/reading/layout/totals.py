"""Totals and subtotals, known by their label, their place and their arithmetic."""

from collections import Counter
from dataclasses import dataclass
from functools import reduce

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
_MOST_UNLABELLED = 5000


@dataclass(frozen=True)
class _Suspect:
    row: Row
    figures: Figures
    column: int
    label: Label | None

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
    figures = sums.rows(indices)
    suspects = [_Suspect(row, figures[row.index], *labelled[row.index]) for row in frame.grid.rows(indices)]
    runs = Runs(frame, sums, indices)
    verdicts: dict[int, Run | None] = {}
    for suspect in suspects:
        run = runs.summed_by(suspect.row.index, suspect.figures)
        if _is_total(frame, suspect, run, runs):
            verdicts[suspect.row.index] = run
            if not run:
                _report_mismatch(frame, sums, suspect, runs.nearest(suspect.row.index))
            elif suspect.label:
                _report_mismatch(frame, sums, suspect, run, partly=True)
        runs.passed(suspect.row.index, suspect.figures, is_total=suspect.row.index in verdicts)
    _settle_categories(frame, suspects, verdicts)
    last = max(verdicts, default=None)
    for suspect in suspects:
        if (index := suspect.row.index) in verdicts:
            run = verdicts[index]
            whole = run.whole if run else index == last
            frame.aside[index] = "total" if whole and not SUBTOTAL.search(suspect.text) else "subtotal"
    _report_kept(frame, [s for s in suspects if s.row.index not in verdicts and _is_doubtful(frame, s)])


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
    return found if len(found) <= min(_MOST_UNLABELLED, len(frame.body) / 2) else []


def _is_total(frame: Frame, suspect: _Suspect, run: Run | None, runs: Runs) -> bool:
    row, label = suspect.row, suspect.label
    dated = frame.is_dated(row)
    if label == Label.CERTAIN:
        return bool(run) or not dated or not _is_complete(frame, row)
    if run and run.parts > 1:
        return not dated or label in (Label.TOTAL, Label.TOTAL_OF) or run.parts > 2
    if label in (None, Label.HINT) or dated:
        return False
    if _is_bare(frame, suspect) or _names_a_group(frame, suspect):
        return True
    if label == Label.NAMED:
        return False
    above = runs.nearest(row.index)
    if label == Label.TOTAL:
        return bool(run) or _closes(frame, row) or (above.parts == 0 and runs.leads(suspect.figures))
    near = any(abs(y) / 2 <= abs(x) <= 2 * abs(y) for x, y in zip(suspect.figures, above.figures, strict=True) if x)
    return bool(run) or (above.parts > 1 and near and (_closes(frame, row) or runs.any_total))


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


def _settle_categories(frame: Frame, suspects: list[_Suspect], verdicts: dict[int, Run | None]) -> None:
    """A label that comes again and again in full records, like `Sex: Total`, is a total everywhere or nowhere."""
    full = [s for s in suspects if s.label and s.label != Label.CERTAIN and _is_complete(frame, s.row)]
    seen = Counter((s.column, s.text) for s in full)
    proven = Counter((s.column, s.text) for s in full if verdicts.get(s.row.index))
    for suspect in full:
        key = suspect.column, suspect.text
        if seen[key] > 2 and 2 * proven[key] >= seen[key]:
            verdicts.setdefault(suspect.row.index, None)
        elif (
            seen[key] > 2
            and not any(r.after_gap for r in frame.grid.rows([min(suspect.row.index + 1, frame.stop - 1)]))
            and len(frame.profile.words) > 1
        ):
            verdicts.pop(suspect.row.index, None)


def _report_mismatch(frame: Frame, sums: Sums, suspect: _Suspect, run: Run, partly: bool = False) -> None:
    """Where other columns add up, a smaller figure is taken for an average or a closing balance."""
    pairs = zip(sums.columns, suspect.figures, run.figures, strict=True)
    wrong = [at for at, x, y in pairs if x and not agrees(x, y, run.parts) and (not partly or abs(x - y) < abs(y) / 4)]
    wrong = [at for at in wrong if "%" not in frame.names.get(at, "") + suspect.row.texts[at]]
    if wrong and run.parts and sum(remark.text.startswith("The total") for remark in frame.remarks) < 3:
        text = f"The total in row {suspect.row.number} is not the sum of the rows that it closes; the file states"
        frame.remarks.append(Remark(f"{text}.", tuple(wrong), examples(suspect.row.texts[at] for at in wrong)))


def _is_doubtful(frame: Frame, suspect: _Suspect) -> bool:
    if suspect.label is None:
        return _closes(frame, suspect.row) and len(frame.profile.used - suspect.row.texts.keys()) > 1
    return suspect.label in (Label.TOTAL, Label.TOTAL_OF) and not frame.is_dated(suspect.row)


def _report_kept(frame: Frame, kept: list[_Suspect]) -> None:
    if kept:
        rows = rows_named([suspect.row.number for suspect in kept])
        text = f"The data includes {rows}, which looks like a total but does not add up; a sum may count twice."
        frame.remarks.append(Remark(text, (), examples(suspect.row.text for suspect in kept)))
