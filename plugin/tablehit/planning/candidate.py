"""One reply of the model, on its way through the ask loop."""

from dataclasses import dataclass, field

from tablehit.common.protocol.evidence import NearMiss
from tablehit.errors import TablehitError
from tablehit.planning.prompt.reply import Plan
from tablehit.results import SqlResult


@dataclass(frozen=True)
class Candidate:
    """A possible answer: what the model said, the plan in it, and what running that plan gave."""

    content: str = ""
    plan: Plan = field(default_factory=lambda: Plan(sql=""))
    result: SqlResult | None = None
    """None until the plan has run, and for a plan with no query."""
    misses: list[NearMiss] = field(default_factory=list)
    """The query's text filters on a value that their column lacks, while it holds a near one."""
    error: TablehitError | None = None
    """Why the reply or its query is of no use, where the model may do better."""
