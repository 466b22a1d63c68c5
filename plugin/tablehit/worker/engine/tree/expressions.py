"""Expressions of the parse tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from tablehit.worker.engine.tree.identifiers import fold
from tablehit.worker.engine.tree.nodes import Node, Raw, nodes_in

Kind = Literal[
    "column", "position", "star", "constant", "parameter",
    "call", "window", "cast", "case", "coalesce", "array", "try", "lambda", "subquery",
    "comparison", "and", "or", "not", "is_null", "is_not_null",
    "other",
]  # fmt: skip
"""`call` covers functions, aggregates and operators such as `+`. `position` is `#1`. `star` covers `COLUMNS(...)`."""

SubqueryKind = Literal["scalar", "exists", "any"]
Comparison = Literal["=", "<>", "<", "<=", ">", ">=", "distinct", "not distinct", "between", "in"]
"""NOT IN and NOT BETWEEN are read as a NOT around these."""

COMPARISON_TAGS: dict[Comparison, str] = {
    "=": "COMPARE_EQUAL",
    "<>": "COMPARE_NOTEQUAL",
    "<": "COMPARE_LESSTHAN",
    "<=": "COMPARE_LESSTHANOREQUALTO",
    ">": "COMPARE_GREATERTHAN",
    ">=": "COMPARE_GREATERTHANOREQUALTO",
    "distinct": "COMPARE_DISTINCT_FROM",
    "not distinct": "COMPARE_NOT_DISTINCT_FROM",
    "between": "COMPARE_BETWEEN",
    "in": "COMPARE_IN",
}
_COMPARISONS = {tag: comparison for comparison, tag in COMPARISON_TAGS.items()}
_KINDS_BY_CLASS: dict[str, Kind] = {
    "COLUMN_REF": "column",
    "POSITIONAL_REFERENCE": "position",
    "STAR": "star",
    "CONSTANT": "constant",
    "PARAMETER": "parameter",
    "FUNCTION": "call",
    "WINDOW": "window",
    "CAST": "cast",
    "CASE": "case",
    "LAMBDA": "lambda",
    "SUBQUERY": "subquery",
}
_KINDS_BY_TYPE: dict[str, Kind] = {
    "OPERATOR_COALESCE": "coalesce",
    "ARRAY_CONSTRUCTOR": "array",
    "OPERATOR_TRY": "try",
    "CONJUNCTION_AND": "and",
    "CONJUNCTION_OR": "or",
    "OPERATOR_NOT": "not",
    "OPERATOR_IS_NULL": "is_null",
    "OPERATOR_IS_NOT_NULL": "is_not_null",
    **dict.fromkeys(_COMPARISONS, "comparison"),
}
_SUBQUERY_KINDS: dict[str, SubqueryKind] = {"SCALAR": "scalar", "EXISTS": "exists", "ANY": "any"}
_TESTS: tuple[Kind, ...] = ("comparison", "and", "or", "not", "is_null", "is_not_null")
_NOT_OPERANDS = frozenset({"subquery", "type_expr", "qualified_name", "literal", "column_names"})
_SCHEMAS = ("main", "system", "pg_catalog")


class SortKey(NamedTuple):
    """One key of an ORDER BY."""

    expression: Expression
    direction: str = "ORDER_DEFAULT"
    nulls: str = "ORDER_DEFAULT"

    @property
    def is_descending(self) -> bool:
        return self.direction == "DESCENDING"


def read_sort_keys(holder: Raw) -> list[SortKey]:
    """Return the keys of an ORDER BY clause or of a window."""
    return [SortKey(key["expression"], key["type"], key["null_order"]) for key in holder.get("orders", ())]


def order_clause(keys: list[SortKey]) -> Raw:
    """Return an ORDER BY clause with these keys."""
    orders = [{"type": key.direction, "null_order": key.nulls, "expression": key.expression} for key in keys]
    return {"type": "ORDER_MODIFIER", "orders": orders} if keys else {"type": "ORDER_MODIFIER"}


class Expression(Node):
    """An expression. A property that does not apply to its `kind` is empty, false or `None`."""

    __slots__ = ("function", "kind")

    def __init__(self, raw: Raw) -> None:
        self.raw, self.binding = raw, None
        self.kind: Kind = _KINDS_BY_CLASS.get(raw["class"]) or _KINDS_BY_TYPE.get(raw["type"], "other")
        self.function: str = fold(raw["function_name"]) if self.kind in ("call", "window") else ""
        """The name of a function, operator or window call, in lower case."""

    # Any expression

    @property
    def alias(self) -> str:
        return str(self.raw.get("alias", ""))

    @alias.setter
    def alias(self, name: str) -> None:
        self.raw["alias"] = name

    @property
    def operands(self) -> list[Expression]:
        """The expressions directly under this one, in the order written. A subquery's own are not among them."""
        if self.kind in ("column", "constant"):
            return []
        parts = nodes_in(value for key, value in self.raw.items() if key not in _NOT_OPERANDS)
        return [part for part in parts if isinstance(part, Expression)]

    def walk(self) -> Iterator[Expression]:
        """Yield this expression and all those inside it, outermost first. Subqueries are not entered."""
        waiting = [self]
        while waiting:
            expression = waiting.pop()
            yield expression
            waiting += reversed(expression.operands)

    def contains(self, *kinds: Kind) -> bool:
        """Return whether this expression, or one inside it, is of one of these kinds."""
        return any(part.kind in kinds for part in self.walk())

    def copy(self, alias: str = "") -> Expression:
        """Return a copy that shares the operands and the binding, and has this alias or none."""
        other = Expression(dict(self.raw))
        other.binding = self.binding
        other.raw.pop("alias", None)
        if alias:
            other.alias = alias
        return other

    def substitute(self, replacement: Callable[[Expression], Expression | None]) -> Expression:
        """Return a copy with each part replaced that `replacement` has an expression for. Subqueries are shared."""

        def copied(value: Any) -> Any:
            if isinstance(value, Expression):
                return value.substitute(replacement)
            if isinstance(value, dict):
                return {key: item if key in _NOT_OPERANDS else copied(item) for key, item in value.items()}
            return [copied(item) for item in value] if isinstance(value, list) else value

        if other := replacement(self):
            return other
        other = self.copy()
        other.raw = copied(other.raw)
        return other

    def become(self, other: Expression) -> None:
        """Turn into another expression in place, keeping the alias."""
        self.raw = other.copy(self.alias or other.alias).raw
        self.kind, self.function, self.binding = other.kind, other.function, other.binding

    # Columns and constants

    @property
    def path(self) -> list[str]:
        """A column reference's name, after those that qualify it."""
        return self.raw["column_names"] if self.kind == "column" else []

    @property
    def position(self) -> int | None:
        """The `n` of `#n`."""
        return int(self.raw["index"]) if self.kind == "position" else None

    @property
    def text(self) -> str | None:
        """The value of a string constant."""
        return self._literal("STRING")

    @property
    def number(self) -> str | None:
        """A numeric constant as it is written."""
        return self._literal("INTEGER", "NUMERIC")

    @property
    def integer(self) -> int | None:
        """The value of an integer constant."""
        written = self._literal("INTEGER")
        return None if written is None else int(written)

    @property
    def is_null(self) -> bool:
        """Whether it is the constant NULL."""
        return self._literal("NULL_LITERAL") is not None

    @property
    def is_zero(self) -> bool:
        """Whether it is the constant 0, with any places or cast."""
        return set(self.without_cast.number or "-") <= {"0", "."}

    def _literal(self, *tags: str) -> str | None:
        if self.kind != "constant" or self.raw["literal"]["kind"] not in tags:
            return None
        return str(self.raw["literal"].get("text", ""))

    # Calls and windows

    @property
    def arguments(self) -> list[Expression]:
        return [argument["expression"] for argument in self.raw.get("arguments", ())]

    @property
    def filter(self) -> Expression | None:
        """The condition after FILTER."""
        return self.raw.get("filter_expr" if self.kind == "window" else "filter")

    @property
    def is_distinct(self) -> bool:
        """Whether an aggregate takes each value once."""
        return bool(self.raw.get("distinct"))

    @property
    def order_keys(self) -> list[Expression]:
        """What an aggregate sorts by, which under WITHIN GROUP is also its value."""
        return [key.expression for key in read_sort_keys(self.raw.get("order_bys", {}))]

    @property
    def partitions(self) -> list[Expression]:
        """A window's PARTITION BY keys."""
        return list(self.raw.get("partitions", ()))

    @property
    def window_order(self) -> list[SortKey]:
        """A window's ORDER BY keys."""
        return read_sort_keys(self.raw)

    @property
    def window_keys(self) -> list[Expression]:
        """What a window partitions and sorts by."""
        return self.partitions + [key.expression for key in self.window_order] if self.kind == "window" else []

    @property
    def receiver(self) -> list[str]:
        """The path of the column before the dot in a chained call, such as `amount` in `amount.avg()`."""
        *path, _ = self.raw["qualified_name"]["path"] if self.kind == "call" else [""]
        return path if path and fold(path[0]) not in _SCHEMAS else []

    # Casts, tests and choices

    @property
    def cast_type(self) -> tuple[str, list[int]]:
        """The name, in lower case, and the sizes of the type that a cast gives: `("decimal", [10, 2])`."""
        if self.kind != "cast":
            return "", []
        target = self.raw["type_expr"].raw
        return fold(target["type_name"]), [size.integer or 0 for size in target.get("children", ())]

    @property
    def without_cast(self) -> Expression:
        """What a cast is applied to, or else this expression."""
        return self.raw["child"] if self.kind == "cast" else self

    @property
    def comparison(self) -> Comparison | None:
        """How a comparison compares its operands."""
        return _COMPARISONS.get(self.raw["type"])

    @property
    def is_test(self) -> bool:
        """Whether it is a comparison, AND, OR, NOT, IS NULL or IS NOT NULL."""
        return self.kind in _TESTS

    @property
    def conjuncts(self) -> list[Expression]:
        """The conditions that an AND joins, however they are bracketed, or else this expression alone."""
        return [part for each in self.operands for part in each.conjuncts] if self.kind == "and" else [self]

    @property
    def whens(self) -> list[Expression]:
        """The conditions of a CASE."""
        return [check["when_expr"] for check in self.raw["case_checks"]] if self.kind == "case" else []

    @property
    def alternatives(self) -> list[Expression]:
        """The operands of which a CASE, IF, COALESCE, GREATEST or LEAST gives one."""
        if self.kind == "case":
            return [check["then_expr"] for check in self.raw["case_checks"]] + [self.raw["else_expr"]]
        if self.kind == "coalesce":
            return self.operands
        if self.function in ("greatest", "least"):
            return self.arguments
        return self.arguments[1:] if self.function == "if" else []

    @property
    def lambda_parameters(self) -> list[str]:
        """The names after the keyword `lambda`. An arrow has none, since `a -> b` may be the JSON operator."""
        if self.kind != "lambda" or self.raw.get("syntax_type") != "LAMBDA_KEYWORD":
            return []
        return [part.path[0] for part in self.raw["lhs"].arguments or [self.raw["lhs"]]]

    # Subqueries. `queries.subquery_of` gives the query itself.

    @property
    def subquery_kind(self) -> SubqueryKind | None:
        """`x IN (...)` is `any`. So are `NOT IN` and `ALL`, under a NOT. `x` is the only operand."""
        return _SUBQUERY_KINDS[self.raw["subquery_type"]] if self.kind == "subquery" else None

    @property
    def subquery_comparison(self) -> Comparison | None:
        """The `=` of `x = ANY (...)`, which is how IN is read."""
        return _COMPARISONS[self.raw["comparison_type"]] if self.subquery_kind == "any" else None

    # Stars

    @property
    def is_plain_star(self) -> bool:
        """Whether it is `*` or `t.*`, as against `COLUMNS(...)`."""
        return self.kind == "star" and not self.raw.get("columns")

    @property
    def has_pattern(self) -> bool:
        """Whether a star picks its columns by a pattern, a list or a lambda."""
        return self.kind == "star" and "expr" in self.raw

    @property
    def star_table(self) -> str:
        """The `t` of `t.*`."""
        return str(self.raw.get("relation_name", ""))

    @property
    def excluded(self) -> list[str]:
        """The unqualified names after a star's EXCLUDE."""
        return list(self.raw.get("exclude_list", ()))

    @property
    def replaced(self) -> dict[str, Expression]:
        """The columns after a star's REPLACE, and what takes their place."""
        return {entry["key"]: entry["value"] for entry in self.raw.get("replace_list", ())}

    @property
    def has_qualified_edits(self) -> bool:
        """Whether a star has RENAME, or excludes a qualified name."""
        return bool(self.raw.get("rename_list") or self.raw.get("qualified_exclude_list"))

    def exclude(self, name: str) -> None:
        """Make a star leave out a column."""
        self.raw["exclude_list"] = list(dict.fromkeys([*self.excluded, name]))

    def replace_column(self, name: str, value: Expression) -> None:
        """Make a star give a value in place of a column."""
        self.raw["replace_list"] = [*self.raw.get("replace_list", ()), {"key": name, "value": value}]
