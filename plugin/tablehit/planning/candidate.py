"""One reply of the model, on its way through the ask loop."""

from dataclasses import dataclass, field

from tablehit.common.notes import Note
from tablehit.errors import TablehitError
from tablehit.planning.looks import Look
from tablehit.planning.prompt.reply import Plan
from tablehit.results import SqlResult


@dataclass(frozen=True)
class Candidate:
    """A possible answer: what the model said, the plan in it, and what carrying out that plan gave."""

    content: str = ""
    plan: Plan = field(default_factory=lambda: Plan(sql=""))
    likelihood: float = 1.0
    """The probability that the model gave the reply, where its server says."""
    results: list[SqlResult] = field(default_factory=list)
    """One for each of the plan's queries, once they have run."""
    error: TablehitError | None = None
    """Why the reply or its query is of no use, where the model may do better."""
    looks: list[Look] = field(default_factory=list)
    opened: list[str] = field(default_factory=list)
    """The tables that the model had not seen in full, and will see from now on."""
    not_found: list[str] = field(default_factory=list)
    """The names and search words that led to no further table."""
    is_confirmed: bool = False
    """Its query is a confirmed question's, and no model wrote it."""
    was_misread: bool = False
    """A review has changed the tables that the plan was written for, so it is void."""

    @property
    def tables_read(self) -> list[str]:
        """The names of the tables behind its results, with a series as one."""
        return list(dict.fromkeys(s.combined or s.table for result in self.results for s in result.sources))

    @property
    def findings(self) -> list[Note]:
        """What the checks suspect, or have proven, to be wrong with its queries."""
        notes = (note for result in self.results for note in result.note_details)
        return [note for note in notes if note.severity in ("suspicion", "proven")]

    @property
    def proven_faults(self) -> list[Note]:
        return [note for note in self.findings if note.severity == "proven"]

    @property
    def is_faulty(self) -> bool:
        """Whether asking again about it is a repair."""
        return bool(self.error or self.findings)
