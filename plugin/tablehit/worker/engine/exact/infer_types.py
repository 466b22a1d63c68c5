"""The types of the commonest expressions, worked out without a trip to DuckDB. `None` means that it must be asked."""

from collections.abc import Callable

from tablehit.worker.engine.exact.number_types import BIGINT, FLOAT, MAX_DIGITS, OTHER, Type, common, from_literal
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import COUNTS, names
from tablehit.worker.engine.tree.nodes import Node, arguments, fold, function_name, whole_number

TypeOf = Callable[[Node], Type | None]

SINGLE_FLOATS = names("float float4 real")
INTEGER_CASTS = names("tinyint smallint integer int bigint int1 int2 int4 int8")
_CASTS = {
    **dict.fromkeys(INTEGER_CASTS, BIGINT),
    **dict.fromkeys(SINGLE_FLOATS | names("double float8"), FLOAT),
    **dict.fromkeys(names("varchar text date timestamp timestamptz time interval boolean"), OTHER),
    "hugeint": Type("integer", MAX_DIGITS),
}
_RESULTS = {
    **dict.fromkeys(COUNTS - {"count_if", "countif"}, BIGINT),
    **dict.fromkeys(names("year quarter month week day hour minute date_diff datediff length len"), BIGINT),
    **dict.fromkeys(names("row_number rank dense_rank ntile"), BIGINT),
    **dict.fromkeys(names("stddev stddev_samp stddev_pop variance var_samp var_pop corr sqrt ln pow power"), FLOAT),
    **dict.fromkeys(names("fsum favg percent_rank cume_dist tablehit_round tablehit_digits"), FLOAT),
    **dict.fromkeys(names("strftime date_trunc lower upper trim replace concat substr substring || monthname"), OTHER),
}
_KEEP_TYPE = names("nullif lag lead first_value last_value nth_value")
_KEEP_TYPE_ALONE = names("min max abs first last any_value + -")


def alternatives(node: Node) -> list[Node]:
    """The operands of an expression whose value is one of them."""
    if node["class"] == "CASE":
        return [check["then_expr"] for check in node["case_checks"]] + [node["else_expr"]]
    if node["type"] == "OPERATOR_COALESCE":
        return list(node["children"])
    name = function_name(node)
    return arguments(node) if name in ("greatest", "least") else arguments(node)[1:] if name == "if" else []


def conditions(node: Node) -> list[Node] | None:
    """What picks each of the `alternatives` of a CASE, IF or COALESCE but the last, tried in order."""
    if node["class"] == "CASE":
        return [check["when_expr"] for check in node["case_checks"]]
    if node["type"] == "OPERATOR_COALESCE":
        return [build.not_null(choice) for choice in node["children"][:-1]]
    return given[:1] if function_name(node) == "if" and len(given := arguments(node)) == 3 else None


def cast_target(node: Node) -> tuple[str, list[int | None]]:
    """The name and sizes of the type that a cast gives; an empty name for any other node."""
    target = node.get("type_expr", {})
    return fold(target.get("type_name", "")), [whole_number(size) for size in target.get("children", ())]


def infer(node: Node, type_of: TypeOf) -> Type | None:
    if value := node.get("literal"):
        return from_literal(value["kind"], value.get("text", ""))
    if choices := alternatives(node):
        return common([type_of(choice) for choice in choices])
    if node["class"] == "CAST":
        name, sizes = cast_target(node)
        if name == "decimal" and sizes:
            return Type("decimal", sizes[0] or 0, sizes[-1] or 0 if sizes[1:] else 0)
        return _CASTS.get(name)
    if node["class"] in ("COMPARISON", "CONJUNCTION", "BETWEEN"):
        return OTHER
    name, given = function_name(node), arguments(node)
    return _RESULTS.get(name) or (_call(name, given, [type_of(argument) for argument in given]) if given else None)


def _call(name: str, given: list[Node], types: list[Type | None]) -> Type | None:
    first = types[0]
    if name in _KEEP_TYPE or (name in _KEEP_TYPE_ALONE and len(types) == 1):
        return first
    if first is None or not first.is_number:
        return None
    if name == "/":
        return FLOAT
    if name in ("+", "-", "*") and types[1] and types[1].is_number:
        return _arithmetic(name, first, types[1])
    if first == FLOAT:
        return FLOAT if name in ("sum", "avg", "median", "round", "floor", "ceil", "trunc") else None
    if name == "sum":
        return first._replace(digits=MAX_DIGITS)
    if name == "round" and (places := whole_number(given[1]) if given[1:] else 0) is not None:
        return first._replace(scale=min(first.scale, max(places, 0)), padded=False)
    return None


def _arithmetic(operator: str, left: Type, right: Type) -> Type | None:
    result = common([left, right])
    if result is None or not result.is_exact:
        return result
    if operator == "*":
        return result._replace(digits=left.digits + right.digits, scale=left.scale + right.scale)
    return result._replace(digits=result.digits + 1)
