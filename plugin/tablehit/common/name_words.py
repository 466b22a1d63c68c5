"""The words that a table's or column's name is made of."""

import re

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")


def split_camel_case(name: str) -> str:
    """Put a space wherever camel case starts a word."""
    return _CAMEL.sub(" ", name)


def words(name: str) -> list[str]:
    """Return a name's words in lower case.

    >>> words("UnitPrice") == words("unit_price") == words("Unit price ($)") == ["unit", "price"]
    True
    """
    return _WORD.findall(split_camel_case(name).lower())
