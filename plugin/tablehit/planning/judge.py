"""Decides whether a candidate is the answer, goes back to the model, or ends the question with no answer."""

import re
from collections.abc import Sequence

from tablehit.common.notes import Note
from tablehit.errors import TablehitError
from tablehit.planning.candidate import Candidate
from tablehit.results import SqlResult
from tablehit.settings import Settings

_TEXT_LITERAL = re.compile(r"""(?:"[^"]*")|'((?:[^']|'')*)'""")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[ T\d:]*")


def is_answer(candidate: Candidate, earlier: Sequence[Candidate], settings: Settings) -> bool:
    """Return True to accept the candidate and False to ask again, or raise the reason why there is no answer."""
    plan = candidate.plan
    may_call = len(earlier) + 1 < settings.calls_allowed
    may_repair = may_call and sum(each.is_faulty for each in earlier) < settings.repairs
    if candidate.error:
        if may_repair:
            return False
        raise candidate.error
    if plan.explores:
        if may_call:
            return False
        message = f"The model had written no query after {settings.calls_allowed} calls (planning_calls)."
        raise TablehitError("limit_exceeded", message)
    if plan.cannot_answer:
        raise TablehitError("unanswerable", plan.cannot_answer)
    if not plan.sql and any(each.plan.sql and each.is_faulty for each in earlier):
        raise TablehitError("unanswerable", "The model gave up after its first query did not work.")
    if proven := candidate.proven_faults:
        if may_repair and not any(each.findings and each.plan.queries == plan.queries for each in earlier):
            return False
        raise TablehitError("unanswerable", " ".join(map(str, proven)), " ".join(note.text for note in proven))
    seen = {_subject(note) for each in earlier for note in each.findings}
    if may_repair and any(_subject(note) not in seen for note in candidate.findings):
        return False
    return not (may_call and candidate.opened and any(map(_may_be_a_guess, candidate.results)))


def _subject(note: Note) -> object:
    """Return what a finding is about. A model that has seen it, and draws it again, stands by its query."""
    return note.code, note.table, note.columns


def _may_be_a_guess(result: SqlResult) -> bool:
    """Return whether a query, written from a table's one line, may have been different with the table in view.

    That is so if it names a text value, finds nothing, or reads something that has a note.
    """
    texts = [text for text in _TEXT_LITERAL.findall(result.sql) if text and not _DATE.fullmatch(text)]
    return bool(texts or result.notes) or all(cell in (None, "0") for row in result.rows for cell in row)
