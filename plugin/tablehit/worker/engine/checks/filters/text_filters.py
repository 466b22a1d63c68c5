"""Finds the text columns that a query filters or groups by, so that their spellings can be checked."""

from typing import Literal

from tablehit.worker.engine.binding.scopes import Block, Field, field_of
from tablehit.worker.engine.query import TextFilter, after_steps
from tablehit.worker.engine.tree import Expression

Operator = Literal["=", "like", "ilike"]

_EQUALITIES = ("=", "<>", "in", "distinct", "not distinct")
_OPERATORS: dict[str, Operator] = {"~~": "like", "!~~": "like", "~~*": "ilike", "!~~*": "ilike"}
_OPERATORS.update((name, "=") for name in _EQUALITIES)
_PATTERNS = {"contains": "%{}%", "starts_with": "{}%", "prefix": "{}%", "ends_with": "%{}", "suffix": "%{}"}
_STEPS = {"lower": "lower", "lcase": "lower", "upper": "upper", "ucase": "upper", "trim": "strip"}


def text_filters(blocks: list[Block]) -> list[TextFilter]:
    """Find each comparison of a table's text column with literals."""
    found = (_filter(node) for block in blocks for node in block.nodes)
    return list(dict.fromkeys(filter(None, found)))


def grouped_columns(blocks: list[Block]) -> list[tuple[str, str]]:
    """Find the table and name of each bare text column under GROUP BY or DISTINCT."""
    fields: list[Field | None] = []
    for block in blocks:
        fields += block.keys
        if block.has("distinct"):
            fields += [field_of(target) for target in block.node.distinct_on] or block.fields
        fields += [field_of(value) for call in block.aggregates if call.is_distinct for value in call.arguments]
    return list(dict.fromkeys(filter(None, map(_text_column, fields))))


def _filter(node: Expression) -> TextFilter | None:
    name = node.function
    operator = "like" if name in _PATTERNS else _OPERATORS.get(name or node.comparison or "")
    sides = node.operands if operator else []
    if not operator or not sides:
        return None
    if node.comparison not in (None, "in") and sides[0].text is not None:
        sides.reverse()
    subject, steps = _unwrapped(sides[0])
    column = _text_column(field_of(subject))
    values = tuple(_PATTERNS.get(name, "{}").format(text) for text in map(_text, sides[1:]) if text is not None)
    return TextFilter(*column, operator, values, steps) if column and values else None


def _unwrapped(node: Expression) -> tuple[Expression, tuple[str, ...]]:
    """Return what is inside calls that only trim text or change its case, and those calls."""
    steps: tuple[str, ...] = ()
    while (name := node.function) in _STEPS and len(node.arguments) == 1:
        node, steps = node.arguments[0], (_STEPS[name], *steps)
    return node, steps


def _text(node: Expression) -> str | None:
    inner, steps = _unwrapped(node)
    text = inner.text
    return text and after_steps(text, steps)


def _text_column(field: Field | None) -> tuple[str, str] | None:
    origin = field.origin if field else None
    return (origin.relation.name, origin.column.name) if origin and origin.column.type == "text" else None
