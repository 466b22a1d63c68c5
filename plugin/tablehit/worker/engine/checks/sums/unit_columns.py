"""Finds the columns that give each row's unit or scale, and the figures that they speak for."""

import re
from typing import NamedTuple

from tablehit.common.name_words import names_a_code, words
from tablehit.options import NUMBER_TYPES
from tablehit.worker.engine.checks.rows import names_a_period
from tablehit.worker.engine.evidence.units.measure import is_count
from tablehit.worker.engine.relations import Relation
from tablehit.worker.tables import Column

_SAMPLED_CELLS = 500

_SURE_HEADING = re.compile(
    r"\b(uom|units? of measure(ment)?|(measure(ment)?|value|result) units?|unit measure|scalar factor|ma(ß|ss)einheit"
    r"|mengeneinheit|unité de mesure|unidad de medida)$|[计計]量[单單]位"
)
_HEADING = re.compile(r"\b(units?|scale|multiplier|magnitude|einheit|unité|unidad|unidade|unità|eenheid)$|[单単單]位$")
"""These also head business units and pay scales, so the cells must agree."""
_TALLY = re.compile(r"^(no|number of|decimals)\b")
_PRICE = re.compile(r"\b(prices?|costs?|rate|tariff|prix|precio)\b|preis|[价價]")
_QUANTITY = re.compile(r"\b(volume|weight|stock|on hand|usage|consumption|cantidad|quantité)\b|bestand|[量存]")
_VALUE = re.compile(r"\b(value|amount|result|reading|wert|valeur|valor)\b|[值値额額]|(^|\D)(19|20)\d\d(\D|$)")


class UnitColumn(NamedTuple):
    """A text column that says what some of its table's figures are counted in."""

    column: Column
    figures: list[Column]
    is_label: bool = False
    """It names the rows, and only some of its cells state a scale, as `Revenue ($ millions)` does."""


def unit_columns(relation: Relation) -> list[UnitColumn]:
    """Return a table's columns of units. Currencies alone are left to `mixed_currency`."""
    figures = [column for column in relation.columns if _is_bare_figure(column)]
    texts = [column for column in relation.columns if column.type == "text" and column.letter] if figures else []
    found = [
        UnitColumn(column, _measured(figures, any(scale_of(cell) > 1 for cell in _cells(relation, column))))
        for column in texts
        if _holds_units(relation, column)
    ]
    if texts and not found and relation.data.num_rows <= _SAMPLED_CELLS:
        bracketed = (cell for cell in _cells(relation, texts[0]) if cell.endswith((")", "）")))
        if any(scale_of(cell) > 1 for cell in bracketed):
            return [UnitColumn(texts[0], figures, is_label=True)]
    return found


def scale_of(label: str) -> int:
    """Return the factor that a unit or a row's label states.

    >>> [scale_of(label) for label in ("USD thousands", "millions", "Sales (€m)", "m", "kg")]
    [1000, 1000000, 1000000, 1, 1]
    """
    from tablehit.worker.reading.values.numbers.scale_words import parse_scale  # it loads the reader

    return parse_scale(label).factor


def _is_bare_figure(column: Column) -> bool:
    """Return whether a column holds amounts that have no unit or scale of their own."""
    is_number = column.type in NUMBER_TYPES and not column.name.startswith("_")
    is_tally = _TALLY.search(_name(column))
    return is_number and not (column.unit or column.scale != 1 or names_a_code(column.name) or is_tally)


def _holds_units(relation: Relation, column: Column) -> bool:
    if _SURE_HEADING.search(name := _name(column)):
        return True
    if not _HEADING.search(name):
        return False
    from tablehit.worker.reading.values.numbers.scale_words import names_a_unit  # it loads the reader

    cells = _cells(relation, column)
    return 2 * sum(map(names_a_unit, cells)) >= len(cells) > 0


def _measured(figures: list[Column], has_scales: bool) -> list[Column]:
    """Choose the figures that a unit is for: quantities if there are any, or else values, but never prices."""
    figures = [column for column in figures if not names_a_period(column.name) or _VALUE.search(column.name)]
    others = [column for column in figures if has_scales or not _PRICE.search(_name(column))]
    quantities = [column for column in others if is_count(column.name) or _QUANTITY.search(_name(column))]
    if quantities and not has_scales:
        return quantities
    if others != figures:  # beside a price, an amount is money
        return []
    if values := [column for column in others if _VALUE.search(_name(column))]:
        return values
    return others if has_scales or len(others) == 1 else []


def _cells(relation: Relation, column: Column) -> set[str]:
    return set(filter(None, relation.data[column.name][:_SAMPLED_CELLS].to_pylist()))


def _name(column: Column) -> str:
    return " ".join(words(column.name))
