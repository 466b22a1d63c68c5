"""Gives tables and columns names that need no quotes, since a small model copies those best."""

import re
from collections.abc import Iterable

from tablehit.common.name_words import words

_LONGEST = 40
_NAME = re.compile(r"""'(?:[^']|'')*'|--.*|["`](\w+)["`]|\b(\w+)\b(?!\()""")
"""A name, or a string or comment in which there is none. A word before a bracket is a function."""


class PlainNames:
    """A lower-case name for each real one, and the way back.

    >>> names = PlainNames(["Price list", "Unit Price ($)", "unitPrice", "2024", "Order"])
    >>> [names[name] for name in ["Unit Price ($)", "unitPrice", "2024"]]
    ['unit_price', 'unit_price_2', 'col_2024']
    >>> print(names.restore("SELECT order FROM price_list WHERE col_2024 = 'order' ORDER BY unit_price"))
    SELECT "Order" FROM "Price list" WHERE "2024" = 'order' ORDER BY "Unit Price ($)"
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._plain: dict[str, str] = {}
        self._real: dict[str, str] = {}
        for name in names:
            if name.lower() not in self._plain:  # DuckDB ignores case, so `ID` and `id` are one name
                self._add(name)

    def __getitem__(self, name: str) -> str:
        return self._plain[name.lower()]

    def restore(self, sql: str) -> str:
        """Return the query with real names. Keywords are told from names by their case, as the examples write them."""

        def real(found: re.Match[str]) -> str:
            name = self._real.get(found[1] or found[2] or "")
            return found[0] if name is None else '"' + name.replace('"', '""') + '"'

        return _NAME.sub(real, sql)

    def _add(self, name: str) -> None:
        base = "_".join(words(name))[:_LONGEST]
        plain = base = base if base[:1].isalpha() else f"col_{base}".rstrip("_")
        number = 1
        while plain in self._real:
            number += 1
            plain = f"{base}_{number}"
        self._plain[name.lower()], self._real[plain] = plain, name
