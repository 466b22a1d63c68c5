"""What a call to the model is for, and the reply that it asks for."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from tablehit.common.protocol import Json
from tablehit.planning.calls.completion import UnusableReplyError, json_objects, without_thinking
from tablehit.settings import Settings

Messages = list[dict[str, str]]
Reply = TypeVar("Reply", bound=BaseModel)


@dataclass(frozen=True)
class Purpose(Generic[Reply]):
    """One kind of call: the name and the shape of its reply.

    >>> class Verdict(BaseModel):
    ...     agrees: bool
    >>> Purpose("verdict", Verdict).parse('Sure: {"agrees": true}')
    Verdict(agrees=True)
    """

    name: str
    """The name of the reply's schema, under which the calls are counted."""
    reply_type: type[Reply]

    @cached_property
    def _schema(self) -> Json:
        return self.reply_type.model_json_schema()

    def request(self, settings: Settings, messages: Messages, omit: Container[str] = ()) -> Json:
        """Return the body of a chat completion request that asks for this reply, less the fields in `omit`."""
        asked = {name: field for name, field in self._schema["properties"].items() if name not in omit}
        schema = _strict(self._schema | {"properties": asked}, self._schema.get("$defs", {}))
        reply_format = {"type": "json_schema", "json_schema": {"name": self.name, "strict": True, "schema": schema}}
        sampling = {} if settings.temperature is None else {"temperature": settings.temperature}
        body = {"model": settings.model, "messages": messages, **sampling, "response_format": reply_format}
        return body | settings.extra_body

    def parse(self, content: str) -> Reply:
        """Return the last JSON object in `content` that has the reply's shape, or raise `UnusableReplyError`."""
        with suppress(ValidationError):
            return self.reply_type.model_validate_json(content)
        for found in reversed(list(json_objects(without_thinking(content)))):
            with suppress(ValidationError):
                return self.reply_type.model_validate(found)
        raise UnusableReplyError("The model's reply is not a JSON object of the form that was asked for.")


def _strict(schema: Json, definitions: Json) -> Json:
    """Reduce a schema to what every server that takes one accepts: no references, and every property required."""
    if "$ref" in schema:
        return _strict(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    strict: Json = {key: schema[key] for key in ("type", "enum") if key in schema}
    if "items" in schema:
        strict["items"] = _strict(schema["items"], definitions)
    if "anyOf" in schema:
        strict["anyOf"] = [_strict(option, definitions) for option in schema["anyOf"]]
    if "properties" in schema:
        properties = {name: _strict(each, definitions) for name, each in schema["properties"].items()}
        strict |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    return strict
