"""Keeping a user's text as text, wherever it is shown."""

import re

_BREAKS = re.compile(r"\s*[\n\r\t\v\f\x85\u2028\u2029]\s*")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*|\[\]~]|<(?=[\w/!?|])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def printable(text: str) -> str:
    """With nothing that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text)


def one_line(text: str) -> str:
    return printable(_BREAKS.sub(" ", text))


def markdown(text: str) -> str:
    """One line in which nothing is a link, an image, a tag, emphasis or the end of a table's cell."""
    return _MARKDOWN.sub(lambda mark: "\\" + mark[0], one_line(text))


def code_block(text: str) -> str:
    """Fenced with more backticks than it holds, so that it cannot end the block itself."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}sql\n{printable(text)}\n{fence}"
