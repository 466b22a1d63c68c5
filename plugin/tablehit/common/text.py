"""Putting a user's text into sentences, terminals and Markdown, so that it stays text."""

import re
from collections.abc import Sequence

_SPACES = re.compile(r"\s+")
_BREAKS = frozenset("\n\r\t\v\f\x85\u2028\u2029")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*|\[\]~]|<(?=[\w/!?|])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def listing(items: Sequence[object], most: int, *, count_rest: bool = True, complete: bool = True) -> str:
    """Join the first `most` items with commas, and say if there are more. `complete` is false if `items` lacks some.

    >>> listing([4, 9, 12, 15], 2), listing("abc", 2, count_rest=False), listing("ab", 2, complete=False)
    ('4, 9 and 2 more', 'a, b and more', 'a, b and more')
    """
    shown, rest = ", ".join(map(str, items[:most])), len(items) - most
    if rest <= 0 and complete:
        return shown
    return f"{shown} and {rest:,} more" if count_rest and complete else f"{shown} and more"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, in the plural unless the number is 1.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def encodable(text: str) -> str:
    """Replace lone surrogates, which a file name or a JSON escape can bring and UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def printable(text: str) -> str:
    """Replace each character that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text)


def one_line(text: str) -> str:
    """Return printable text in which each break between lines, or tab, has become one space."""
    if text.isprintable():
        return text
    return printable(_SPACES.sub(lambda run: run[0] if _BREAKS.isdisjoint(run[0]) else " ", text))


def markdown(text: str) -> str:
    """Return one line in which nothing is a link, an image, a tag, emphasis or the end of a table's cell."""
    return _MARKDOWN.sub(lambda mark: "\\" + mark[0], one_line(text))


def code_block(text: str) -> str:
    """Return SQL as a Markdown block, fenced with more backticks than it holds so that it cannot end the block."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}sql\n{printable(text)}\n{fence}"
