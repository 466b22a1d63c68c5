"""Writes a tree into its region: roles and parts, what the answer must say, and the doubts that are left."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from tablehit.options import Role
from tablehit.worker.reading.labels import CUMULATIVE, GROUP, SUBTOTAL, Label
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.arithmetic import BEYOND_CHANCE, closeness
from tablehit.worker.reading.layout.tree.groups import out_of_order
from tablehit.worker.reading.layout.tree.stack import RESULTS, SURE, TOTALS, Line, Stack, sweep, walk

_MOST_MISMATCHES = 3
_FEW_LABELS = 12
_LONGEST = 2000
"""The rows of a table in which labels are compared with each other."""


def record(region: TableRegion, columns: list[int], roots: list[Line], categories: set[int]) -> None:
    """Set aside the parents among some trees and the rows of total categories, and add their notes to the region."""
    lines = sorted(walk(roots), key=lambda line: line.index)
    parents, leaves = [line for line in lines if line.evidence], [line for line in lines if not line.evidence]
    compared = len(region.body) < _LONGEST and (len(parents) > 1 or region.is_report)
    named = [line for line in lines if line.rows == 1 and (compared or line.evidence or line.label)]
    region.grid.rows(line.index for line in named)
    names = {line: region.label_text(line.index) for line in named}
    for index in categories:
        region.set_aside(index, "subtotal", "arithmetic")
    for line in parents:
        whole = not leaves or (line.first <= leaves[0].first and line.last >= leaves[-1].last)
        role: Role = (
            "result" if line.label in RESULTS else "total" if whole and not SUBTOTAL.search(names[line]) else "subtotal"
        )
        parts = line.first + (line.first == line.index), line.last - (line.last == line.index)
        evidence = "declared" if line.label == Label.DECLARED else line.evidence or "wording"
        region.set_aside(line.index, role, evidence, parts if line.parts else None)
        _note_mismatch(region, columns, line)
    # A label that is mostly a parent is one also where its figures are rates, or are withheld.
    proven, seen = Counter(names[line] for line in parents), Counter(names.values())
    for line in (line for line in leaves if line in names and compared and not line.dated):
        if proven[names[line]] >= max(2, seen[names[line]] / 2) and region.grid.row(line.index).words:
            region.set_aside(line.index, "subtotal")
    rates = [line for line in parents if line.evidence == "wording" and line.label not in SURE]
    overall = [line.index for line in rates if (own := line.against(line.parts))[1:] and all(c.is_rate for c in own)]
    region.note("overall_rates", "The data leaves out {rows}, marked as a total and sized like an average.", overall)
    plain = {line.index for line in parents if line.label in (*TOTALS, *RESULTS, Label.NAMED)}
    text = "The data leaves out {rows}, equal to the sum of other rows."
    region.note("inferred_total", text, sorted({*categories, *(line.index for line in parents)} - plain - {*overall}))
    again = sorted(part.index for line in parents for part in walk(line.repeats) if not part.evidence)
    text = "The data includes {rows} in which a total is broken down once more, so a sum of all rows counts twice."
    (region.note if "section" in region.aside.values() else region.doubt)("second_breakdown", text, again)
    if len(roots) > 1 or leaves:
        suspects = {*_labelled(region, roots), *_nearly_proven(region, roots), *_outsized(region, roots, leaves, names)}
        text = "The data includes {rows} that may be a total of others, so a sum may count twice."
        region.doubt("maybe_total", text, sorted({*suspects, *_heads(region, leaves, names)} - region.aside.keys()))


def _note_mismatch(region: TableRegion, columns: list[int], line: Line) -> None:
    """Note a total that is not the sum of its parts. Beside figures that add up, one far off is taken for a balance."""
    row, claims, proven = region.grid.row(line.index), line.against(line.parts), line.evidence == "arithmetic"
    noted = sum(note.code == "total_mismatch" for note in region.notes) >= _MOST_MISMATCHES
    if noted or line.label in RESULTS or CUMULATIVE.search(row.text):
        return
    rows = sum(part.rows for part in line.parts)
    failed = (claim for claim in claims if not claim.holds(rows, len(claims)) and not (claims[1:] and claim.is_rate))
    wrong = [columns[claim.at] for claim in failed if not proven or claim.gap < abs(claim.stated) / 4]
    if wrong := [at for at in wrong if "%" not in region.names.get(at, "") + row.texts.get(at, "%")]:
        text = "The total that {row} states is not the sum of the rows that it takes in."
        add = region.note if proven else region.doubt
        add("total_mismatch", text, [row.index], [row.texts[at] for at in wrong], wrong)


def _labelled(region: TableRegion, roots: list[Line]) -> Iterator[int]:
    """Yield the rows labelled as totals or results, and those that end a block and lack more than a record may."""
    for line in roots if len(roots) > 1 else ():
        last = line is roots[-1]
        bottom_line = line.label == Label.NET and last and region.is_report
        if not line.dated and (line.label in (*TOTALS, Label.RESULT) or bottom_line):
            yield line.index
        elif line.label == Label.NAMELESS and region.ends_a_block(line.index):
            outweighs = last and len(roots) > 3 and any(c.stated > sum(c.parts) > 0 for c in line.against(roots[:-1]))
            if outweighs or len(region.sample.always - region.grid.row(line.index).texts.keys()) > 1:
                yield line.index


def _nearly_proven(region: TableRegion, roots: list[Line]) -> list[int]:
    """Return the rows that add up their neighbours in too few digits to rule out chance."""
    found, few = [], 0 < sum(bool(root.label) for root in roots) <= _FEW_LABELS

    def judge(line: Line, stack: Stack, _: bool) -> None:
        runs = stack.runs_near(line) if not line.dated and (region.is_report or line.label) else []
        if any(line.digits(run) >= (0 if line.label and few else BEYOND_CHANCE) for run in runs if run[1:]):
            found.append(line.index)

    for leading in (False, True) if region.is_report or few else ():
        sweep(roots, judge, leading)
    return found


def _outsized(region: TableRegion, roots: list[Line], leaves: list[Line], names: dict[Line, str]) -> Iterator[int]:
    """Yield the rows that seem to stand for many: `Euro area` among countries, or one above a smaller parent."""
    groups = {line for line in leaves if line.label == Label.HINT and GROUP.fullmatch(names[line])}
    others = [line for line in leaves if line.rows == 1 and line not in groups] if groups else []
    for line in sorted(groups, key=lambda line: line.index)[:_FEW_LABELS]:
        if 2 * sum(c.stated > 1.5 * max(c.parts) > 0 for c in line.against(others)) >= max(1, len(line.figures)):
            yield line.index
    pairs = ((a, b) for a, b in pairwise(roots) if b.evidence and not (a.evidence or a.dated))
    above = [a.index for a, b in pairs if b.index == a.index + 1 and list(a.figures) > list(b.figures)]
    yield from above if (above[1:] or roots[0].index in above) and region.is_report else ()
    first, *rest = roots
    if len(rest) > 2 and not first.dated and (claims := first.against(rest)):
        unranked = [c for c in claims if list(c.parts) != sorted(c.parts, reverse=True) or rest[0].evidence]
        towers = 4 * sum(c.stated >= max(*c.parts, 0.4 * sum(c.parts)) > 0 for c in unranked) >= len(claims) > 1
        set_off = first.block != rest[0].block == rest[-1].block
        apart = len(rest) > 4 and (set_off or towers or out_of_order(region, roots))
        named = first.label in (Label.HINT, Label.NAMED)
        heads = apart or (named and not all(claim.is_rate for claim in claims))
        if region.is_report and named and not heads:  # rates are not summed, so it counts nothing twice
            region.note(
                "overall_rates", "The data includes {rows} that may be an average of the others.", [first.index]
            )
        if (region.is_report and heads) or (closeness(claims) > 1.7 and len(rest) > 4):
            yield first.index


def _heads(region: TableRegion, leaves: list[Line], names: dict[Line, str]) -> list[int]:
    """Return the data rows that have rows indented under them, or in a report, the same rows as others have."""
    pairs = [(a, b) for a, b in pairwise(leaves) if b.index == a.index + 1 and any(a.figures) and not a.dated]
    seen = Counter((line.block, names[line]) for line in leaves if line in names)
    heads = [a.index for a, b in pairs if seen[a.block, names.get(a, "")] == 1 < seen[b.block, names.get(b, "")]]
    repeating = region.is_report and len(region.sample.words) == 1 and len(heads) > 1
    return [a.index for a, b in pairs if b.indent > a.indent + 1] + (heads if repeating else [])
