"""How a model is spoken to: the request, the reading of its reply, and the request for a repair."""

from dataclasses import dataclass, field
from functools import cache

from tablehit.common.protocol import Json
from tablehit.common.text import encodable
from tablehit.errors import TablehitError
from tablehit.planning.prompt.budget import Messages, fit, tokens
from tablehit.planning.prompt.context import Context
from tablehit.planning.prompt.reply import Plan, parse_plan, strict_schema
from tablehit.planning.question import Question
from tablehit.render.templates import render
from tablehit.settings import Settings

_TURN_CHARS = 600
_DESCRIPTION_CHARS = 800


@dataclass(frozen=True)
class Fault:
    """The evidence for a repair: an error, or filters on values that their columns lack."""

    error: TablehitError | None = None
    misses: list[Json] = field(default_factory=list)


class PromptBuilder:
    """One for each question. This one suits any model that follows instructions."""

    folder = ""
    """Where its templates are, under `prompts/`."""

    def __init__(self, settings: Settings, question: Question, context: Context) -> None:
        self.settings, self.question, self.context = settings, question, context

    def first_request(self) -> Json:
        """The body of a chat completion request."""
        settings = self.settings
        sampling = {} if settings.temperature is None else {"temperature": settings.temperature}
        messages = fit(self.context, settings.tokens_allowed, self.messages)
        return {"model": settings.model, "messages": messages, **sampling, **self.reply_form(), **settings.extra_body}

    def messages(self, context: Context) -> Messages:
        """What never changes comes first and the question last, for the sake of providers' prompt caches."""
        return [
            {"role": "system", "content": self.render("system.j2")},
            {"role": "user", "content": self.render("question.j2", context=context, **self.about_question())},
        ]

    def reply_form(self) -> Json:
        return {"response_format": _response_format()}

    def parse(self, content: str) -> Plan:
        return parse_plan(content)

    def repair_request(self, request: Json, content: str, fault: Fault) -> Json:
        """The request that follows `request`, whose reply was `content`."""
        share = self.settings.share_values
        error = fault.error and (fault.error.message if share else fault.error.redacted)
        misses = [miss if share else miss | {"near": []} for miss in fault.misses]
        turns = [
            {"role": "assistant", "content": encodable(content[-4000:]).strip() or "…"},
            {"role": "user", "content": self.render("repair.j2", error=error, misses=misses)},
        ]
        return request | {"messages": [*request["messages"], *turns]}

    def about_question(self) -> Json:
        """History and descriptions each get an eighth of the budget: the latest turns, the best-ranked files."""
        question, room = self.question, self.settings.tokens_allowed // 8
        turns = [(role, text[:_TURN_CHARS]) for role, text in reversed(question.turns())]
        described = [(name, text[:_DESCRIPTION_CHARS]) for name, text in question.descriptions]
        return {
            "question": question.text.strip(),
            "history": _within(turns, room)[::-1],
            "hints": question.glossary(),
            "descriptions": _within(described, room) if self.settings.share_values else [],  # they quote cells
            "retrieved": question.retrieved,
            "missing": question.missing,
            "share_values": self.settings.share_values,
            "today": self.settings.today,
        }

    def render(self, name: str, **values: object) -> str:
        return render(self.settings.prompts_dir, self.folder + name, **values)


@cache
def _response_format() -> Json:
    return {"type": "json_schema", "json_schema": {"name": "sql_plan", "strict": True, "schema": strict_schema()}}


def _within(texts: list[tuple[str, str]], room: int) -> list[tuple[str, str]]:
    kept: list[tuple[str, str]] = []
    for label, text in texts:
        room -= tokens(text)
        if room < 0 and kept:
            break
        kept.append((label, text))
    return kept
