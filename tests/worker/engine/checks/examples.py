"""What the examples in the checks' and the evidence's docstrings use. Tables are given as `name={column: values}`."""

from tablehit.results import SqlResult
from tablehit.worker.engine import Query
from worker.engine import made
from worker.engine.made import table as make_table

__all__ = ["evidence_of", "make_table", "print_notes", "result_of"]


def result_of(sql, **tables):
    return SqlResult(**made.engine().run(made.catalog(**tables), Query(sql=sql)).result)


def evidence_of(sql, **tables):
    return result_of(sql, **tables).evidence


def print_notes(sql, **tables):
    """Print each note, after its severity unless it is only a caveat."""
    for note in result_of(sql, **tables).note_details:
        print(note if note.severity == "caveat" else f"{note.severity}: {note}")


def findings(result):
    """Each note's code and severity, but for those that only give a unit."""
    return [f"{note.code} {note.severity}" for note in result.note_details if note.code != "unit"]
