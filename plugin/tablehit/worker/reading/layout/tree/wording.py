"""Totals that do not add up, and are known by their label and their place."""

from itertools import takewhile

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import TOTAL_WORD, Label, label_of
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.stack import RESULTS, SURE, TOTALS, Line, Stack, sweep, walk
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
    if not any(root.label in _LABELS and not root.evidence for root in roots):
        return roots
    labels = [region.label_text(r.index) for r in region.grid.rows(line.index for line in walk(roots) if line.label)]
    leads = roots[0].label in _LABELS or bool(roots[0].evidence and roots[0].index == roots[0].first)

    def judge(line: Line, stack: Stack, leading: bool) -> Line | None:
        if line.label not in _LABELS or region.pinned.get(line.index) == "data":
            return None
        row = region.grid.row(line.index)
        run = list(takewhile(lambda o: o.label not in TOTALS and not (o.label and o.evidence), reversed(stack.lines)))
        grand = line is roots[-1] and labels.count(region.label_text(line.index)) == 1
        if grand or (not run and len(stack.lines) < _LONGEST_GROUP):
            run = stack.lines[::-1]
        first = line is roots[0] or region.aside.get(line.index - 1) == "section" or (leads and row.after_gap)
        heads = bool(run) and (first or ", total" in row.text or run[0].indent > line.indent)
        if (heads and _opens(region, line, row, run)) if leading else _closes(region, line, row, run):
            return line.over(stack.pop(len(run)), "arithmetic" if line.digits(run) >= 0 else "wording")
        return None

    return sweep(sweep(roots, judge, leading=True), judge, leading=False)


def _opens(region: TableRegion, line: Line, row: Row, run: list[Line]) -> bool:
    """Return whether a row heads a run. In a report, it must outweigh each row, or lie among them as a rate does."""
    if line.dated or line.label in SURE:
        return not line.dated
    if len(run) < 2 or _is_one_more_record(region, line, row, run):
        return False
    claims, name = line.against(run), TOTAL_WORD.sub("", region.label_text(line.index)).strip()
    if line.label == Label.TOTAL and any(claim.gap < abs(claim.stated) / 4 for claim in claims):
        return True
    near = all(claim.gap < abs(claim.stated) / 20 for claim in claims)
    plain = line.label == Label.TOTAL or (len(claims) > 1 and (near or not name[:1].isupper()))
    sized = 2 * sum(claim.stated > min(claim.parts) for claim in claims) > len(claims)
    return region.is_report and plain and sized and not any(part.label in RESULTS for part in run)


def _closes(region: TableRegion, line: Line, row: Row, run: list[Line]) -> bool:
    """Return whether a row closes a run. The vaguer its label, the more its place must show."""
    if line.label in SURE:
        follows_a_total = any(part.evidence and part.index == line.index - 1 for part in run[:1])
        return not line.dated or not region.sample.always <= row.texts.keys() or follows_a_total
    if line.dated or _is_bare(region, line, row) or _names_a_group(region, row):
        return not line.dated
    if line.label == Label.NAMED or not run or _is_one_more_record(region, line, row, run):
        return False
    at_the_foot = row.after_gap or region.ends_a_block(line.index)
    near = any(claim.gap <= min(abs(claim.stated), abs(sum(claim.parts))) for claim in line.against(run))
    grouped = region.label_column(row) > row.first  # `North, Total`
    usual = region.is_report or len(region.labelled_rows(*TOTALS)) > 2
    several = sum(part.rows for part in run) > 1
    return (at_the_foot and (several or line.label == Label.TOTAL)) or (several and near and (usual or grouped))


def _is_one_more_record(region: TableRegion, line: Line, row: Row, run: list[Line]) -> bool:
    """Return whether it is described as the others are, and far smaller than their sum: `Total, France, 260`."""
    table, claims = region.sample, line.against(run)
    described = [at for at in table.words if at > region.label_column(row) and at in row.words]
    varied = any(len({other.texts.get(at) for other in table.rows if other is not row}) > 1 for at in described)
    small = bool(claims) and all(abs(claim.stated) < abs(sum(claim.parts)) / 2 for claim in claims)
    return varied and small and not any(label_of(row.texts[at]) for at in described)


def _is_bare(region: TableRegion, line: Line, row: Row) -> bool:
    """Return whether its label stands where records have a date or number, or it lacks what describes a record."""
    table, column = region.sample, region.label_column(row)
    describing = {at for at in table.always if table.figures.get(at) != Kind.NUMBER} - {column}
    missing = describing - row.texts.keys()
    enough = missing == describing and len(missing) > 1 if line.label == Label.NAMED else bool(missing)
    return column in table.figures or (enough and len(table.rows) > 1)


def _names_a_group(region: TableRegion, row: Row) -> bool:
    """Return whether it is `North Total` under rows of `North`, or `Total assets` under the heading `Assets`."""
    column = region.label_column(row)
    name = TOTAL_WORD.sub("", row.texts[column]).strip(" :：-–").casefold()
    earlier = range(max(row.index - _LONGEST_GROUP, region.header.end), row.index)
    headings = region.grid.rows(index for index in earlier[-50:] if region.aside.get(index) == "section")
    record = region.grid.rows([index for index in earlier[-5:] if index not in region.aside][-1:])
    above = region.grid.columns[column].between(earlier.start, earlier.stop)
    texts = above.by_row(above.texts).drop_null()[-1:].to_pylist()
    texts += [text for other in headings + record for text in other.texts.values()]
    return bool(name) and any(text.rstrip(":：").casefold() == name for text in texts)
