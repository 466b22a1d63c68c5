"""Works out the types of the commonest expressions without a trip to DuckDB."""

from collections.abc import Callable

from tablehit.worker.engine.exact.number_types import (
    BIGINT,
    FLOAT,
    INSTANT,
    MAX_DIGITS,
    NULL,
    OTHER,
    Type,
    common,
    from_number,
)
from tablehit.worker.engine.tree import Expression
from tablehit.worker.engine.tree.functions import COUNTS, names

TypeOf = Callable[[Expression], Type | None]

SINGLE_FLOATS = names("float float4 real")
INTEGER_CASTS = names("tinyint smallint integer int bigint int1 int2 int4 int8")
ROUNDINGS = names("round floor ceil ceiling trunc")
_CASTS = {
    **dict.fromkeys(INTEGER_CASTS, BIGINT),
    **dict.fromkeys(SINGLE_FLOATS | names("double float8"), FLOAT),
    **dict.fromkeys(names("varchar text date timestamp time interval boolean"), OTHER),
    "timestamptz": INSTANT,
    "hugeint": Type("integer", MAX_DIGITS),
}
_RESULTS = {
    **dict.fromkeys(COUNTS - {"count_if", "countif"}, BIGINT),
    **dict.fromkeys(names("year quarter month week day hour minute date_diff datediff length len"), BIGINT),
    **dict.fromkeys(names("row_number rank dense_rank ntile"), BIGINT),
    **dict.fromkeys(names("stddev stddev_samp stddev_pop variance var_samp var_pop corr sqrt ln pow power"), FLOAT),
    **dict.fromkeys(names("fsum favg percent_rank cume_dist tablehit_round tablehit_digits"), FLOAT),
    **dict.fromkeys(names("strftime lower upper trim replace concat substr substring || monthname"), OTHER),
}
_KEEP_TYPE = names("nullif lag lead first_value last_value nth_value")
_KEEP_TYPE_OF_TWO = names("arg_max arg_min max_by min_by")
_KEEP_TYPE_ALONE = names("min max abs first last any_value + -")


def infer(node: Expression, type_of: TypeOf) -> Type | None:
    """Return the type of an expression from those of its operands, or `None` if DuckDB must be asked."""
    if node.kind == "constant":
        return from_number(node.number) if node.number else NULL if node.is_null else OTHER
    if choices := node.alternatives:
        return common([type_of(choice) for choice in choices])
    if node.kind == "cast":
        name, sizes = node.cast_type
        return (
            Type("decimal", sizes[0], sizes[1] if sizes[1:] else 0) if name == "decimal" and sizes else _CASTS.get(name)
        )
    if node.is_test:
        return OTHER
    name, given = node.function, node.arguments
    return _RESULTS.get(name) or (_of_call(name, given, [type_of(argument) for argument in given]) if given else None)


def _of_call(name: str, given: list[Expression], types: list[Type | None]) -> Type | None:
    first = types[0]
    if name == "date_trunc":
        return None if types[-1] in (None, INSTANT) else OTHER
    if name in _KEEP_TYPE or name in {1: _KEEP_TYPE_ALONE, 2: _KEEP_TYPE_OF_TWO}.get(len(types), ()):
        return first
    if first is None or not first.is_number:
        return None
    if name == "/":
        return FLOAT
    if name in ("+", "-", "*") and types[1] and types[1].is_number:
        return _of_arithmetic(name, first, types[1])
    if first == FLOAT:
        return FLOAT if name in ("sum", "avg", "median", *ROUNDINGS) else None
    if name == "sum":
        return first._replace(digits=MAX_DIGITS).added_up()
    if name in ROUNDINGS and (places := given[1].integer if given[1:] else 0) is not None:
        return first._replace(scale=min(first.scale, max(places, 0)), padded=False, rounding=None)
    return None


def _of_arithmetic(operator: str, left: Type, right: Type) -> Type | None:
    result = common([left, right])
    if result is None or not result.is_exact:
        return result
    if operator == "*":
        return result._replace(digits=left.digits + right.digits, scale=left.scale + right.scale)
    return result._replace(digits=result.digits + 1).added_up()
