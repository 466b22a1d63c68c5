"""Runs one read-only query over a catalog: guard, exact rewrites, evidence and export."""

from tablehit.worker.engine.engine import Engine
from tablehit.worker.engine.query import Query, QueryOutcome

__all__ = ["Engine", "Query", "QueryOutcome"]
