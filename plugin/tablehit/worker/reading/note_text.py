"""How the reader's notes name rows, columns and amounts."""

from collections.abc import Iterable, Sequence

from tablehit.common.text import listing

_LISTED = 5


def letter(position: int) -> str:
    """Return a column's name in a spreadsheet: A, B, ... AA."""
    rest, last = divmod(position, 26)
    return (letter(rest - 1) if rest else "") + chr(ord("A") + last)


def position(letters: str) -> int:
    """Return the position, from 0, of the column that a spreadsheet names so."""
    return sum((ord(sign) - ord("A") + 1) * 26**place for place, sign in enumerate(reversed(letters))) - 1


def rows_named(numbers: Sequence[int]) -> str:
    """Return `row 4`, or `rows 4, 9, 12`, cut short when there are many."""
    return f"{'row' if len(numbers) == 1 else 'rows'} {listing(numbers, _LISTED)}"


def examples(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the first few different texts, cut short, for a note to quote."""
    return tuple(one_line(text)[:60] for text in list(dict.fromkeys(texts))[:3])


def one_line(text: str) -> str:
    """Return the text with each run of white space as one space."""
    return " ".join(text.split())
