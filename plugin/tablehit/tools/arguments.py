"""Argument types that take the natural ways of saying the same thing. The schema shows only the first."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BeforeValidator
from pydantic_core import PydanticCustomError

T = TypeVar("T")


def argument_error(message: str) -> PydanticCustomError:
    """Return an error for a validator to raise, which shows without pydantic's "Value error" before it."""
    return PydanticCustomError("argument", "{message}", {"message": message})


def with_synonyms(words: Mapping[str, str]) -> BeforeValidator:
    """Return a validator that maps each word's space-separated synonyms to it, whatever their case and underscores."""

    def key(word: str) -> str:
        return re.sub(r"[\s_-]", "", word).lower()

    meanings = {key(other): word for word, others in words.items() for other in (word, *others.split())}
    return BeforeValidator(lambda word: meanings.get(key(word), word) if isinstance(word, str) else word)


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


def _as_text(value: object) -> object:
    if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
        raise argument_error("it holds half of a surrogate pair, which is not text")
    return f"{Decimal(repr(value)):f}" if type(value) in (int, float) else value


def _check_delimiter(text: str) -> str:
    if text != "tab" and (len(text) != 1 or text in '"\r\n'):
        raise argument_error('it must be "tab", or one character that is not a quote or a line break')
    return "\t" if text == "tab" else text


OneOrMany = Annotated[list[T], BeforeValidator(_as_list)]
"""A list, or its one item bare."""
CellText = Annotated[str, BeforeValidator(_as_text)]
"""Text, or a JSON number that stands for its digits."""
Delimiter = Annotated[str, AfterValidator(_check_delimiter)]
