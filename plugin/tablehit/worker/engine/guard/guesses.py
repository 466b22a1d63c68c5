"""Refuses queries whose result would look as if it came from the tables, and does not."""

from tablehit.worker.engine.binding.lineage import is_literal
from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.dates.clock import keyword
from tablehit.worker.engine.guard.duckdb_tree import refuse
from tablehit.worker.engine.relations import Relation

_SESSION_WORDS = ("user", "current_user", "session_user", "current_role", "current_schema", "current_catalog")


def refuse_guess(root: Block, relations: list[Relation]) -> None:
    """Refuse a query that reads no table, or whose every column is a constant."""
    chosen = root.has("where", "having", "qualify", "order")
    if not relations or (root.complete and all(is_literal(field, chosen=chosen) for field in root.fields)):
        refuse("The result is written in the SQL itself. Compute it from the columns of a table.")


def refuse_session_words(blocks: list[Block]) -> None:
    """Refuse a name such as `user` that is no column, for which DuckDB would put a word of its own in every row."""
    for block in blocks:
        for node in block.nodes if all(from_item.complete for from_item in block.from_items) else ():
            if (word := keyword(node)) in _SESSION_WORDS:
                refuse(f'There is no column "{word}".')
