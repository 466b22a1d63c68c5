"""What the examples in the checks' and the evidence's docstrings use. Tables are given as `name={column: values}`."""

from tablehit.results import SqlResult
from tablehit.worker.engine import Query
from worker.engine import made
from worker.engine.made import table as make_table

__all__ = ["evidence_of", "make_table", "print_notes"]


def _run(sql, tables):
    return SqlResult(**made.engine().run(made.catalog(**tables), Query(sql=sql)).result)


def evidence_of(sql, **tables):
    return _run(sql, tables).evidence


def print_notes(sql, **tables):
    for note in _run(sql, tables).notes:
        print(note)
