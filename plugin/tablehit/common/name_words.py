"""The words that a table's or column's name is made of."""

import re

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")
_CODES = frozenset({"id", "no", "nr", "num", "number", "code", "key", "account", "zip", "year"})


def split_camel_case(name: str) -> str:
    """Put a space wherever camel case starts a word."""
    return _CAMEL.sub(" ", name)


def words(name: str) -> list[str]:
    """Return a name's words in lower case.

    >>> words("UnitPrice") == words("unit_price") == words("Unit price ($)") == ["unit", "price"]
    True
    """
    return _WORD.findall(split_camel_case(name).lower())


def names_a_code(name: str) -> bool:
    """Return whether the numbers in a column of this name are labels, which are never added up.

    >>> [names_a_code(name) for name in ("Store No", "OrderID", "Line #", "Paid", "Number of items")]
    [True, True, True, False, False]
    """
    return name.rstrip().endswith(("#", "编号", "序号", "代码")) or not _CODES.isdisjoint(words(name)[-1:])
