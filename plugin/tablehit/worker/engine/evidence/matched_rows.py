"""Finds how many rows passed a query's filters, and which.

The query itself counts them where it can. What is still missing afterwards takes one side query.
"""

from tablehit.common.protocol.evidence import EvidenceData
from tablehit.worker.engine.binding.lineage import is_unfiltered, single_table
from tablehit.worker.engine.binding.scopes import Block, FromItem, block_of, fields_in
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.evidence.ranges import Run, ranges_by_table, runs, table_runs
from tablehit.worker.engine.output.paging import SMALL_TABLE, Page
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import SortKey, build

SAMPLED_ROWS = 200
"""How many of a large table's matching rows are fetched for their row numbers. The scan stops there."""


class MatchedRows:
    """Counts the rows that pass WHERE, before grouping and LIMIT, and finds their numbers in the file.

    >>> evidence = evidence_of("SELECT sum(n) FROM t WHERE n > 1", t={"n": [1, 2, 3]})
    >>> evidence.matched_rows, evidence.matched_ranges[0].ranges
    (2, [(3, 4)])
    """

    def __init__(self, root: Block, hidden: HiddenColumns) -> None:
        self._block, path = reading_block(root)
        block = self._block
        table = single_table(block.from_items[0]) if block and len(block.from_items) == 1 else None
        self._relation = table[-1].relation if table else None
        self._small = bool(self._relation and self._relation.data.num_rows <= SMALL_TABLE)
        self._unfiltered = bool(block and is_unfiltered(block))
        self._row_id = hidden.expose(table[:-1], hidden.row_id(table[-1])) if table and not self._unfiltered else None
        self._is_result = block is root and root.keeps_rows and not root.has("limit", "qualify")
        self._listed: int | None = None
        self._counted: int | None = None
        if block and not self._unfiltered:
            self._add_outputs(block, path, hidden)

    def _add_outputs(self, block: Block, path: list[FromItem], hidden: HiddenColumns) -> None:
        """Have the query list or count its matching rows, if it can at little cost."""
        row_id = self._row_id
        all_groups = block.is_grouped and not (block.has("having") or block.node.has_subtotals or block.unnests)
        if row_id and self._is_result:
            self._listed = hidden.add_output(build.call("list_value", row_id))
        elif row_id and all_groups and self._small and not path and not block.has("limit", "qualify"):
            self._listed = hidden.add_output(build.call("list", row_id))
        elif all_groups and not self._small and not any(from_item.owner.is_grouped for from_item in path):
            rows = build.call("count_star")
            self._counted = hidden.add_output(
                hidden.expose(path, rows if block.is_single_row else build.over_all("sum", rows))
            )

    def collect(self, page: Page, session: Session) -> EvidenceData:
        """Return the count and the row numbers as fields of `Evidence`."""
        block, relation = self._block, self._relation
        if block is None:
            return {}
        if self._unfiltered and relation:
            count, found = relation.data.num_rows, relation.fact("runs", lambda: table_runs(relation))
        else:
            count, found = self._find(block, page, session)
        return {
            "matched_rows": count,
            "joined": _is_joined(block),
            "matched_ranges": ranges_by_table(relation, found, count) if relation and relation.kind != "long" else [],
        }

    def _find(self, block: Block, page: Page, session: Session) -> tuple[int | None, list[Run]]:
        """Return how many rows matched and their first runs, from the hidden columns or else a side query."""
        if self._listed is not None and page.is_whole:
            row_ids = sorted(row_id for listed in page.hidden_output(self._listed) for row_id in listed or ())
            return len(row_ids), runs(row_ids)
        count = page.total if self._is_result else None
        if self._counted is not None and page.rows:
            count = page.hidden_output(self._counted)[0]
        if count == 0:
            return count, []
        row_ids = []
        if self._row_id:
            most = SMALL_TABLE + 1 if self._small else SAMPLED_ROWS
            first = block.over_matches([self._row_id], order=self._file_order(block), limit=build.number(most))
            rows = session.side_query(first)
            row_ids = sorted(row_id for (row_id,) in rows or ())
            count = len(row_ids) if rows is not None and len(row_ids) < most else count
        if count is None:
            counted = session.side_query(
                build.select([build.call("count_star")], block.over_matches([build.number(1)]))
            )
            count = counted[0][0] if counted else None
        found = runs(row_ids)
        if count and len(found) == 1 and len(row_ids) < count and self._ends_at(block, session, row_ids[0] + count - 1):
            return count, [(row_ids[0], row_ids[0] + count - 1)]
        return count, found

    def _ends_at(self, block: Block, session: Session, row_id: int) -> bool:
        """Return whether the last matching row is this one.

        Matches that start as one run often are one, as with a range of dates in a sorted file.
        """
        assert self._row_id
        return session.side_query(block.over_matches([build.call("max", self._row_id)])) == [(row_id,)]

    def _file_order(self, block: Block) -> list[SortKey]:
        """Return the ORDER BY that gives rows in file order. A plain scan needs none, and so can stop early."""
        plain = block.from_items[0].relation and not any(map(block_of, block.nodes))
        return [] if plain else [SortKey(build.number(1))]


def reading_block(root: Block) -> tuple[Block | None, list[FromItem]]:
    """Find the outermost block whose FROM gives rows of the tables, and the path down to it."""
    block, path = root, []
    while not any(map(_gives_table_rows, block.from_items)):
        if len(block.from_items) != 1 or block.from_items[0].block is None:
            return None, []
        path.append(block.from_items[0])
        block = block.from_items[0].block
    is_unknown = _is_random(block) or _stacks_a_table_twice(block) or _filters_groups(path)
    return (None, []) if is_unknown else (block, path)


def _filters_groups(path: list[FromItem]) -> bool:
    """Return whether an outer query picks groups by their key, so that the inner WHERE is not the whole filter."""
    conditions = filter(None, (step.owner.node.where for step in path))
    return any(field.origin for condition in conditions for field in fields_in(condition))


def _gives_table_rows(from_item: FromItem) -> bool:
    return bool(from_item.relation or (from_item.block and _passes_table_rows(from_item.block)))


def _passes_table_rows(block: Block) -> bool:
    if block.node.is_union_all:
        return all(map(_passes_table_rows, block.branches))
    return block.keeps_rows and any(map(_gives_table_rows, block.from_items))


def _blocks_below(block: Block) -> list[Block]:
    inner = [from_item.block for from_item in block.from_items if from_item.block] + block.branches
    return [block, *(deeper for each in inner for deeper in _blocks_below(each))]


def _is_joined(block: Block) -> bool:
    return any(sum(from_item.visible for from_item in each.from_items) > 1 for each in _blocks_below(block))


def _stacks_a_table_twice(block: Block) -> bool:
    """Return whether a union repeats a table. A count of its rows would pass for a count of the table's."""
    tables = [
        from_item.relation for each in _blocks_below(block) for from_item in each.from_items if from_item.relation
    ]
    return len(set(tables)) < len(tables) and not _is_joined(block)


def _is_random(block: Block) -> bool:
    """Return whether a side query would draw other rows than the query did."""
    return any(each.is_sampled or each.calls("random") for each in _blocks_below(block))
