"""DuckDB's rules for comparing and quoting names."""

import string

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def fold(name: str) -> str:
    """Return a name as DuckDB compares it: only ASCII letters lose their case.

    >>> fold("Été Total")
    'Été total'
    """
    return name.lower() if name.isascii() else name.translate(_LOWER)


def quote(name: str) -> str:
    """Return a name as a quoted SQL identifier."""
    return '"' + name.replace('"', '""') + '"'
