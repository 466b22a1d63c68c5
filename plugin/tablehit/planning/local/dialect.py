"""How the embedded model is spoken to: worked examples, few tables, and a grammar that it cannot leave."""

import re
from itertools import cycle

from tablehit.planning.budget import Messages, tokens
from tablehit.planning.context import Context
from tablehit.planning.dialect import Dialect, Fault
from tablehit.planning.local.focus import Focus
from tablehit.planning.local.schema import Schema
from tablehit.planning.question import Question
from tablehit.planning.reply import Plan
from tablehit.pool.messages import Json
from tablehit.settings import Settings

_REPLY_TOKENS = 160
_TOKENS_A_COLUMN = 36
_RELATIVE_TIME = re.compile(r"\b(today|yesterday|ago|(last|this|past|next) (\d+ )?(day|week|month|quarter|year))|[今昨去]|[本上]个?[周月]", re.I)


class LocalDialect(Dialect):
    folder = "local/"

    def __init__(self, settings: Settings, question: Question, context: Context) -> None:
        super().__init__(settings, question, context)
        earlier = [text[:200] for role, text in question.turns() if role == "user"][-1:]
        asked = " ".join([*earlier, question.text[:2000], question.glossary()[:600]])
        self._focus = Focus(Schema(context), asked, settings.tokens_allowed // _TOKENS_A_COLUMN)

    def first_request(self) -> Json:
        return {
            "model": self.settings.model,
            "messages": self.messages(self.context),
            "temperature": 0,
            "max_tokens": _REPLY_TOKENS,
            "grammar": self.render("grammar.j2", focus=self._focus),
        } | self.settings.extra_body

    def messages(self, context: Context) -> Messages:
        focus = self._focus
        examples = self.render("one_table.j2" if len(focus.tables) == 1 else "several_tables.j2").split("\n\n")
        dated = bool(_RELATIVE_TIME.search(focus.question))
        turns = [*examples, self.render("question.j2", focus=focus, dated=dated, **self.about_question())]
        return [
            {"role": "system", "content": self.render("system.j2")},
            *({"role": role, "content": text} for role, text in zip(cycle(["user", "assistant"]), turns)),
        ]

    def parse(self, content: str) -> Plan:
        return Plan(sql=content)
