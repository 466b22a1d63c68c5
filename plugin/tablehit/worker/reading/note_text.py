"""How the reader's notes name rows, columns and amounts."""

from collections.abc import Iterable, Sequence

_LISTED = 5


def letter(position: int) -> str:
    """A column's name in a spreadsheet: A, B, ... AA."""
    rest, last = divmod(position, 26)
    return (letter(rest - 1) if rest else "") + chr(ord("A") + last)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rows_named(numbers: Sequence[int]) -> str:
    """`row 4`, or `rows 4, 9, 12`, cut short when there are many."""
    more = f" and {len(numbers) - _LISTED:,} more" if len(numbers) > _LISTED else ""
    return f"{'row' if len(numbers) == 1 else 'rows'} {', '.join(map(str, numbers[:_LISTED]))}{more}"


def examples(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(one_line(text)[:60] for text in list(dict.fromkeys(texts))[:3])


def one_line(text: str) -> str:
    return " ".join(text.split())
