"""The words that a table's or column's name is made of."""

import re

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")


def parted(name: str) -> str:
    """With a space wherever camel case starts a word."""
    return _CAMEL.sub(" ", name)


def words(name: str) -> list[str]:
    """In lower case, so that `UnitPrice`, `unit_price` and `Unit price ($)` agree."""
    return _WORD.findall(parted(name).lower())
