"""The text columns that a query filters or groups by, so that their spellings can be checked."""

from typing import Literal

from tablehit.worker.engine.binding.scopes import Block, Field
from tablehit.worker.engine.query import TextFilter, after_steps
from tablehit.worker.engine.tree.nodes import Node, arguments, function_name, literal, modifier, operands

Operator = Literal["=", "like", "ilike"]

_EQUALITIES = ("EQUAL", "NOTEQUAL", "IN", "NOT_IN", "DISTINCT_FROM", "NOT_DISTINCT_FROM")
_OPERATORS: dict[str, Operator] = {"~~": "like", "!~~": "like", "~~*": "ilike", "!~~*": "ilike"}
_OPERATORS.update((f"COMPARE_{name}", "=") for name in _EQUALITIES)
_PATTERNS = {"contains": "%{}%", "starts_with": "{}%", "prefix": "{}%", "ends_with": "%{}", "suffix": "%{}"}
_STEPS = {"lower": "lower", "lcase": "lower", "upper": "upper", "ucase": "upper", "trim": "strip"}


def text_filters(blocks: list[Block]) -> list[TextFilter]:
    found = (_filter(node) for block in blocks for node in block.nodes)
    return list(dict.fromkeys(filter(None, found)))


def grouped_columns(blocks: list[Block]) -> list[tuple[str, str]]:
    fields: list[Field | None] = []
    for block in blocks:
        fields += block.keys
        if distinct := modifier(block.node, "DISTINCT"):
            fields += [target.field for target in distinct.get("distinct_on_targets", ())] or block.fields
        fields += [value.field for call in block.aggregates if call.get("distinct") for value in arguments(call)]
    return list(dict.fromkeys(filter(None, map(_text_column, fields))))


def _filter(node: Node) -> TextFilter | None:
    name = function_name(node)
    operator = "like" if name in _PATTERNS else _OPERATORS.get(name or node["type"])
    sides = list(operands(node)) if operator else []
    if not operator or not sides:
        return None
    if node["class"] == "COMPARISON" and literal(sides[0], "STRING") is not None:
        sides.reverse()
    subject, steps = _unwrapped(sides[0])
    column = _text_column(subject.field)
    values = tuple(_PATTERNS.get(name, "{}").format(text) for text in map(_text, sides[1:]) if text is not None)
    return TextFilter(*column, operator, values, steps) if column and values else None


def _unwrapped(node: Node) -> tuple[Node, tuple[str, ...]]:
    """What is inside calls that only trim text or change its case, and those calls."""
    steps: tuple[str, ...] = ()
    while (name := function_name(node)) in _STEPS and len(arguments(node)) == 1:
        node, steps = arguments(node)[0], (_STEPS[name], *steps)
    return node, steps


def _text(node: Node) -> str | None:
    inner, steps = _unwrapped(node)
    text = literal(inner, "STRING")
    return text and after_steps(text, steps)


def _text_column(field: Field | None) -> tuple[str, str] | None:
    origin = field.origin if field else None
    return (origin.relation.name, origin.column.name) if origin and origin.column.type == "text" else None
