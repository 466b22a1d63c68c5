"""Reads a knowledge file's YAML with the line of each value, and changes one entry without touching the rest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from tablehit.knowledge.entries import FORMAT_VERSION

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
"""It takes every value as text, so that a term called `no` or a code `007` stays what it is."""
_LINE = re.compile("[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029])|.+", re.DOTALL)
"""A line as YAML counts them."""
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*")
_NULLS = ("", "~", "null")
_DEEPEST = 20


@dataclass
class YamlMistakeError(Exception):
    line: int
    cause: str


class YamlDocument:
    """A file's text, and the data in it. Making one raises `YamlMistakeError` if the text is not plain YAML."""

    def __init__(self, text: str) -> None:
        self._text = text
        try:
            self._root = yaml.compose(text, _LOADER)
        except yaml.MarkedYAMLError as error:
            # An open quote or bracket is noticed at the end, far from where it is.
            is_unclosed = error.context and ("quoted" in error.context or "flow" in error.context)
            mark = error.context_mark if is_unclosed or "simple key" in (error.context or "") else error.problem_mark
            cause = f"{error.problem}. Text that holds ': ' or starts with a sign needs quotes"
            raise YamlMistakeError(mark.line + 1 if mark else 1, cause) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1
            raise YamlMistakeError(line, "it holds a control character") from None
        self.data = (_data(self._root, set(), 0) if self._root else None) or {}

    def line_of(self, path: tuple[int | str, ...]) -> int:
        """Return the line of the value at `path`, or of the nearest one that holds it."""
        node, line = self._root, 0
        for step in path:
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line
            elif pair := _pair(node, step):
                node, line = pair[1], pair[0].start_mark.line
        return line + 1

    def with_entry(self, section: str, key: str, value: Any, *, remove: bool = False) -> str:
        """Return the text with one entry of a section set or removed. Comments within it move to the lines above.

        >>> print(YamlDocument("terms:\\n  a: old  # why\\n  b: kept\\n").with_entry("terms", "a", "new"), end="")
        terms:
          # why
          a: new
          b: kept
        """
        newline = "\r\n" if "\r\n" in self._text else "\n"
        lines = _LINE.findall(self._text)
        if lines and not lines[-1].endswith(("\n", "\r")):
            lines[-1] += newline
        entry, whole = {} if remove else {key: value}, _pair(self._root, section)
        if not whole:
            heading = {} if self.data else {"format": FORMAT_VERSION}
            return "".join([*lines, newline * bool(self.data), _dump(heading | {section: entry}, 0, newline)])
        pairs = whole[1].value if isinstance(whole[1], yaml.MappingNode) and not whole[1].flow_style else []
        if not pairs:  # it is empty, or in braces
            kept = {name: old for name, old in (self.data[section] or {}).items() if name != key}
            return _spliced(lines, whole, {section: kept | entry}, newline)
        if old := _pair(whole[1], key):
            return _spliced(lines, old, entry, newline)
        end = _last_line(whole[1]) + 1
        return "".join([*lines[:end], _dump(entry, _indent(lines, pairs[0][0]), newline), *lines[end:]])


def _data(node: yaml.Node, seen: set[int], depth: int) -> Any:
    if id(node) in seen or depth > _DEEPEST:
        raise YamlMistakeError(node.start_mark.line + 1, "anchors and deep nesting are not supported")
    seen.add(id(node))
    if isinstance(node, yaml.ScalarNode):
        return None if not node.style and node.value in _NULLS else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_data(item, seen, depth + 1) for item in node.value]
    data = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode) or key.value in data:
            cause = f'"{key.value}" is given twice' if isinstance(key, yaml.ScalarNode) else "a name must be text"
            raise YamlMistakeError(key.start_mark.line + 1, cause)
        data[key.value] = _data(value, seen, depth + 1)
    return data


def _pair(node: yaml.Node | None, key: object) -> tuple[yaml.Node, yaml.Node] | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((pair for pair in pairs if pair[0].value == key), None)


def _nodes(node: yaml.Node) -> Iterator[yaml.Node]:
    yield node
    for child in () if isinstance(node, yaml.ScalarNode) else node.value:
        for each in child if isinstance(child, tuple) else [child]:
            yield from _nodes(each)


def _last_line(node: yaml.Node) -> int:
    """Return the last line that holds part of a value. A block's own end lies past any comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return max(map(_last_line, last)) if isinstance(last, tuple) else _last_line(last)
    end = node.end_mark
    return int(max(end.line - (end.column == 0), node.start_mark.line))


def _indent(lines: list[str], key: yaml.Node) -> int:
    line = lines[key.start_mark.line]
    return len(line) - len(line.lstrip(" "))


def _spliced(lines: list[str], old: tuple[yaml.Node, yaml.Node], new: dict[str, Any], newline: str) -> str:
    """Return the text with `new` in place of the lines of a key and its value."""
    first, end, indent = old[0].start_mark.line, max(map(_last_line, old)) + 1, _indent(lines, old[0])
    outside_values = {at: lines[at] for at in range(first, end)}
    for node in (node for each in old for node in _nodes(each) if isinstance(node, yaml.ScalarNode)):
        start, stop = node.start_mark, node.end_mark
        for at in range(start.line + (node.style in ("|", ">")), min(stop.line + 1, end)):
            line = outside_values[at]
            left, right = start.column if at == start.line else 0, stop.column if at == stop.line else len(line)
            outside_values[at] = line[:left] + "x" * (right - left) + line[right:]
    comments = [found[0].rstrip() for line in outside_values.values() if (found := _COMMENT.search(line))]
    kept = [" " * indent + comment + newline for comment in comments]
    return "".join([*lines[:first], *kept, _dump(new, indent, newline) if new else "", *lines[end:]])


class _Dumper(yaml.SafeDumper):
    """Writes text of several lines as a block, which is how people write SQL."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = '"' if re.search("[\x85\u2028\u2029]", text) else "|" if "\n" in text.strip() else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def _dump(data: dict[str, Any], indent: int, newline: str) -> str:
    text = yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1 << 20)
    return "".join((" " * indent + line if line else "") + newline for line in text.split("\n")[:-1] if line != "...")
