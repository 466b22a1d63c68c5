"""Asks the embedded model for a query in two independent ways, and answers only if one of them can be trusted."""

import re
from collections.abc import Sequence
from itertools import cycle

from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.planning.calls.completion import UnusableReplyError, without_thinking
from tablehit.planning.calls.purpose import Messages
from tablehit.planning.candidate import Candidate
from tablehit.planning.local.focus import MOST_COLUMNS, Focus
from tablehit.planning.local.trust import flaw, trusted
from tablehit.planning.prompt.budget import tokens
from tablehit.planning.prompt.builder import PromptBuilder
from tablehit.planning.prompt.context import Context
from tablehit.planning.prompt.reply import Plan
from tablehit.planning.question import Question
from tablehit.settings import Settings

VIEWS = ("columns", "rows")
"""The folders of templates, one for each try. They differ in instructions, examples and how they show a table."""
_OPTIONS = {
    "temperature": 0,
    "max_tokens": 200,
    "stop": [";"],
    "logprobs": True,
    "chat_template_kwargs": {"enable_thinking": False},
}
_HINT_CHARS = 600
_EARLIER_CHARS = 200
_NOT_SQL = re.compile(r"^\s*--.*|```(?:sql)?", re.MULTILINE)
_NO_QUERY = "NONE"


class LocalPromptBuilder(PromptBuilder):
    """Builds one request for each of `VIEWS`. No try sees another: shown its mistake, a small model repeats it."""

    folder = "local/"

    def __init__(self, settings: Settings, question: Question, context: Context) -> None:
        super().__init__(settings, question, context)
        for most_columns in (MOST_COLUMNS, MOST_COLUMNS // 2, MOST_COLUMNS // 4):
            self._focus = Focus(context, most_columns)
            self._messages = [self._view(name) for name in VIEWS]
            if all(sum(tokens(m["content"]) for m in each) <= settings.tokens_allowed for each in self._messages):
                return
        message = f"The question and its tables do not fit in {settings.tokens_allowed:,} tokens (prompt_tokens)."
        raise TablehitError("limit_exceeded", message)

    def request(self, earlier: Sequence[Candidate] = ()) -> Json:
        """Return the request for the next try: the model's likeliest reply, with the probability of each token."""
        messages = self._messages[len(earlier)]
        return {"model": self.settings.model, "messages": messages, **_OPTIONS, **self.settings.extra_body}

    def parse(self, content: str) -> Plan:
        """Return the reply's query, in the tables' real names."""
        sql = _NOT_SQL.sub("", without_thinking(content)).strip().removesuffix(";")
        if not sql:
            raise UnusableReplyError("The model's reply is empty.")
        return Plan(sql="" if sql.startswith(_NO_QUERY) else self._focus.names.restore(sql))

    def choose(self, candidate: Candidate, earlier: Sequence[Candidate]) -> Candidate | None:
        """Return a try that can be trusted, or None to make the next one. After the last, decline."""
        tries, question = [*earlier, candidate], self.question.text
        if not (candidate.plan.sql or candidate.error or earlier or self._mentions_tables):
            return candidate
        if chosen := trusted(tries, question):
            return chosen
        if len(tries) < min(len(VIEWS), self.settings.calls_allowed):
            return None
        reason = next(filter(None, (flaw(each, question) for each in tries)), "its tries gave different results")
        raise TablehitError(
            "unanswerable",
            f"The embedded model has no answer that it can trust: {reason}. The files may lack what it takes. "
            "If they do not, name a stronger model with --model or TABLEHIT_MODEL.",
        )

    @property
    def _mentions_tables(self) -> bool:
        return any(column.view.relevance for column in self._focus.columns)

    def _view(self, name: str) -> Messages:
        """Render one try's messages. The examples never change, so the server reads them only once."""
        asked = self.render(
            f"{name}/question.j2",
            focus=self._focus,
            hints=self.question.glossary()[:_HINT_CHARS],
            earlier=[text[:_EARLIER_CHARS] for role, text in self.question.turns() if role == "user"][-1:],
            today=self.settings.today
            if any(c.view.type in ("date", "timestamp") for c in self._focus.columns)
            else None,
            question=self.question.text.strip(),
        )
        system, *examples = self.render(f"{name}/examples.j2").split("\n\n")
        turns = zip(cycle(["user", "assistant"]), [*examples, asked])
        return [{"role": role, "content": text} for role, text in [("system", system), *turns]]
