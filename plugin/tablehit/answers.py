"""What `ask` returns."""

from typing import Literal

from tablehit.errors import ErrorCode
from tablehit.results import Result, SqlResult


class Failure(Result):
    code: ErrorCode
    message: str


class Usage(Result):
    model_calls: int = 0
    """Calls that the model answered."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0


class AskResult(Result):
    status: Literal["answered", "not_needed", "failed"]
    question: str
    result: SqlResult | None = None
    error: Failure | None = None
    assumptions: list[str] = []
    """What the model says that it assumed."""
    unread: dict[str, Failure] = {}
    """The files that could not be read, by name."""
    model: str | None = None
    usage: Usage

    def _repr_html_(self) -> str | None:
        from tablehit.render.notebook import as_html

        return as_html(self.result, self.assumptions) if self.result else None
