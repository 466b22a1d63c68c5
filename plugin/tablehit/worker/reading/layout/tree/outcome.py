"""Writes a tree into its region: roles and parts, what the answer must say, and the doubts that are left."""

from collections import Counter, defaultdict
from itertools import islice, pairwise

from tablehit.options import Role
from tablehit.worker.reading.labels import CUMULATIVE, GROUP, SUBTOTAL, Label
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.arithmetic import agreement, closeness, misfits
from tablehit.worker.reading.layout.tree.lines import RESULTS, TOTALS, Figures, Line
from tablehit.worker.reading.layout.tree.sums import BEYOND_CHANCE, Stack, sweep

_MOST_MISMATCHES = 3
_LONGEST = 300


def record(region: TableRegion, figures: Figures, roots: list[Line], categories: set[int]) -> None:
    """Set aside the parents among some trees and the rows of total categories, and add their notes to the region."""
    lines = sorted((line for root in roots for line in root.walk()), key=lambda line: line.index)
    parents, leaves = [line for line in lines if line.evidence], [line for line in lines if not line.evidence]
    region.grid.rows(
        line.index for line in (lines if len(lines) < _LONGEST and (parents or region.is_report) else parents)
    )
    for line in parents:
        whole = not leaves or (line.first <= leaves[0].first and line.last >= leaves[-1].last)
        role: Role = "total" if whole and not SUBTOTAL.search(region.label_text(line.index)) else "subtotal"
        parts = (line.first + (line.first == line.index), line.last - (line.last == line.index)) if line.parts else None
        evidence = "declared" if line.label == Label.DECLARED else line.evidence or "wording"
        region.set_aside(line.index, "result" if line.label in RESULTS else role, evidence, parts)
    for index in categories - region.aside.keys():
        region.set_aside(index, "subtotal", "arithmetic")
    _by_analogy(region, parents, leaves)
    for _ in islice(filter(None, (_note_mismatch(region, figures, line) for line in parents)), _MOST_MISMATCHES):
        pass
    vague = {line.index for line in parents if line.label not in (*TOTALS, *RESULTS, Label.NAMED)}
    inferred = sorted(vague | (categories - {line.index for line in parents}))
    text = "The data leaves out {rows}, equal to the sum of other rows; set totals to false if that is wrong."
    region.note("inferred_total", text, inferred)
    again = sorted(part.index for line in parents for top in line.repeats for part in top.walk() if not part.evidence)
    region.note(
        "second_breakdown",
        "The data includes {rows} in which a total is broken down once more, so a sum of all rows counts twice.",
        again,
    )
    if not roots:
        return
    left = [root for root in roots if root.index not in region.aside]
    suspects = {
        *_labelled(region, left),
        *_outsized(region, roots, leaves),
        *_nearly_proven(region, roots),
        *_heads(region, leaves),
    }
    text = "The data includes {rows} that may be a total of others, so a sum may count twice."
    region.doubt("maybe_total", text, sorted(suspects))


def _by_analogy(region: TableRegion, parents: list[Line], leaves: list[Line]) -> None:
    """A label that is mostly a parent is one also where its figures are rates, or are withheld."""
    found = defaultdict(list)
    if len(parents) > 1 and len(leaves) < 2000 and region.sample.words:
        for line, row in zip(parents + leaves, region.grid.rows(line.index for line in parents + leaves), strict=True):
            if row.words and line.rows == 1 and not line.dated:
                found[region.label_text(line.index)].append(line)
    for same in found.values():
        proven = sum(bool(line.evidence) for line in same)
        for line in same if proven > 1 and 2 * proven >= len(same) else ():
            if not line.evidence:
                region.set_aside(line.index, region.aside.get(same[0].index, "subtotal"))


def _note_mismatch(region: TableRegion, figures: Figures, line: Line) -> bool:
    """Note a total that is not the sum of its parts. Beside figures that add up, one far off is taken for a balance."""
    row, parts = region.grid.row(line.index), [part.figures for part in line.parts]
    if not parts or line.label in RESULTS or CUMULATIVE.search(row.text):
        return False
    wrong = [
        column
        for at in misfits(line.figures, parts, sum(part.rows for part in line.parts))
        if "%" not in region.names.get(column := figures.columns[at], "") + row.texts.get(column, "%")
        and (line.evidence != "arithmetic" or abs(1 - sum(part[at] for part in parts) / line.figures[at]) < 0.25)
    ]
    if wrong:
        say = region.note if line.evidence == "arithmetic" else region.doubt
        text = "The total that {row} states is not the sum of the rows that it takes in."
        say("total_mismatch", text, [line.index], [row.texts[at] for at in wrong], wrong)
    return bool(wrong)


def _labelled(region: TableRegion, lines: list[Line]) -> list[int]:
    """Return the rows that are labelled as totals or results, and those with no label that end a block."""
    return [
        line.index
        for line in lines
        if (line.label in (*TOTALS, Label.RESULT) and not line.dated and len(lines) > 1)
        or (line.label == Label.NET and line is lines[-1] and region.is_report and not line.dated)
        or (line.label == Label.NAMELESS and region.ends_a_block(line.index) and _lacks_much(region, line, lines))
    ]


def _lacks_much(region: TableRegion, line: Line, lines: list[Line]) -> bool:
    """A record may lack its name. It seldom lacks more, or outweighs all the rest."""
    if len(region.sample.always - region.grid.row(line.index).texts.keys()) > 1:
        return True
    return (
        line is lines[-1]
        and any(
            2 * x > sum(c) > x > 0
            for x, c in zip(line.figures, zip(*(o.figures for o in lines), strict=True), strict=True)
        )
        and len(lines) > 3
    )


def _outsized(region: TableRegion, roots: list[Line], leaves: list[Line]) -> list[int]:
    """Return the rows that seem to stand for many: `Euro area` among countries, or a report's large first row."""
    groups = [line for line in leaves if line.label == Label.HINT and GROUP.fullmatch(region.label_text(line.index))]
    peaks = [
        max(column)
        for column in zip(*(line.figures for line in leaves if line.rows == 1 and line not in groups[:50]), strict=True)
    ]
    large = [
        line.index
        for line in groups
        if 2 * sum(x > 1.5 * peak > 0 for x, peak in zip(line.figures, peaks, strict=False)) >= len(peaks) > 0
    ]
    first, *rest = roots
    if first.evidence or first.dated or len(rest) < 3 or not first.figures:
        return large
    columns = list(zip(first.figures, *(root.figures for root in rest), strict=True))
    towers = (
        3
        * sum(
            x >= max(values) and x > 0.4 * sum(values) > 0 and values != sorted(values, reverse=True)
            for x, *values in columns
        )
        >= len(columns)
        > 1
    )
    set_off = first.block != rest[0].block == rest[-1].block
    heads = region.is_report and (first.label in (Label.HINT, Label.NAMED) or (len(rest) > 4 and (set_off or towers)))
    return large + [first.index] * (
        heads or (closeness(first.figures, [root.figures for root in rest]) > 1.7 and len(rest) > 4)
    )


def _nearly_proven(region: TableRegion, roots: list[Line]) -> list[int]:
    """Return the rows that add up their neighbours in too few digits to rule out chance."""
    found = []
    tries = sum(bool(root.label) for root in roots)

    def judge(line: Line, stack: Stack, _: bool) -> None:
        if line.dated or not (region.is_report or (line.label and tries <= 12)):
            return
        runs = (stack.lines[-count:] for count in stack.runs_near(line.figures) if count > 1)
        digits = [agreement(line.figures, [part.figures for part in run], len(run)) for run in runs]
        if any(each is not None and (line.label or each >= BEYOND_CHANCE) for each in digits):
            found.append(line.index)

    for leading in (False, True) if region.is_report or 0 < tries <= 12 else ():
        sweep(roots, judge, leading)
    return found


def _heads(region: TableRegion, leaves: list[Line]) -> list[int]:
    """Return the data rows that have rows indented under them, or in a report, the same rows as others have."""
    pairs = [(a, b) for a, b in pairwise(leaves) if b.index == a.index + 1 and any(a.figures) and not a.dated]
    found = [a.index for a, b in pairs if b.indent > a.indent + 1]
    if region.is_report and len(region.sample.words) == 1 and len(leaves) < _LONGEST:
        names = {line: (line.block, region.label_text(line.index)) for line in leaves if line.rows == 1}
        seen = Counter(names[line] for line in leaves if line in names and line.index - 1 not in region.aside)
        heads = [a.index for a, b in pairs if a in names and b in names and seen[names[a]] < 2 <= seen[names[b]]]
        found += heads if len(heads) > 1 else []
    return found
