"""Keeping a user's text as text, wherever it is shown."""

import re

_SPACES = re.compile(r"\s+")
_BREAKS = frozenset("\n\r\t\v\f\x85\u2028\u2029")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*|\[\]~]|<(?=[\w/!?|])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def encodable(text: str) -> str:
    """Without the lone surrogates that a file name or a JSON escape can bring, and that UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def printable(text: str) -> str:
    """With nothing that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text)


def one_line(text: str) -> str:
    return printable(_SPACES.sub(lambda run: run[0] if _BREAKS.isdisjoint(run[0]) else " ", text))


def markdown(text: str) -> str:
    """One line in which nothing is a link, an image, a tag, emphasis or the end of a table's cell."""
    return _MARKDOWN.sub(lambda mark: "\\" + mark[0], one_line(text))


def code_block(text: str) -> str:
    """Fenced with more backticks than it holds, so that it cannot end the block itself."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}sql\n{printable(text)}\n{fence}"
