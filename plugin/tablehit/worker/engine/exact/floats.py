"""Rewrites that make a float behave as its 15 significant digits do: 0.3 / 0.1 is 3, and 1.005 rounds up."""

import re

from tablehit.worker.engine.exact.infer_types import INTEGER_CASTS
from tablehit.worker.engine.exact.number_types import FLOAT, Type
from tablehit.worker.engine.exact.rewriter import Rewriter
from tablehit.worker.engine.tree import Expression, build

_PLACEHOLDERS = {
    "printf": re.compile(r"%%|%[-+ #,0-9]*(?:\.(\d+)f|[.\d]*[a-zA-Z])"),
    "format": re.compile(r"\{\{|\{(?::[^{}.]*(?:\.(\d+)f|[^{}]*))?\}"),
}


def _digits(value: Expression) -> Expression:
    return build.call("tablehit_digits", value)


def _round(value: Expression, kind: Type | None, places: int, types: Rewriter) -> None:
    name = "tablehit_round" if kind == FLOAT else "round"
    types.wrap(value, lambda inner: build.call(name, inner, build.number(places)))


def steady_sums(node: Expression, types: Rewriter) -> None:
    """Add floats with compensation, since a plain sum drifts with the number of rows and their order.

    >>> before_and_after("sum(x / 10)", x=[1] * 1000)
    99.9999999999986 -> 100
    """
    name, given = node.function, node.arguments
    if name in ("sum", "avg", "mean") and len(given) == 1 and types.known(given[0]) == FLOAT:
        node.become(build.instead(node, "fsum" if name == "sum" else "favg", *given))


def round_floats(node: Expression, types: Rewriter) -> None:
    """Round a float as its 15 digits would be rounded.

    >>> before_and_after("round(2.01 / 2, 2)")
    1.0 -> 1.01
    """
    name, given = node.function, node.arguments
    if name not in ("round", "floor", "ceil", "ceiling", "trunc") or not given or types.ask(given[0]) != FLOAT:
        return
    if name != "round":
        types.wrap(given[0], _digits)
    elif len(given) <= 2:
        node.become(build.call("tablehit_round", given[0], given[1] if given[1:] else build.number(0)))


def cast_floats(node: Expression, types: Rewriter) -> None:
    """Round a float half away from zero when it is cast to an exact type.

    >>> before_and_after("(5 / 2)::INT")
    2 -> 3
    """
    name, sizes = node.cast_type
    if (name in INTEGER_CASTS or name == "decimal") and types.known(node.without_cast) == FLOAT:
        _round(node.without_cast, FLOAT, sizes[1] if sizes[1:] else 0, types)


def write_plainly(node: Expression, types: Rewriter) -> None:
    """Give a float or an average 15 digits when it becomes text, as it has in a result.

    >>> before_and_after("(0.1 / 1 + 0.2) || ' kg'")
    0.30000000000000004 kg -> 0.3 kg
    """
    if node.cast_type[0] in ("varchar", "text") or node.function in ("||", "concat", "concat_ws"):
        for value in node.operands:
            if (kind := types.known(value)) and (kind == FLOAT or kind.padded):
                types.wrap(value, _digits)


def compare_floats(node: Expression, types: Rewriter) -> None:
    """Compare floats by their 15 digits. Every side is treated alike, so values that were equal stay equal.

    >>> before_and_after("0.3 / 3 >= 0.1")
    false -> true
    """
    sides = node.operands if node.kind == "comparison" else []
    if any(types.known(side) == FLOAT for side in sides):
        for side in sides:
            types.wrap(side, _digits)


def round_before_formatting(node: Expression, types: Rewriter) -> None:
    """Round a number before `printf` or `format` does, which round its nearest binary fraction.

    >>> before_and_after("printf('%.2f', 1.005)")
    1.00 -> 1.01
    """
    pattern, given = _PLACEHOLDERS.get(node.function), node.arguments
    template = given[0].text if pattern and given else None
    if not (pattern and template):
        return
    places = [found[1] for found in pattern.finditer(template) if found[0] not in ("%%", "{{")]
    for value, wanted in zip(given[1:], places, strict=True) if len(places) == len(given) - 1 else ():
        if wanted and (kind := types.ask(value)) and kind.kind in ("decimal", "float"):
            _round(value, kind, int(wanted), types)


def divide_whole(node: Expression, types: Rewriter) -> Type | None:
    """Make `//` drop the fraction of any quotient. DuckDB does so only for two integers.

    >>> before_and_after("7.5 // 2")
    3.75 -> 3
    """
    kinds = [types.ask(side) for side in node.arguments] if node.function == "//" else []
    if not all(kind and kind.is_number for kind in kinds) or all(kind and kind.kind == "integer" for kind in kinds):
        return None
    node.become(build.call("trunc", _digits(node.copy())))
    return FLOAT
