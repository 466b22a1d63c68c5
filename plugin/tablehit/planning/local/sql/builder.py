"""How the embedded model is spoken to: worked examples, few tables, and a grammar that it cannot leave."""

from collections.abc import Sequence
from itertools import cycle

from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.planning.calls.purpose import Messages
from tablehit.planning.candidate import Candidate
from tablehit.planning.local.rules.cues import follows_up, relevant_lines
from tablehit.planning.local.rules.grounds import Grounds
from tablehit.planning.local.sql.focus import Focus
from tablehit.planning.local.sql.schema import Schema
from tablehit.planning.local.sql.translate import translate
from tablehit.planning.prompt.budget import tokens
from tablehit.planning.prompt.builder import PromptBuilder
from tablehit.planning.prompt.context import Context
from tablehit.planning.prompt.reply import Plan
from tablehit.planning.question import Question
from tablehit.settings import Settings

_REPLY_TOKENS = 200
_TOKENS_A_COLUMN = 36
"""Its share of the whole budget, most of which goes to the examples."""
_LONGEST_QUESTION = 1000
_RETRY_TEMPERATURE = 0.7


class LocalPromptBuilder(PromptBuilder):
    folder = "local/"

    def __init__(self, settings: Settings, question: Question, context: Context) -> None:
        super().__init__(settings, question, context)
        if len(question.text) > _LONGEST_QUESTION:
            message = f"The embedded model takes questions of up to {_LONGEST_QUESTION:,} characters."
            raise TablehitError("limit_exceeded", message)
        asked = " ".join(question.text.split())
        earlier = [text[:200] for role, text in question.turns() if role == "user"][-1:]
        self._earlier = earlier[0] if earlier and follows_up(asked) else ""
        self._hints = relevant_lines(question.glossary(), asked)
        wording = " ".join(filter(None, [asked, self._earlier, *self._hints]))
        self._focus = Focus(Schema(context, wording), wording, max(1, settings.tokens_allowed // _TOKENS_A_COLUMN))
        self._focus.define(" ".join(self._hints))
        self._grounds = Grounds(self._focus, settings.today)

    def request(self, earlier: Sequence[Candidate] = ()) -> Json:
        """Return a request with no earlier replies in it: shown an error, a small model repeats itself.

        So it is asked afresh: with the near values of a filter that missed, or by chance after an error.
        """
        if earlier and earlier[-1].error:
            return self._greedy_request() | {"temperature": _RETRY_TEMPERATURE, "seed": len(earlier)}
        for note in earlier[-1].findings if earlier and self.settings.share_values else []:
            if note.code == "no_such_value" and note.table:
                self._focus.suggest(note.table, note.columns[0], list(note.examples))
                self._grounds = Grounds(self._focus, self.settings.today)
        return self._greedy_request()

    def _greedy_request(self) -> Json:
        """The likeliest reply, not a sampled one: a small model's second choice is seldom as good."""
        messages = self.messages(self.context)
        if sum(tokens(message["content"]) for message in messages) > self.settings.tokens_allowed:
            message = (
                f"The question and its tables do not fit in {self.settings.tokens_allowed:,} tokens (prompt_tokens)."
            )
            raise TablehitError("limit_exceeded", message)
        grammar = self.render("grammar.j2", focus=self._focus, grounds=self._grounds)
        options = {"temperature": 0, "max_tokens": _REPLY_TOKENS, "grammar": grammar}
        return {"model": self.settings.model, "messages": messages, **options, **self.settings.extra_body}

    def messages(self, context: Context) -> Messages:
        """The examples never change, so the server reads them once."""
        examples = self.render("one_table.j2" if len(self._focus.tables) == 1 else "several_tables.j2")
        asked = self.render(
            "question.j2",
            focus=self._focus,
            grounds=self._grounds,
            hints=self._hints,
            earlier=self._earlier,
            question=self.question.text.strip(),
        )
        turns = zip(cycle(["user", "assistant"]), [*examples.split("\n\n"), asked])
        return [{"role": role, "content": text} for role, text in [("system", self.render("system.j2")), *turns]]

    def parse(self, content: str) -> Plan:
        return translate(content, self._grounds)
