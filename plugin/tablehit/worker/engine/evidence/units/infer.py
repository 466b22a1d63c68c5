"""Works out the measure of every expression of a query, as it was written."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from tablehit.options import NUMBER_TYPES
from tablehit.worker.engine.binding.scopes import Block, Field, Origin, block_of, field_of
from tablehit.worker.engine.evidence.units import measure
from tablehit.worker.engine.evidence.units.measure import COUNT, PLAIN, Measure
from tablehit.worker.engine.tree import Expression, fold
from tablehit.worker.engine.tree.functions import ADDING, COUNTS, SUMS, names

_KEEP_FIRST = ADDING | names("""
    min max median mode mad stddev stddev_samp stddev_pop sem first last any_value arbitrary geomean wavg weighted_avg
    arg_min arg_max argmin argmax min_by max_by arg_min_null arg_max_null quantile quantile_cont quantile_disc
    approx_quantile lag lead first_value last_value nth_value abs round round_even floor ceil ceiling trunc nullif
    unnest list array_agg list_sum list_avg list_min list_max list_median replace trim
""")
"""Functions whose value has the unit and scale of their first argument."""
_NO_UNIT = names("row_number rank dense_rank percent_rank cume_dist ntile corr regr_r2 skewness kurtosis sign length")
_PLAIN_NUMBER = re.compile(r"\d{0,20}\.?\d{0,20}(e[+-]?\d\d?)?", re.IGNORECASE)


class Meeting(NamedTuple):
    """Figures that a query adds, subtracts or compares, and that therefore need one scale and one currency."""

    parts: list[Measure]
    is_comparison: bool


class Measures:
    """The measures in one query. Ask for them before it is rewritten."""

    def __init__(self, blocks: list[Block], used: list[Origin]) -> None:
        self._blocks = blocks
        self._known: dict[Expression | Field, Measure] = {}
        columns = [_of_origin(origin) for origin in used]
        self._untraced = replace(measure.unknown(columns), kind="untraced")
        self.matter = any(each.columns for each in columns)
        """Whether any column that the query uses has a unit or a scale."""
        self.beside_result: list[Measure] = []
        """Those of the figures that the evidence shows beside the result, which need no note either."""

    def of(self, value: Expression | Field) -> Measure:
        """Return the measure of an expression or a column."""
        if value not in self._known:
            self._known[value] = self._of_field(value) if isinstance(value, Field) else self._of_expression(value)
        return self._known[value]

    def read_all(self) -> None:
        """Work out every measure now, so that they can be asked for once the query has been rewritten."""
        for root in (root for block in self._blocks for root in block.roots):
            self.of(root)

    def of_unlisted(self, block: Block, name: str) -> Measure:
        """Return the measure of a column of figures in a block whose columns are not worked out, such as a PIVOT."""
        named = [field for field in block.fields if field.name == name]
        if len(named) == 1:
            return self.of(named[0])
        table = block.node.from_table
        if table and len(table.aggregates) == 1 and all(item.is_plain_star for item in block.node.items):
            keys = [field for each in self._blocks if each.pivot is table for field in _input_fields(each)]
            return self.of(next((key for key in keys if key.name == name), None) or table.aggregates[0])
        return self._of_unbound(name)

    def meetings(self) -> list[Meeting]:
        """Find where figures are added, subtracted or compared."""
        found = []
        for node in (node for block in self._blocks for node in block.nodes):
            if node.comparison or node.function in ("+", "-", "greatest", "least") or node.kind == "coalesce":
                found.append(Meeting([self.of(part) for part in node.operands], bool(node.comparison)))
        return found

    def _of_field(self, field: Field) -> Measure:
        if field.base:
            return _of_origin(field.base)
        if field.expression:
            return self.of(field.expression)
        return measure.common([self.of(inner) for inner in field.inputs])

    def _of_expression(self, node: Expression) -> Measure:
        if field := field_of(node):
            return self.of(field)
        if node.kind == "constant":
            written = node.number or "0"
            return measure.constant(Fraction(written)) if _PLAIN_NUMBER.fullmatch(written) else PLAIN
        if node.kind == "column":
            return self._of_unbound(node.path[-1])
        if node.kind in ("star", "position"):
            return self._untraced
        if node.kind == "subquery":
            block = block_of(node) if node.subquery_kind == "scalar" else None
            return PLAIN if block is None else self.of(block.fields[0]) if block.fields else self._of_unbound("")
        if node.is_test or node.function in COUNTS:  # a test that is added up counts the rows that pass it
            return COUNT
        if node.alternatives:
            choices = [self.of(choice) for choice in node.alternatives]
            is_flag = all(choice.kind == "constant" and choice.factor in (0, 1) for choice in choices)
            return COUNT if is_flag else measure.common(choices)
        if node.kind in ("cast", "try"):
            return self.of(node.operands[0])
        return self._of_call(node)

    def _of_call(self, node: Expression) -> Measure:
        name = node.function
        if name in _NO_UNIT:
            return PLAIN
        parts = [self.of(part) for part in (node.arguments if name else node.operands)]
        if name in _KEEP_FIRST and parts:
            is_value = parts[0].kind != "constant" or not node.order_keys  # else WITHIN GROUP (ORDER BY value)
            first = parts[0] if is_value else self.of(node.order_keys[0])
            if name in ADDING and first.kind == "constant":
                return COUNT if first.factor == 1 and name in SUMS else PLAIN
            return first
        if name in ("+", "-") and len(parts) == 1:
            return parts[0]
        if name in ("+", "-", "list_value") or node.kind == "array":
            return measure.common(parts)
        if name in ("*", "/", "//") and len(parts) == 2:
            return (measure.product if name == "*" else measure.quotient)(*parts)
        return measure.unknown(parts)

    def _of_unbound(self, name: str) -> Measure:
        """Return the measure of a column that the binder does not know: that of an UNPIVOT's values, or none."""
        for block in self._blocks:
            if block.pivot and fold(name) in map(fold, block.pivot.unpivot_values):
                listed = [field_of(root) for root in block.roots]  # a star among them may stand for any figure
                fields = listed if all(listed) else list(filter(_is_figure, _input_fields(block)))
                if fields:
                    return measure.common([self.of(field) for field in fields if field])
            if block.pivot and (kept := [each for each in _input_fields(block) if fold(each.name or "") == fold(name)]):
                return self.of(kept[0])
        return self._untraced if any(map(_hides_columns, self._blocks)) else PLAIN


def _hides_columns(block: Block) -> bool:
    """Return whether a block has columns that are not worked out, and that may hold a table's figures."""
    made = (value for from_item in block.from_items if not from_item.complete for value in from_item.node.expressions)
    return not block.complete or any(value.contains("column", "subquery") for value in made)


def _input_fields(block: Block) -> list[Field]:
    return [field for from_item in block.from_items for field in from_item.fields]


def _is_figure(field: Field) -> bool:
    return not field.origin or field.origin.column.type in NUMBER_TYPES


def _of_origin(origin: Origin) -> Measure:
    """Return a column's measure. One of `__cells` has the scale of the table's column that was read from it."""
    relation, column = origin
    if relation.kind == "cells":
        scales = (each.scale for each in relation.members[0].table.columns if each.letter == column.name)
        return measure.of_column(Origin(relation, replace(column, scale=max(scales, default=1))))
    return measure.of_column(origin)
