"""Typed access to DuckDB's parse tree. No other package names the tree's keys or tags.

`expressions` and `queries` read and change nodes, `build` makes new ones, and `serialize` converts to and from
DuckDB's JSON. `tests/worker/engine/tree` holds a snapshot of every key and tag used here, so that a new DuckDB which
renames one fails a test.
"""

from tablehit.worker.engine.tree.expressions import Expression, SortKey
from tablehit.worker.engine.tree.identifiers import fold, quote
from tablehit.worker.engine.tree.nodes import Node, fingerprint
from tablehit.worker.engine.tree.queries import Cte, QueryNode, TableRef

__all__ = ["Cte", "Expression", "Node", "QueryNode", "SortKey", "TableRef", "fingerprint", "fold", "quote"]
