"""One try at a query: its tree analysed, given evidence, rewritten for exactness, run and reported."""

from typing import Any, NamedTuple

from tablehit.worker.engine.binding.binder import bind
from tablehit.worker.engine.binding.lineage import is_literal, used_columns
from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.checks import notes
from tablehit.worker.engine.checks.sums import find_sums
from tablehit.worker.engine.checks.text_filters import grouped_columns, text_filters
from tablehit.worker.engine.evidence.collect import Evidence
from tablehit.worker.engine.evidence.hidden_columns import Hidden
from tablehit.worker.engine.exact import decimals, floats, scales
from tablehit.worker.engine.exact.clock import fix_clock, keyword
from tablehit.worker.engine.exact.column_names import Headings
from tablehit.worker.engine.exact.rewriter import Rewrite, Rewriter, Room
from tablehit.worker.engine.guard.duckdb_tree import refuse
from tablehit.worker.engine.output.cell_text import column_type
from tablehit.worker.engine.output.paging import SMALL_TABLE, Page, Pager
from tablehit.worker.engine.output.stable_order import settle_order
from tablehit.worker.engine.query import Outcome, Query
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree.nodes import Node

REWRITES: tuple[Rewrite, ...] = (
    decimals.lossless_casts,
    decimals.keep_integers,
    decimals.unquote_numbers,
    decimals.scale_average,
    decimals.make_room,
    decimals.exact_average,
    decimals.exact_median,
    scales.align_alternatives,
    scales.align_membership,
    floats.steady_sums,
    floats.divide_whole,
    floats.round_floats,
    floats.cast_floats,
    floats.write_plainly,
    floats.compare_floats,
    floats.round_before_formatting,
)

_SESSION_WORDS = ("user", "current_user", "session_user", "current_role", "current_schema", "current_catalog")


class Effort(NamedTuple):
    """What a try includes. Each part is given up if it makes a valid query invalid."""

    room: Room = Room.USUAL
    evidence: bool = True
    exact: bool = True


class Plan:
    def __init__(self, tree: Node, tables: dict[str, Relation], query: Query, session: Session, effort: Effort) -> None:
        self._query, self._session = query, session
        self.tree = tree
        headings = Headings(tree, session)
        blocks = bind(tree, tables)
        root = blocks[-1]
        read = [source.relation for block in blocks for source in block.sources]
        self._relations = list(dict.fromkeys(filter(None, read)))
        _refuse_session_words(blocks)
        if query.needs_table:
            _refuse_guess(root, self._relations)

        used, sums = used_columns(blocks), find_sums(blocks)
        self._filters, self._grouped = text_filters(blocks), grouped_columns(blocks)
        self._notes = [*notes.midnight_notes(blocks), *notes.estimate_notes(blocks)]
        self._notes += [*notes.aside_notes(self._relations, used), *notes.reading_notes(self._relations, used)]
        self._notes += [*notes.unit_notes(used), *[notes.UNCHECKED] * bool(sums and not effort.evidence)]
        if fix_clock(blocks, query.as_of):
            self._notes.append(f"Today is taken to be {query.as_of}.")

        hidden = Hidden(session, root)
        self._evidence = Evidence(blocks, sums, hidden) if effort.evidence else None
        large = any(relation.data.num_rows > SMALL_TABLE for relation in self._relations)
        self._pager = Pager(root, hidden, query, evidence=effort.evidence, large=large)
        if effort.evidence:
            settle_order(root, hidden)
        self.padded = self._rewrite(blocks, headings, effort)

    def _rewrite(self, blocks: list[Block], headings: Headings, effort: Effort) -> set[int]:
        """Gives the positions of the result's columns whose scale is the engine's choice."""
        hides_overflow = any(node["type"] == "OPERATOR_TRY" for block in blocks for node in block.nodes)
        room = max(effort.room, Room.WIDE) if hides_overflow else effort.room
        rewriter = Rewriter(self._session, self.tree, room, REWRITES if effort.exact else ())
        for block in blocks:
            rewriter.rewrite(block)
            if effort.exact:
                scales.align_columns(block, rewriter)
            headings.restore(block)  # at once, since a block further out may use these names
        for block in blocks[:-1]:
            headings.restore(block)  # aligning scales reaches back into earlier blocks
        self._notes[:0] = [notes.FLOATED] * rewriter.floated + [notes.AS_WRITTEN] * (not effort.exact)
        types = map(rewriter.of_field, blocks[-1].fields if blocks[-1].complete else ())
        return {position for position, kind in enumerate(types) if kind and kind.padded}

    def run(self) -> tuple[Outcome, Page]:
        session, query = self._session, self._query
        page = self._pager.fetch(session, self.padded)
        figures = self._evidence.figures(page, session) if self._evidence else {}
        warnings = self._evidence.warnings(session) if self._evidence else []
        warnings += [notes.TIED] * page.tied
        warnings += [note for relation in self._relations for note in notes.overlap_notes(relation, session)]
        entries = dict.fromkeys(entry for relation in self._relations for entry in relation.entries)
        result = {
            "sql": query.sql,
            "columns": page.columns,
            "types": [column_type(name) for name in page.types],
            "rows": page.rows,
            "result_rows": page.total,
            "returned_rows": len(page.rows),
            "offset": query.offset,
            "truncated": not page.is_whole,
            "notes": list(dict.fromkeys(warnings + self._notes)),
            "sources": [
                {"file": entry.file, "sheet": entry.table.sheet, "sha256": entry.sha256, "table": entry.name}
                for entry in entries
            ],
            "evidence": {**_sizes(self._relations), **figures},
        }
        return Outcome(result, self._filters, self._grouped), page


def _sizes(relations: list[Relation]) -> dict[str, Any]:
    return {
        "total_rows": {relation.name: relation.data.num_rows for relation in relations},
        "source_rows": {
            relation.name: {
                label: entry.table.data.num_rows for label, entry in zip(relation.labels, relation.entries, strict=True)
            }
            for relation in relations
            if relation.labels
        },
    }


def _refuse_guess(root: Block, relations: list[Relation]) -> None:
    chosen = root.has("where_clause", "having", "qualify", "ORDER")
    if not relations or (root.complete and all(is_literal(field, chosen=chosen) for field in root.fields)):
        refuse("The result is written in the SQL itself. Compute it from the columns of a table.")


def _refuse_session_words(blocks: list[Block]) -> None:
    """Where no column has such a name, DuckDB would put a word of its own in every row."""
    for block in blocks:
        for node in block.nodes if all(source.complete for source in block.sources) else ():
            if (word := keyword(node)) in _SESSION_WORDS:
                refuse(f'There is no column "{word}".')
