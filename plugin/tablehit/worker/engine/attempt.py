"""One attempt at a query: its names bound, its checks and evidence added, its arithmetic made exact, and run."""

from typing import NamedTuple

from tablehit.common.protocol.evidence import EvidenceData
from tablehit.common.protocol.query import SqlResultData
from tablehit.worker.engine.binding.binder import bind
from tablehit.worker.engine.checks.check import BoundQuery
from tablehit.worker.engine.checks.run import Checker
from tablehit.worker.engine.column_names import ColumnNames
from tablehit.worker.engine.dates.clock import fix_clock
from tablehit.worker.engine.dates.time_zones import set_time_zone
from tablehit.worker.engine.evidence.collect import EvidenceCollector
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.evidence.ties import TIED
from tablehit.worker.engine.evidence.units.outputs import OutputUnits
from tablehit.worker.engine.exact.rewriter import Precision
from tablehit.worker.engine.exact.rewrites import AS_WRITTEN, make_exact
from tablehit.worker.engine.guard.guesses import refuse_guess, refuse_session_words
from tablehit.worker.engine.output.cell_text import column_type
from tablehit.worker.engine.output.paging import SMALL_TABLE, Page, Pager
from tablehit.worker.engine.output.stable_order import keep_sorted_input, settle_limits, settle_order
from tablehit.worker.engine.query import Query, QueryOutcome, add_notes
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import QueryNode


class AttemptOptions(NamedTuple):
    """What an attempt includes. Each part is given up if it makes a valid query invalid."""

    precision: Precision = Precision.USUAL
    evidence: bool = True
    exact: bool = True


class Attempt:
    """Prepares a query's tree, in place, and runs it."""

    def __init__(self, tree: QueryNode, query: Query, session: Session, options: AttemptOptions) -> None:
        self._query, self._session = query, session
        names = ColumnNames(tree, session)
        blocks = bind(tree, session.check(tree))
        root = blocks[-1]
        read = [from_item.relation for block in blocks for from_item in block.from_items]
        self._relations = list(dict.fromkeys(filter(None, read)))
        refuse_session_words(blocks)
        if query.needs_table:
            refuse_guess(root, self._relations)

        self._notes = fix_clock(blocks, query.as_of) + set_time_zone(blocks, self._relations, session)

        hidden = HiddenColumns(session, root)
        bound = BoundQuery(blocks, self._relations, session, hidden, can_extend=options.evidence)
        self._checker = Checker(bound)
        self._units = OutputUnits(root, bound.measures, bound.used)
        self._evidence = EvidenceCollector(blocks, bound.measures, hidden, session) if options.evidence else None
        large = any(relation.data.num_rows > SMALL_TABLE for relation in self._relations)
        self._pager = Pager(root, hidden, query, evidence=options.evidence, large=large)
        if query.labels:
            settle_limits(blocks, hidden)  # so that they keep the rows whose texts were labelled
        if options.evidence:
            keep_sorted_input(blocks, hidden)
            settle_order(root, hidden)

        self.exactness = make_exact(blocks, names, session, options.precision) if options.exact else AS_WRITTEN
        names.restore_all()

    def run(self) -> tuple[QueryOutcome, Page]:
        """Run the query and its side queries. Returns the outcome, and the page that it holds."""
        session, query = self._session, self._query
        page = self._pager.fetch(session, self.exactness.padded)
        evidence = _table_facts(self._relations) | (self._evidence.collect(page, session) if self._evidence else {})
        sources = {source["table"]: source for relation in self._relations for source in relation.sources}
        types = [column_type(name) for name in page.types]
        units = self._units.collect(page.columns, types)
        result: SqlResultData = {
            "sql": query.sql,
            "columns": page.columns,
            "types": types,
            "units": units.units,
            "scales": units.scales,
            "rows": page.rows,
            "result_rows": page.total,
            "returned_rows": len(page.rows),
            "offset": query.offset,
            "truncated": not page.is_whole,
            "notes": [],
            "note_details": [],
            "sources": list(sources.values()),
            "evidence": evidence,
        }
        notes = [*self.exactness.notes, *[TIED] * page.tied, *self._checker.notes(), *units.notes, *self._notes]
        return QueryOutcome(add_notes(result, notes)), page


def _table_facts(relations: list[Relation]) -> EvidenceData:
    return {
        "total_rows": {relation.name: relation.data.num_rows for relation in relations},
        "periods": {relation.name: relation.period_range for relation in relations if relation.period_range},
        "source_rows": {
            relation.name: {
                label: each.table.data.num_rows for label, each in zip(relation.labels, relation.members, strict=True)
            }
            for relation in relations
            if relation.labels
        },
    }
