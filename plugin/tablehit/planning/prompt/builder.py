"""Builds the requests of one question, and parses their replies."""

from dataclasses import dataclass, field

from tablehit.common.protocol import Json
from tablehit.common.protocol.evidence import NearMiss
from tablehit.common.text import encodable
from tablehit.errors import TablehitError
from tablehit.planning.calls.purpose import Messages
from tablehit.planning.prompt.budget import fit, tokens
from tablehit.planning.prompt.context import Context
from tablehit.planning.prompt.reply import PLANNING, Plan, parse_plan
from tablehit.planning.question import Question
from tablehit.render.templates import render
from tablehit.settings import Settings

_TURN_CHARS = 600
_DESCRIPTION_CHARS = 800


@dataclass(frozen=True)
class Fault:
    """The evidence for a repair: an error, or filters on values that their columns lack."""

    error: TablehitError | None = None
    misses: list[NearMiss] = field(default_factory=list)


class PromptBuilder:
    """Builds the requests of one question for any model that follows instructions."""

    folder = ""
    """Where its templates are, under `prompts/`."""

    def __init__(self, settings: Settings, question: Question, context: Context) -> None:
        self.settings, self.question, self.context = settings, question, context

    def first_request(self) -> Json:
        """Return the body of the first chat completion request."""
        return PLANNING.request(self.settings, fit(self.context, self.settings.tokens_allowed, self.messages))

    def messages(self, context: Context) -> Messages:
        """Render the messages. The fixed part comes first and the question last, for providers' prompt caches."""
        return [
            {"role": "system", "content": self.render("system.j2")},
            {"role": "user", "content": self.render("question.j2", context=context, **self._template_values())},
        ]

    def parse(self, content: str) -> Plan:
        return parse_plan(content)

    def repair_request(self, request: Json, content: str, fault: Fault) -> Json:
        """Return the request that follows `request`, whose reply was `content`."""
        share = self.settings.share_values
        error = fault.error and (fault.error.message if share else fault.error.redacted)
        misses = [miss if share else {**miss, "near": []} for miss in fault.misses]
        turns = [
            {"role": "assistant", "content": encodable(content[-4000:]).strip() or "…"},
            {"role": "user", "content": self.render("repair.j2", error=error, misses=misses)},
        ]
        return request | {"messages": [*request["messages"], *turns]}

    def _template_values(self) -> Json:
        """Return the templates' values. History and descriptions get an eighth of the budget each."""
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


def _within(texts: list[tuple[str, str]], room: int) -> list[tuple[str, str]]:
    """Return the first labelled texts that fit in `room` tokens, and at least one."""
    kept: list[tuple[str, str]] = []
    for label, text in texts:
        room -= tokens(text)
        if room < 0 and kept:
            break
        kept.append((label, text))
    return kept
