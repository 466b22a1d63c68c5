"""Gathers a query's evidence and warnings: asked for before it runs, and read once it has."""

from typing import Any

from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.checks.file_totals import file_total, mixed_kinds, summed_whole
from tablehit.worker.engine.checks.join_fanout import repeated_rows
from tablehit.worker.engine.checks.mixed_currency import mixed_currencies
from tablehit.worker.engine.checks.not_in_null import blank_exclusions
from tablehit.worker.engine.checks.pivots import grouped_pivots
from tablehit.worker.engine.checks.sums import Sum, find_sums
from tablehit.worker.engine.evidence.contributing_rows import Contributions
from tablehit.worker.engine.evidence.hidden_columns import Hidden
from tablehit.worker.engine.evidence.matched_rows import Matches
from tablehit.worker.engine.output.paging import Page
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import STATISTICS, SUMS
from tablehit.worker.engine.tree.nodes import fingerprint, function_name

SUM_CHECKS = (repeated_rows, mixed_currencies, mixed_kinds)


class Evidence:
    def __init__(self, blocks: list[Block], sums: list[Sum], hidden: Hidden) -> None:
        pivots = grouped_pivots(blocks)
        asked = [(ask, total) for total in _distinct(sums + find_sums(pivots)) for ask in SUM_CHECKS]
        if any(len(block.sources) > 1 for block in blocks):
            asked += [(repeated_rows, total) for total in _distinct(find_sums(blocks + pivots, STATISTICS))]
        self._checks = [check for ask, total in asked if (check := ask(total, hidden))]
        self._checks += blank_exclusions(blocks)
        self._whole = summed_whole(sums)
        self._contributions = Contributions(blocks[-1], hidden)
        self._matches = Matches(blocks[-1], hidden)

    def figures(self, page: Page, session: Session) -> dict[str, Any]:
        totals = [total for origin in self._whole if (total := file_total(origin, session))]
        return {**self._contributions.evidence(page), **self._matches.evidence(page, session), "file_totals": totals}

    def warnings(self, session: Session) -> list[str]:
        return [warning for check in self._checks if (warning := check(session))]


def _distinct(sums: list[Sum]) -> list[Sum]:
    """Those that would be asked the same questions count once."""
    found = {}
    for each in sums:
        rows = fingerprint(build.instead(each.call, "sum", each.value))
        found[each.block, function_name(each.call) in SUMS, rows] = each
    return list(found.values())
