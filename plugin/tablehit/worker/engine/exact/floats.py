"""Rewrites that make a float behave as its 15 significant digits do: 0.3 / 0.1 is 3, and 1.005 rounds up."""

import re

from tablehit.worker.engine.exact.decimals import is_comparison
from tablehit.worker.engine.exact.infer_types import INTEGER_CASTS, cast_target
from tablehit.worker.engine.exact.number_types import FLOAT, Type
from tablehit.worker.engine.exact.rewriter import Rewriter
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import Node, arguments, function_name, literal, operands

_PLACEHOLDERS = {
    "printf": re.compile(r"%%|%[-+ #,0-9]*(?:\.(\d+)f|[.\d]*[a-zA-Z])"),
    "format": re.compile(r"\{\{|\{(?::[^{}.]*(?:\.(\d+)f|[^{}]*))?\}"),
}


def _digits(value: Node) -> Node:
    return build.call("tablehit_digits", value)


def _round(value: Node, kind: Type | None, places: int, types: Rewriter) -> None:
    name = "tablehit_round" if kind == FLOAT else "round"
    types.wrap(value, lambda inner: build.call(name, inner, build.number(places)))


def steady_sums(node: Node, types: Rewriter) -> None:
    """A plain sum of floats drifts with the number of rows and their order."""
    name, given = function_name(node), arguments(node)
    if name in ("sum", "avg", "mean") and len(given) == 1 and types.known(given[0]) == FLOAT:
        node.become(build.instead(node, "fsum" if name == "sum" else "favg", *given))


def round_floats(node: Node, types: Rewriter) -> None:
    name, given = function_name(node), arguments(node)
    if name not in ("round", "floor", "ceil", "ceiling", "trunc") or not given or types.ask(given[0]) != FLOAT:
        return
    if name != "round":
        types.wrap(given[0], _digits)
    elif len(given) <= 2:
        node.become(build.call("tablehit_round", given[0], given[1] if given[1:] else build.number(0)))


def cast_floats(node: Node, types: Rewriter) -> None:
    name, sizes = cast_target(node)
    if (name in INTEGER_CASTS or name == "decimal") and types.known(node["child"]) == FLOAT:
        _round(node["child"], FLOAT, sizes[-1] or 0 if sizes[1:] else 0, types)


def write_plainly(node: Node, types: Rewriter) -> None:
    """As text, a float would show 17 digits and an exact average all its twelve places."""
    if cast_target(node)[0] in ("varchar", "text") or function_name(node) in ("||", "concat", "concat_ws"):
        for value in list(operands(node)):
            if (kind := types.known(value)) and (kind == FLOAT or kind.padded):
                types.wrap(value, _digits)


def compare_floats(node: Node, types: Rewriter) -> None:
    """Every side is treated alike, so values that were equal stay equal."""
    sides = list(operands(node)) if is_comparison(node) else []
    if any(types.known(side) == FLOAT for side in sides):
        for side in sides:
            types.wrap(side, _digits)


def round_before_formatting(node: Node, types: Rewriter) -> None:
    """`printf('%.2f', x)` rounds the nearest binary fraction, and so takes 1.005 down."""
    pattern, given = _PLACEHOLDERS.get(function_name(node)), arguments(node)
    template = literal(given[0], "STRING") if pattern and given else None
    if not (pattern and template):
        return
    places = [found[1] for found in pattern.finditer(template) if found[0] not in ("%%", "{{")]
    for value, wanted in zip(given[1:], places, strict=True) if len(places) == len(given) - 1 else ():
        if wanted and (kind := types.ask(value)) and kind.kind in ("decimal", "float"):
            _round(value, kind, int(wanted), types)


def divide_whole(node: Node, types: Rewriter) -> Type | None:
    """`//` is plain division unless both sides are integers."""
    kinds = [types.ask(side) for side in arguments(node)] if function_name(node) == "//" else []
    if not all(kind and kind.is_number for kind in kinds) or all(kind and kind.kind == "integer" for kind in kinds):
        return None
    node.wrap(lambda quotient: build.call("trunc", _digits(quotient)))
    return FLOAT
