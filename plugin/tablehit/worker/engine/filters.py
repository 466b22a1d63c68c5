"""The text columns that a query filters or groups by, so that their spellings can be checked."""

from typing import Literal

from tablehit.worker.engine.blocks import Block, Field
from tablehit.worker.engine.query import TextFilter
from tablehit.worker.engine.tree import Node, arguments, function_name, literal, modifier, operands

Operator = Literal["=", "like", "ilike"]

_EQUALITIES = ("EQUAL", "NOTEQUAL", "IN", "NOT_IN", "DISTINCT_FROM", "NOT_DISTINCT_FROM")
_OPERATORS: dict[str, Operator] = {"~~": "like", "!~~": "like", "~~*": "ilike", "!~~*": "ilike"}
_OPERATORS.update((f"COMPARE_{name}", "=") for name in _EQUALITIES)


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
    operator = _OPERATORS.get(function_name(node) or node["type"])
    if operator is None:
        return None
    sides = list(operands(node))
    if node["class"] == "COMPARISON" and sides[0].field is None:
        sides.reverse()
    column = _text_column(sides[0].field)
    values = tuple(text for side in sides[1:] if (text := literal(side, "STRING")) is not None)
    return TextFilter(*column, operator, values) if column and values else None


def _text_column(field: Field | None) -> tuple[str, str] | None:
    origin = field.origin if field else None
    if origin and origin.column.type == "text" and origin.relation.kind in ("table", "combined"):
        return origin.relation.name, origin.column.name
    return None
