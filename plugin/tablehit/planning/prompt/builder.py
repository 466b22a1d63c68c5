"""Builds the requests of one question, and parses their replies."""

from collections.abc import Sequence
from dataclasses import replace

from tablehit.common.protocol import Json
from tablehit.common.text import encodable
from tablehit.planning.calls.completion import without_thinking
from tablehit.planning.calls.purpose import Messages
from tablehit.planning.candidate import Candidate
from tablehit.planning.judge import is_answer
from tablehit.planning.looks import MOST_LOOKS
from tablehit.planning.prompt.budget import cut_to, first_within, fit, tokens
from tablehit.planning.prompt.context import Context
from tablehit.planning.prompt.features import Features, Offer
from tablehit.planning.prompt.reply import PLANNING, Plan, parse_plan
from tablehit.planning.question import Passage, Question
from tablehit.render.templates import render
from tablehit.settings import Settings

_TURN_CHARS = 600
_DESCRIPTION_CHARS = 800


class PromptBuilder:
    """Builds the requests for one question and one view of its tables, for any model that follows instructions."""

    folder = ""
    """Where its templates are, under `prompts/`."""

    def __init__(self, settings: Settings, question: Question, context: Context) -> None:
        self.settings, self.question, self.context = settings, question, context
        self._passages = passages_to_send(question, settings)
        self.shown = context
        """The part of `context` for which the latest request had room."""

    def request(self, earlier: Sequence[Candidate] = ()) -> Json:
        """Return the body of the request that follows the `earlier` candidates, within `prompt_tokens`."""
        follow_ups = self._follow_ups(earlier)
        room = self.settings.tokens_allowed - sum(tokens(message["content"]) for message in follow_ups)
        self.shown, messages = fit(self.context, room, self.messages)
        omitted = [name for name, offered in vars(self._offer(self.shown)).items() if not offered]
        return PLANNING.request(self.settings, [*messages, *follow_ups], omitted)

    def messages(self, context: Context) -> Messages:
        """Render the first two messages. The question comes last, for the sake of providers' prompt caches."""
        system = self.render("system.j2", has=Features.of(context), offer=self._offer(context), most_looks=MOST_LOOKS)
        return [
            {"role": "system", "content": system},
            {"role": "user", "content": self.render("question.j2", context=context, **self._template_values())},
        ]

    def parse(self, content: str) -> Plan:
        return parse_plan(content)

    def choose(self, candidate: Candidate, earlier: Sequence[Candidate]) -> Candidate | None:
        """Return the candidate that is the answer, or None to ask again. Raises the reason if there will be none."""
        return candidate if is_answer(candidate, earlier, self.settings) else None

    def render(self, name: str, **values: object) -> str:
        return render(self.settings.prompts_dir, self.folder + name, **values)

    def _offer(self, context: Context) -> Offer:
        may_explore = self.settings.calls_allowed > 1
        sees_all = all(table.whole or table.grid for table in context.tables)
        return Offer(
            look=may_explore and self.settings.share_values and not sees_all,
            open=may_explore and bool(context.others or context.has_unlisted or context.tables_left_out),
            search=may_explore and context.has_unlisted,
            quotes=bool(self._passages),
            definitions=self.question.has_definitions,
        )

    def _template_values(self) -> Json:
        """Return the values of `question.j2`. The host's texts each get a share of the budget."""
        question, allowed = self.question, self.settings.tokens_allowed
        turns = [(role, text[:_TURN_CHARS]) for role, text in reversed(question.turns())]
        described = [(name, text[:_DESCRIPTION_CHARS]) for name, text in question.descriptions]
        share = self.settings.share_values  # descriptions quote cells
        return {
            "question": question.text.strip(),
            "history": first_within(turns, allowed // 8)[::-1],
            "user": question.about_user(),
            "hints": question.glossary(),
            "descriptions": first_within(described, allowed // 8) if share else [],
            "passages": self._passages,
            "retrieved": self.context.coverage == "search",
            "missing": self.context.missing,
            "share_values": share,
            "today": self.settings.today,
        }

    def _follow_ups(self, earlier: Sequence[Candidate]) -> Messages:
        """Return each earlier reply and what came of it: the latest ones, within half of the budget."""
        messages: Messages = []
        room = self.settings.tokens_allowed // 2
        for candidate in (each for each in reversed(earlier) if not each.was_misread):
            is_last = not messages and len(earlier) + 1 >= self.settings.calls_allowed
            said = cut_to(encodable(without_thinking(candidate.content)).strip(), self.settings.tokens_allowed // 6)
            told = self._follow_up(candidate, is_last)
            room -= tokens(said) + tokens(told)
            if room < 0 and messages:
                break
            messages[:0] = [{"role": "assistant", "content": said or "…"}, {"role": "user", "content": told}]
        return messages

    def _follow_up(self, candidate: Candidate, is_last: bool) -> str:
        share, error = self.settings.share_values, candidate.error
        return self.render(
            "follow_up.j2",
            error=error and (error.message if share else error.redacted),
            findings=[note if share else replace(note, examples=()) for note in candidate.findings],
            looks=candidate.looks,
            opened=candidate.opened,
            not_found=candidate.not_found,
            ran=bool(candidate.results),
            is_last=is_last,
        )


def passages_to_send(question: Question, settings: Settings) -> list[Passage]:
    """Return the best passages, within a fifth of the budget. Without `share_values` there are none."""
    labelled = [(passage.source, passage.text) for passage in question.distinct_passages() if settings.share_values]
    return [Passage(text, source) for source, text in first_within(labelled, settings.tokens_allowed // 5)]
