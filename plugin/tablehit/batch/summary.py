"""What a run reports when it ends."""

from collections import Counter
from pathlib import Path

from tablehit.batch.state.answers import Answer
from tablehit.results import Result, Usage


class ImportCounts(Result):
    """How many lines of the response files were replies, errors, or neither."""

    replies: int = 0
    unmatched: int = 0
    """Replies to requests that this run does not make."""
    errors: int = 0
    first_error: str | None = None
    unreadable: int = 0


class Summary(Result):
    """The outcome of a run. The counts and `usage` cover every question in the list, whichever run answered it."""

    questions: int = 0
    answered: int = 0
    not_needed: int = 0
    failed: dict[str, int] = {}
    """By error code."""
    first_failures: dict[str, str] = {}
    """For each of those codes, one question's id and message."""
    pending: int = 0
    requests: int = 0
    """The requests that the pending questions wait for. One question may wait for several."""
    usage: Usage = Usage()
    kept: int = 0
    """Questions that an earlier run had dealt with."""
    left_over: int = 0
    """Answers kept for questions that are no longer in the list."""
    new_calls: int = 0
    seconds: float = 0.0
    """The time that this run took. That of `usage` is the sum over the questions."""
    imported: ImportCounts | None = None
    exported: list[Path] = []
    exported_model: str | None = None

    def count(self, answer: Answer | None) -> None:
        """Add one question to the counts. None stands for a pending one."""
        self.questions += 1
        if answer is None:
            self.pending += 1
            return
        if answer.error:
            self.failed[answer.error.code] = self.failed.get(answer.error.code, 0) + 1
            self.first_failures.setdefault(answer.error.code, f"{answer.id}: {answer.error.message}")
        self.answered += answer.status == "answered"
        self.not_needed += answer.status == "not_needed"
        for name, spent in answer.usage:
            total = getattr(self.usage, name)
            added = dict(Counter(total) + Counter(spent)) if isinstance(spent, dict) else round(total + spent, 4)
            setattr(self.usage, name, added)
