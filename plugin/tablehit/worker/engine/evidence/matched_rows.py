"""How many rows passed a query's filters, and which.

The counts ride along with the query where they can. What is still missing afterwards takes one side query.
"""

from typing import Any

from tablehit.worker.engine.binding.lineage import is_unfiltered, is_union_all, single_table
from tablehit.worker.engine.binding.scopes import Block, Source
from tablehit.worker.engine.evidence.hidden_columns import Hidden
from tablehit.worker.engine.evidence.ranges import Run, by_table, runs, whole_table
from tablehit.worker.engine.output.paging import SMALL_TABLE, Page
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import Node

SAMPLED_PLACES = 200
"""How many of a large table's matching rows are fetched for their row numbers. The scan stops there."""


class Matches:
    def __init__(self, root: Block, hidden: Hidden) -> None:
        self._block, path = _reading_block(root)
        block = self._block
        table = single_table(block.sources[0]) if block and len(block.sources) == 1 else None
        self._relation = table[-1].relation if table else None
        self._small = bool(self._relation and self._relation.data.num_rows <= SMALL_TABLE)
        self._unfiltered = bool(block and is_unfiltered(block))
        self._place = hidden.lift(table[:-1], hidden.place(table[-1])) if table and not self._unfiltered else None
        self._is_result = block is root and root.keeps_rows and not root.has("LIMIT", "qualify")
        self._listed: int | None = None
        self._counted: int | None = None
        if block and not self._unfiltered:
            self._ride(block, path, hidden)

    def _ride(self, block: Block, path: list[Source], hidden: Hidden) -> None:
        place = self._place
        all_groups = block.is_grouped and not (block.has("having") or block.has_subtotals or block.unnests)
        if place and self._is_result:
            self._listed = hidden.ride(build.call("list_value", place))
        elif place and all_groups and self._small and not path and not block.has("LIMIT", "qualify"):
            self._listed = hidden.ride(build.call("list", place))
        elif all_groups and not self._small and not any(source.owner.is_grouped for source in path):
            rows = build.call("count_star")
            self._counted = hidden.ride(hidden.lift(path, rows if block.is_single_row else build.over_all("sum", rows)))

    def evidence(self, page: Page, session: Session) -> dict[str, Any]:
        block, relation = self._block, self._relation
        if block is None:
            return {}
        if self._unfiltered and relation:
            count, found = relation.data.num_rows, relation.fact("runs", lambda: whole_table(relation))
        else:
            count, found = self._find(block, page, session)
        return {
            "matched_rows": count,
            "joined": _is_joined(block),
            "matched_ranges": by_table(relation, found, count) if relation else [],
        }

    def _find(self, block: Block, page: Page, session: Session) -> tuple[int | None, list[Run]]:
        if self._listed is not None and page.is_whole:
            places = sorted(place for listed in page.rider(self._listed) for place in listed or ())
            return len(places), runs(places)
        count = page.total if self._is_result else None
        if self._counted is not None and page.rows:
            count = page.rider(self._counted)[0]
        if count == 0:
            return count, []
        places = []
        if self._place:
            most = SMALL_TABLE + 1 if self._small else SAMPLED_PLACES
            rows = session.attempt(block.over_matches([self._place], *self._file_order(block), build.limit(most)))
            places = sorted(place for (place,) in rows or ())
            count = len(places) if rows is not None and len(places) < most else count
        if count is None:
            counted = session.attempt(build.select([build.call("count_star")], block.over_matches([build.number(1)])))
            count = counted[0][0] if counted else None
        found = runs(places)
        if count and len(found) == 1 and len(places) < count and self._ends_at(block, session, places[0] + count - 1):
            return count, [(places[0], places[0] + count - 1)]
        return count, found

    def _ends_at(self, block: Block, session: Session, place: int) -> bool:
        """Matches that start as one run often are one, as with a range of dates in a sorted file."""
        assert self._place
        return session.attempt(block.over_matches([build.call("max", self._place)])) == [(place,)]

    def _file_order(self, block: Block) -> list[Node]:
        """A plain scan gives rows in file order, and can stop early. Anything else has to be sorted."""
        plain = block.sources[0].relation and not any(node.block for node in block.nodes)
        return [] if plain else [build.order_by([build.sort_key(build.number(1))])]


def _reading_block(root: Block) -> tuple[Block | None, list[Source]]:
    """The outermost block whose FROM gives rows of the tables, and the path down to it."""
    block, path = root, []
    while not any(map(_gives_table_rows, block.sources)):
        if len(block.sources) != 1 or block.sources[0].block is None:
            return None, []
        path.append(block.sources[0])
        block = block.sources[0].block
    return (None, []) if _is_random(block) or _stacks_a_table_twice(block) else (block, path)


def _gives_table_rows(source: Source) -> bool:
    return bool(source.relation or (source.block and _passes_table_rows(source.block)))


def _passes_table_rows(block: Block) -> bool:
    if is_union_all(block):
        return all(map(_passes_table_rows, block.branches))
    return block.keeps_rows and any(map(_gives_table_rows, block.sources))


def _below(block: Block) -> list[Block]:
    inner = [source.block for source in block.sources if source.block] + block.branches
    return [block, *(deeper for each in inner for deeper in _below(each))]


def _is_joined(block: Block) -> bool:
    return any(sum(source.visible for source in each.sources) > 1 for each in _below(block))


def _stacks_a_table_twice(block: Block) -> bool:
    """A count of such rows would pass for a count of the table's."""
    tables = [source.relation for each in _below(block) for source in each.sources if source.relation]
    return len(set(tables)) < len(tables) and not _is_joined(block)


def _is_random(block: Block) -> bool:
    """A side query would draw other rows than the query did."""
    return any(each.is_sampled or each.calls("random") for each in _below(block))
