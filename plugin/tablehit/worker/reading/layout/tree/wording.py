"""Totals that do not add up, and are known by their label and their place."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import TOTAL_WORD, Label, label_of
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.arithmetic import agreement
from tablehit.worker.reading.layout.tree.lines import RESULTS, TOTALS, Line
from tablehit.worker.reading.layout.tree.sums import Stack, sweep
from tablehit.worker.reading.values.shapes import Kind

_LABELS = (*TOTALS, Label.NAMED)
_LONGEST_GROUP = 1000


def worded_tree(region: TableRegion, roots: list[Line]) -> list[Line]:
    """Return the roots that are left when the rows labelled as totals have taken the rows that they open or close.

    >>> roles("Item,Amount / Lamp,10 / Desk,25 / Total,99")
    header / data / data / total
    >>> roles("Client,Amount / Acme,10 / Total Heating,25 / Brio,7")
    header / data / data / data
    """
    lines = [line for root in roots for line in root.walk() if line.rows == 1]
    if not any(root.label in _LABELS and not root.evidence for root in roots):
        return roots
    region.grid.rows(line.index for line in lines if line.label)
    leads = roots[0].label in _LABELS or (roots[0].evidence is not None and roots[0].index == roots[0].first)
    common = Counter(region.label_text(root.index) for root in roots if root.label in _LABELS and not root.evidence)

    def judge(line: Line, stack: Stack, leading: bool) -> Line | None:
        if line.label not in _LABELS or region.pinned.get(line.index) == "data":
            return None
        row, run = (
            region.grid.row(line.index),
            _run(line, stack, line is roots[-1] and common[region.label_text(line.index)] == 1),
        )
        if leading:
            opens = (
                line is roots[0]
                or region.aside.get(line.index - 1) == "section"
                or (leads and row.after_gap)
                or ", total" in row.text
                or any(part.indent > line.indent for part in stack.lines[-1:])
            )
            found = opens and bool(run) and _opens(region, line, row, run)
        else:
            found = _closes(region, line, row, run)
        proven = found and run and agreement(line.figures, [part.figures for part in run], len(run)) is not None
        return line.over(stack.pop(len(run)), "arithmetic" if proven else "wording") if found else None

    return sweep(sweep(roots, judge, leading=True), judge, leading=False)


def _run(line: Line, stack: Stack, everything: bool) -> Sequence[Line]:
    """Return the lines as far as the next total; or if that comes at once, all of them."""
    run = list(
        takewhile(
            lambda other: other.label not in _LABELS or (not other.evidence and other.label == Label.NAMED),
            reversed(stack.lines),
        )
    )
    return stack.lines[:] if everything or (not run and len(stack.lines) < _LONGEST_GROUP) else run


def _opens(region: TableRegion, line: Line, row: Row, run: Sequence[Line]) -> bool:
    """Return whether a row heads a run. In a report, it must outweigh each row, or lie among them as a rate does."""
    if line.label in (Label.DECLARED, Label.CERTAIN):
        return not line.dated
    if line.dated or len(run) < 2 or _is_one_more_record(region, line, row, run):
        return False
    columns = [(x, values) for x, *values in zip(line.figures, *(part.figures for part in run), strict=True) if x]
    if line.label == Label.TOTAL and any(abs(x - sum(values)) < abs(x) / 4 for x, values in columns):
        return True
    name = TOTAL_WORD.sub("", region.label_text(line.index)).strip()
    plain = line.label == Label.TOTAL or (len(columns) > 1 and not name[:1].isupper())
    sized = 2 * sum(x > min(values) for x, values in columns) > len(columns)
    return region.is_report and plain and sized and not any(part.label in RESULTS for part in run)


def _closes(region: TableRegion, line: Line, row: Row, run: Sequence[Line]) -> bool:
    """Return whether a row closes a run. The vaguer its label, the more its place must show."""
    if line.label in (Label.DECLARED, Label.CERTAIN):
        follows_a_total = any(part.evidence and part.index == line.index - 1 for part in run)
        return not line.dated or not region.sample.always <= row.texts.keys() or follows_a_total
    if line.dated:
        return False
    if _is_bare(region, line, row) or _names_a_group(region, row):
        return True
    if line.label == Label.NAMED or _is_one_more_record(region, line, row, run):
        return False
    at_the_foot = row.after_gap or region.ends_a_block(line.index)
    if line.label == Label.TOTAL:
        return bool(run) and (at_the_foot or _ends_its_group(region, row))
    sums = [sum(values) for values in zip(*(part.figures for part in run), strict=True)]
    near = any(abs(y) / 2 <= abs(x) <= 2 * abs(y) for x, y in zip(line.figures, sums, strict=False) if x)
    return sum(part.rows for part in run) > 1 and (
        at_the_foot or (near and (region.is_report or len(region.labelled_rows(*TOTALS)) > 2))
    )


def _is_one_more_record(region: TableRegion, line: Line, row: Row, run: Sequence[Line]) -> bool:
    """`Total, France, 260`: described to its right as the others are, and nowhere near the size of their sum."""
    table = region.sample
    described = [at for at in table.words if at > region.label_column(row) and at in row.words]
    varied = any(len({other.texts.get(at) for other in table.rows if other is not row}) > 1 for at in described)
    columns = zip(line.figures, *(part.figures for part in run), strict=True)
    small = any(line.figures) and all(abs(x) < abs(sum(values)) / 2 for x, *values in columns if x)
    return varied and small and not any(label_of(row.texts[at]) for at in described)


def _is_bare(region: TableRegion, line: Line, row: Row) -> bool:
    """Its label stands where records have a date or number, or it lacks what describes a record."""
    table, column = region.sample, region.label_column(row)
    describing = {at for at in table.always if table.figures.get(at) != Kind.NUMBER} - {column}
    missing = describing - row.texts.keys()
    enough = missing == describing and len(missing) > 1 if line.label == Label.NAMED else bool(missing)
    return column in table.figures or (enough and len(table.rows) > 1)


def _names_a_group(region: TableRegion, row: Row) -> bool:
    """`North Total` under rows of `North`, or `Total assets` under the heading `Assets`."""
    column = region.label_column(row)
    name = TOTAL_WORD.sub("", row.texts[column]).strip(" :：-–").casefold()
    earlier = range(max(row.index - _LONGEST_GROUP, region.header.end), row.index)
    headings = region.grid.rows(index for index in earlier[-50:] if region.aside.get(index) == "section")
    record = region.grid.rows([index for index in earlier[-5:] if index not in region.aside][-1:])
    above = region.grid.columns[column].between(earlier.start, earlier.stop)
    texts = [
        *above.by_row(above.texts).drop_null()[-1:].to_pylist(),
        *(t for r in headings + record for t in r.texts.values()),
    ]
    return bool(name) and any(text.rstrip(":：").casefold() == name for text in texts)


def _ends_its_group(region: TableRegion, row: Row) -> bool:
    """`North, Total` as the last row of `North`."""
    if row.index == region.header.end or row.first == region.label_column(row):
        return False
    before, after = (other.texts.get(row.first) for other in region.grid.rows([row.index - 1, row.index + 1]))
    return before == row.texts[row.first] != after
