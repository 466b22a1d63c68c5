"""Chooses a chart from a result's shape, and writes its Vega-Lite spec."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from tablehit.common.protocol import Json
from tablehit.common.text import one_line
from tablehit.errors import TablehitError
from tablehit.options import NUMBER_TYPES
from tablehit.render.figures import unit_name
from tablehit.results import SqlResult

MOST_POINTS = 5000

_MOST_BARS = 100
_MOST_SERIES = 10
_UPRIGHT_BARS = 12
_YEAR_NAME = re.compile(r"year|yr|^f?y$|年|jahr|ann[eéo]|año|год", re.IGNORECASE)
_YEARS = range(1800, 2200)


@dataclass(frozen=True)
class _ResultColumn:
    name: str
    type: str
    cells: list[str | None]

    @property
    def is_number(self) -> bool:
        return self.type in NUMBER_TYPES

    @property
    def is_date(self) -> bool:
        return self.type in ("date", "timestamp")

    @property
    def is_period(self) -> bool:
        """Whether it holds years, or text such as 2024-03 and 2024-Q1."""
        starts = [cell[:4] for cell in self.cells if cell and (len(cell) == 4 or cell[4:5] in ("-", "年"))]
        years = [start for start in starts if start.isdecimal() and int(start) in _YEARS]
        named = self.type == "text" or (self.type == "integer" and bool(_YEAR_NAME.search(self.name)))
        return named and 0 < len(years) == len(self.cells) - self.cells.count(None)


def chart_spec(result: SqlResult) -> Json:
    """Return a Vega-Lite spec with the data inline: a line over time, a scatter of two numbers, or else bars."""
    if not isinstance(result, SqlResult):
        raise _refusal("it needs the result of a query. For an answer, pass its `result`.")
    if result.result_rows > MOST_POINTS:
        raise _refusal(f"it needs the whole result, of {MOST_POINTS:,} rows at most. Group the rows further.")
    if result.truncated or result.offset:
        raise _refusal(f"it needs the whole result, and this is one page. Ask for all {result.result_rows:,} rows.")
    labels, measures = _labels_and_measures(_columns(result))
    if not result.rows or not measures:
        raise _refusal("the result needs a column of numbers, and at least one row.")
    if not labels and len(result.rows) > 1 and len(measures) == 2:
        return _scatter(measures[0], measures[1], None)
    if not labels and len(result.rows) == 1:
        figures = _ResultColumn("", measures[0].type, [measure.cells[0] for measure in measures])
        return _bars(_ResultColumn("", "text", [measure.name for measure in measures]), None, figures)
    if len(labels) == 1 and len(measures) == 2 and not _is_distinct(labels):
        return _scatter(measures[0], measures[1], labels[0])
    if not labels or len(labels) + (len(measures) > 1) > 2 or not _is_distinct(labels):
        raise _refusal("it needs one row for each label, and either one label or one number for each pair of labels.")
    x, series, y = (labels[0], labels[1] if labels[1:] else None, measures[0])
    if len(measures) > 1:
        x, series, y = _unpivot(x, measures)
    if series and len(set(series.cells)) > _MOST_SERIES:
        raise _refusal(f"it can tell {_MOST_SERIES} series apart, and the result has more.")
    return _line(x, series, y) if (x.is_date or x.is_period) and len(set(x.cells)) > 2 else _bars(x, series, y)


def _columns(result: SqlResult) -> list[_ResultColumn]:
    """Return the columns, each with its unit and scale in its name.

    Figures on different scales are brought to full units, so that they can share an axis.
    """
    units = result.units or [None] * len(result.columns)
    scales = [scale or 1 for scale in result.scales or [1] * len(result.columns)]
    columns = [
        _ResultColumn(one_line(name), kind, [row[at] for row in result.rows])
        for at, (name, kind) in enumerate(zip(result.columns, result.types, strict=True))
    ]
    measures = _labels_and_measures(columns)[1]
    mixed = len({scale for column, scale in zip(columns, scales, strict=True) if column in measures}) > 1
    return [_with_unit(*each, in_full=mixed) for each in zip(columns, units, scales, strict=True)]


def _with_unit(column: _ResultColumn, unit: str | None, scale: int, *, in_full: bool) -> _ResultColumn:
    """Return a column whose name says what its figures are in, unless it already does."""
    factor, label = 1, unit_name(unit and one_line(unit), scale)
    if unit in ("%", "percent"):
        factor, label = 100 if unit == "%" else 1, "%"
    elif in_full and scale != 1:
        factor, label = scale, f"full {one_line(unit or 'units')}"
    is_said = all(word in column.name.casefold() for word in label.casefold().split())
    cells = column.cells if factor == 1 else [cell and str(Decimal(cell) * factor) for cell in column.cells]
    return _ResultColumn(column.name if is_said else f"{column.name}, in {label}", column.type, cells)


def _labels_and_measures(columns: list[_ResultColumn]) -> tuple[list[_ResultColumn], list[_ResultColumn]]:
    """Split the columns into labels, time first, and measures.

    A leading column of distinct whole numbers, such as a month, is a label.
    """
    labels = [column for column in columns if not column.is_number or (column.is_period and column is not columns[-1])]
    if (
        not labels
        and columns[1:]
        and columns[0].type == "integer"
        and columns[0].cells[1:]
        and _is_distinct(columns[:1])
    ):
        labels = columns[:1]
    measures = [column for column in columns if not any(column is label for label in labels)]
    return sorted(labels, key=lambda label: not (label.is_date or label.is_period)), measures


def _is_distinct(labels: list[_ResultColumn]) -> bool:
    """Return whether no two rows have the same labels."""
    return len(set(zip(*(label.cells for label in labels), strict=True))) == len(labels[0].cells)


def _unpivot(x: _ResultColumn, measures: list[_ResultColumn]) -> tuple[_ResultColumn, _ResultColumn, _ResultColumn]:
    """Return several measures as one, with their names as the series."""
    return (
        _ResultColumn(x.name, x.type, x.cells * len(measures)),
        _ResultColumn("", "text", [measure.name for measure in measures for _ in x.cells]),
        _ResultColumn("", "decimal", [cell for measure in measures for cell in measure.cells]),
    )


def _bars(x: _ResultColumn, series: _ResultColumn | None, y: _ResultColumn) -> Json:
    names = set(map(_label, x.cells))
    if len(names) > _MOST_BARS:
        raise _refusal(f"it can show {_MOST_BARS} bars, and the result has {len(names):,}. Keep the largest.")
    upright = len(names) <= _UPRIGHT_BARS and len(names) * max(len(name.encode()) for name in names) <= 90
    along, across = ("x", "y") if upright else ("y", "x")
    encoding = {
        along: _channel("x", x, "nominal") | {"sort": None, "axis": {"labelAngle": 0, "labelLimit": 260}},
        across: _channel("y", y, "quantitative"),
    }
    if series:
        encoding[f"{along}Offset"] = {"field": "series", "sort": None}
    size = {} if upright else {"height": {"step": 14 if series else 22}}
    return _spec({"type": "bar"}, encoding, list(map(_label, x.cells)), y, series) | size


def _line(x: _ResultColumn, series: _ResultColumn | None, y: _ResultColumn) -> Json:
    if x.is_date:  # read and shown as UTC, so that no viewer's time zone moves a date
        along = _channel("x", x, "temporal") | {"scale": {"type": "utc"}}
        places = [cell and (cell if x.type == "date" else cell[:19].replace(" ", "T") + "Z") for cell in x.cells]
    else:
        along = _channel("x", x, "ordinal") | {"axis": {"labelAngle": 0, "labelOverlap": True, "labelSeparation": 8}}
        places = list(map(_label, x.cells))
        along["sort"] = sorted(set(map(_label, x.cells)), key=lambda name: list(map(int, re.findall(r"\d+", name))))
    mark = {"type": "line", "point": len(x.cells) <= _MOST_BARS}
    return _spec(mark, {"x": along, "y": _channel("y", y, "quantitative")}, places, y, series)


def _scatter(x: _ResultColumn, y: _ResultColumn, series: _ResultColumn | None) -> Json:
    free = {"scale": {"zero": False}}
    encoding = {"x": _channel("x", x, "quantitative") | free, "y": _channel("y", y, "quantitative") | free}
    series = series if series and len(set(series.cells)) <= _MOST_SERIES else None
    return _spec({"type": "circle"}, encoding, list(map(_number, x.cells)), y, series)


def _spec(mark: Json, encoding: Json, places: list[Any], y: _ResultColumn, series: _ResultColumn | None) -> Json:
    """Assemble a spec. Fields have fixed names, since Vega-Lite reads a dot or a bracket in a name as a path."""
    values = [{"x": place, "y": _number(cell)} for place, cell in zip(places, y.cells, strict=True)]
    if series:
        encoding["color"] = _channel("series", series, "nominal") | {"sort": None}
        values = [value | {"series": _label(cell)} for value, cell in zip(values, series.cells, strict=True)]
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "width": 600,
        "height": 340,
        "data": {"values": values},
        "mark": mark | {"tooltip": True},
        "encoding": encoding,
        "config": {"axis": {"labelFontSize": 12, "titleFontSize": 13}, "legend": {"labelFontSize": 12}},
    }


def _channel(field: str, column: _ResultColumn, kind: str) -> Json:
    """Return the encoding of one field. Its title has no backslash, which could end a string in an expression."""
    return {"field": field, "type": kind, "title": column.name.replace("\\", "＼") or None}


def _label(cell: str | None) -> str:
    return "(blank)" if cell is None else one_line(cell)


def _number(cell: str | None) -> float | None:
    return float(cell) if cell and math.isfinite(float(cell)) else None


def _refusal(reason: str) -> TablehitError:
    return TablehitError("invalid_argument", f"No chart can be drawn: {reason}")
