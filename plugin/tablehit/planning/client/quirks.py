"""Adapts requests to servers that accept only part of the OpenAI API."""

import re
from dataclasses import dataclass, replace
from typing import Self

from tablehit.common.protocol import Json

_ABOUT_FORMAT = re.compile(r"response_format|json|schema|structured|grammar", re.IGNORECASE)
_ABOUT_SYSTEM = re.compile(r"system.{0,30}(role|message|instruction)|role.{0,60}system|developer instr", re.IGNORECASE)


@dataclass(frozen=True)
class Quirks:
    """The parts of a request that one server and model reject."""

    format_steps: int = 0
    """How far down from `json_schema`: 1 is `json_object`, 2 is plain text."""
    no_temperature: bool = False
    no_system: bool = False

    def adapt(self, body: Json) -> Json:
        """Return the request without what the server does not accept."""
        body = dict(body)
        if self.no_temperature:
            body.pop("temperature", None)
        if self.format_steps and body.pop("response_format", None) and self.format_steps == 1:
            body["response_format"] = {"type": "json_object"}
        if self.no_system and body["messages"][0]["role"] == "system":
            system, first, *rest = body["messages"]
            body["messages"] = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
        return body

    def after_rejection(self, complaint: str, sent: Json) -> Self | None:
        """Return the quirks to try next, or None if nothing is left to give up.

        What the server complained of goes first; if it did not say, one optional thing after another.
        """
        if "temperature" in sent and "temperature" in complaint.lower():
            return replace(self, no_temperature=True)
        if not self.no_system and _ABOUT_SYSTEM.search(complaint) and not _ABOUT_FORMAT.search(complaint):
            return replace(self, no_system=True)
        if "response_format" in sent:
            return replace(self, format_steps=self.format_steps + 1)
        return replace(self, no_temperature=True) if "temperature" in sent else None
