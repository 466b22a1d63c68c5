"""Finds the figure that decided a "which" when the query does not select it: the sales of the best seller."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from tablehit.common.protocol.evidence import FigureData
from tablehit.worker.engine.binding.scopes import Block, Field, FromItem, block_of, field_of
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.evidence.units.infer import Measures
from tablehit.worker.engine.evidence.units.measure import Measure
from tablehit.worker.engine.evidence.units.outputs import for_column, whole_scale
from tablehit.worker.engine.exact.number_types import Rounding
from tablehit.worker.engine.output.cell_text import average_text, column_type, float_text
from tablehit.worker.engine.output.paging import Page
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build, fingerprint
from tablehit.worker.engine.tree.functions import is_aggregate, names
from tablehit.worker.engine.tree.serialize import dump

MOST_FIGURES = 2
LONGEST_NAME = 60
AVERAGE = Rounding(sure=19, shown=12)
"""A decimal with more places than are sure here is an average, and is shown as one in a result would be."""

_EXTREMES = {
    **dict.fromkeys(names("arg_max argmax max_by"), "max"),
    **dict.fromkeys(names("arg_min argmin min_by"), "min"),
}
_RANKS = names("row_number rank dense_rank")


class _Decider(NamedTuple):
    path: tuple[FromItem, ...]
    """The subqueries that lead down to the block in which it decides."""
    value: Expression
    """The figure, as that block can select it."""
    written: Expression
    """The figure as the query has it, which gives its name and unit."""


class _Selected(NamedTuple):
    name: str
    measure: Measure
    type_output: int
    text_output: int


class DecidingFigures:
    """Selects, as hidden columns, the figures by which a query picks its rows.

    >>> sales = {"shop": ["a", "b", "b"], "amount": [5, 3, 4]}
    >>> [figure] = evidence_of("SELECT shop FROM t GROUP BY 1 ORDER BY sum(amount) DESC LIMIT 1", t=sales).deciding
    >>> figure.name, figure.values
    ('sum(amount)', ['7'])
    """

    def __init__(self, root: Block, measures: Measures, hidden: HiddenColumns, session: Session) -> None:
        self._measures = measures
        self._selected: list[_Selected] = []
        if not root.complete:
            return
        shown = {_identity(field) for field in root.fields}
        for path, value, written in _deciders(root, ()):
            if _identity(written) in shown or len(self._selected) == MOST_FIGURES or not _is_selectable(written):
                continue
            shown.add(_identity(written))
            if figure := hidden.expose(path, build.coalesce(value) if path else value):
                kind = hidden.add_output(build.call("typeof", figure))
                text = hidden.add_output(build.cast(figure, "VARCHAR"))
                if kind is not None and text is not None:
                    self._selected.append(_Selected(_name(written, session), measures.of(written), kind, text))

    def collect(self, page: Page) -> list[FigureData]:
        """Return the figures that are numbers or times, with a value for each row of the page."""
        figures: list[FigureData] = []
        for name, measure, type_output, text_output in self._selected if page.rows else ():
            kind = column_type(page.hidden_output(type_output)[0])
            if kind not in ("text", "boolean"):
                settled = for_column(measure, name, kind)
                self._measures.beside_result += [settled] if settled.scale else []
                values = [text and _cell(text, kind) for text in page.hidden_output(text_output)]
                figures.append(
                    {"name": name, "type": kind, "values": values, "unit": settled.unit, "scale": whole_scale(settled)}
                )
        return figures


def _deciders(block: Block, path: tuple[FromItem, ...]) -> Iterator[_Decider]:
    """Yield what picks the rows of a block, or of the subqueries whose rows it passes on."""
    node = block.node
    if not block.is_select:
        return
    if node.order and node.row_limit and (key := _sort_value(node.order[0].expression, block)):
        yield _Decider(path, key, key)
    for clause in (node.having, node.qualify, None if block.is_grouped else node.where):
        for test in clause.conjuncts if clause else ():
            yield from _of_test(test, path)
    for call in block.aggregates:
        if call.function in _EXTREMES and len(call.arguments) == 2:
            chosen, by = call.arguments
            extreme = build.instead(build.unordered(call), _EXTREMES[call.function], by)
            yield _Decider(path, build.restricted(extreme, build.not_null(chosen), distinct=False), by)
        elif call.function in ("first", "last") and call.order_keys:
            yield _Decider(path, build.instead(call, call.function, call.order_keys[0]), call.order_keys[0])
    for from_item in block.from_items if block.keeps_rows else ():
        if from_item.block and from_item.visible:
            yield from _deciders(from_item.block, (*path, from_item))


def _of_test(test: Expression, path: tuple[FromItem, ...]) -> Iterator[_Decider]:
    """Yield the `x` of `x = (SELECT max(x) ...)`, or of `rank() OVER (ORDER BY x) <= 3`."""
    if test.comparison not in ("=", "<=", "<", ">="):
        return
    for one, other in (test.operands, test.operands[::-1]):
        inner_path, made = _definition(one)
        if made and made.function in _RANKS and made.window_order and other.integer:
            key = made.window_order[0].expression
            yield _Decider(path + inner_path, key, key)
        elif test.comparison in ("=", ">=") and _is_extreme(other) and not _is_extreme(one):
            yield _Decider(path, one, one)


def _definition(value: Expression) -> tuple[tuple[FromItem, ...], Expression | None]:
    """Return the expression that a column stands for, and the subqueries that lead down to it."""
    path: tuple[FromItem, ...] = ()
    field = field_of(value)
    if field is None:
        return path, value
    while field.passed:
        path, field = (*path, field.from_item) if field.from_item else path, field.passed
    return path, field.expression


def _is_extreme(value: Expression) -> bool:
    """Return whether a value is the greatest or least of something, taken in a subquery or over a window."""
    if (block := block_of(value)) and value.subquery_kind == "scalar" and block.fields:
        made = block.fields[0].expression
        return block.node.row_limit == 1 or bool(made and (made.function in ("min", "max") or _is_extreme(made)))
    path, made = _definition(value)
    if made is None or made.function not in ("min", "max"):
        return False
    return made.kind == "window" or bool(path and path[-1].block and path[-1].block.is_single_row)


def _sort_value(key: Expression, block: Block) -> Expression | None:
    """Return what a sort key stands for, which may be a position or the alias of a select item."""
    position = key.integer or 0
    field = block.fields[position - 1] if block.complete and 0 < position <= len(block.fields) else field_of(key)
    if field in block.fields and field:
        return field.expression
    return None if key.kind == "constant" else key


def _identity(value: Expression | Field) -> object:
    """Return a key that is equal for a figure and for a column that shows it, rounded or under another name."""
    if isinstance(value, Field):
        inner = value.expression or value.passed
        return _identity(inner) if inner else value
    if field := field_of(value):
        return _identity(field)
    if value.function in ("round", "min", "max") and value.arguments and not value.filter and value.kind == "call":
        return _identity(value.arguments[0])
    return fingerprint(value)


def _is_selectable(value: Expression) -> bool:
    """Return whether a value reads the data, by names that mean the same in a select list, and is worth showing."""
    parts = list(value.walk())
    references = [part for part in parts if part.kind in ("column", "star", "position")]
    if not all(map(field_of, references)) or any(part.function == "random" for part in parts):
        return False
    origin = field.origin if (field := field_of(value)) else None
    if origin and (origin.column.type == "text" or not origin.column.letter):
        return False
    return bool(references) or any(map(is_aggregate, parts))


def _name(value: Expression, session: Session) -> str:
    """Return a figure's alias or column name, or else its SQL."""
    if name := value.alias or (value.path[-1] if value.path else ""):
        return name
    plain = value.substitute(lambda part: build.column(part.path[-1]) if part.path else None)
    sql = session.to_sql(dump(build.select([plain]))).removeprefix("SELECT ").replace("count_star()", "count(*)")
    return sql if len(sql) <= LONGEST_NAME else "deciding figure"


def _cell(text: str, kind: str) -> str:
    """Return DuckDB's text for a value in the form that the result's own cells have."""
    if kind == "float":
        return float_text(float(text))
    if kind != "decimal":
        return text
    return average_text(text, AVERAGE) if len(text.partition(".")[2]) > AVERAGE.sure else f"{Decimal(text):f}"
