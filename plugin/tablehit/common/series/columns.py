"""Lining up the columns of tables whose layout changed over time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from tablehit.common.series.paths import read_part
from tablehit.common.series.periods.reading import Habits
from tablehit.common.series.shapes import ColumnShape, TableShape
from tablehit.common.series.vocabulary import END, START, folded, folded_words
from tablehit.options import NUMBER_TYPES

_MEASURES = (
    # Words for one thing. Columns whose names are in different lines are never the same column.
    "qty quantity units unit pieces pcs volume count menge anzahl quantite cantidad 数量",
    "sales revenue turnover takings amount value total umsatz betrag montant ventes importe ventas 金额 销售额",
    "cost costs cogs spend expense kosten cout coste 成本",
    "price rate preis prix precio 单价",
    "discount discounts rebate rabatt remise descuento 折扣",
    "tax vat gst mwst tva iva 税额",
    "profit margin gewinn marge 利润",
    "refund refunds returns returned",
    "fee fees commission",
    "shipping freight postage",
)
_OPPOSITES = (
    ("net netto ex excl excluding", "gross brutto inc incl including"),
    ("actual actuals ist", "budget forecast plan planned target soll"),
    ("in received debit opening start min from", "out issued credit closing end max to"),
)
_SAME_UNIT = {"$": "usd", "€": "eur", "£": "gbp", "pct": "%", "percent": "%"}
_UNIT = re.compile(
    rf"[%$€£¥₹]|{START}(?:pct|percent|usd|eur|gbp|chf|jpy|cny|cad|aud|inr|sek|nok|dkk|pln|brl|mxn|cents|pence"
    rf"|kg|lbs?|tonnes|tons|km|miles|kwh|mwh|seconds|minutes|hours|days|litres|liters|gallons){END}"
)
_MOST_POOLED = 12
_MOST_RATIO = 3
"""How far apart the averages of a renamed column may be before and after, if nothing but its place speaks for it."""


@dataclass(frozen=True)
class SeriesColumn:
    """One column of a series."""

    name: str
    sources: tuple[ColumnShape | None, ...]
    """What it is in each table, or None where the table lacks it."""


def line_up(shapes: Sequence[TableShape], order: Sequence[int]) -> list[SeriesColumn]:
    """Return the columns of a series, each under its earliest name. `order` lists `shapes` from earliest to latest."""
    names: list[str] = []
    sources: list[list[ColumnShape | None]] = []
    known: dict[str, int] = {}
    layouts: dict[frozenset[str], list[TableShape]] = {}
    for at in order:
        layouts.setdefault(shapes[at].signature, []).append(shapes[at])
    previous = shapes[order[0]]
    for at in order:
        shape = shapes[at]
        if not shape.signature <= known.keys():
            taken = {known[name] for name in shape.signature if name in known}
            for old, new in renamed_columns(pooled(layouts[previous.signature]), pooled(layouts[shape.signature])):
                both = {old.name.casefold(), new.name.casefold()}
                if any(both <= signature for signature in layouts):
                    continue  # they stand side by side in some table, so they are two columns
                if new.name.casefold() not in known and (index := known[old.name.casefold()]) not in taken:
                    known[new.name.casefold()] = index
                    names[index] = _without_period(names[index], new.name) or names[index]
        for column in shape.columns:
            index = known.setdefault(column.name.casefold(), len(names))
            if index < len(names) and sources[index][at]:  # two names that each followed a third
                index = known[column.name.casefold()] = len(names)
            if index == len(names):
                names.append(column.name)
                sources.append([None] * len(shapes))
            sources[index][at] = column
        previous = shape
    return [SeriesColumn(name, tuple(columns)) for name, columns in zip(names, sources, strict=True)]


def pooled(shapes: Sequence[TableShape]) -> TableShape:
    """Return one shape with the measures of several that have the same columns, so that no odd one decides."""
    alike: dict[str, list[ColumnShape]] = {}
    for column in (column for shape in shapes[-_MOST_POOLED:] for column in shape.columns):
        alike.setdefault(column.name.casefold(), []).append(column)
    columns = (
        replace(
            max(parts, key=lambda part: part.filled),
            filled=sum(part.filled for part in parts),
            total=sum(part.total or 0 for part in parts),
            marks=tuple({mark for part in parts for mark in part.marks}),
        )
        for parts in alike.values()
    )
    return replace(shapes[-1], columns=tuple(columns))


def renamed_columns(
    old: TableShape, new: TableShape, *, by_place: bool = True
) -> list[tuple[ColumnShape, ColumnShape]]:
    """Return each column that `new` lacks with the column of `new` that it became, where there is good reason.

    That is the same words, or alike values together with an alike name or the same place between other columns.
    """
    gone = [column for column in old.columns if column.name.casefold() not in new.signature]
    come = [column for column in new.columns if column.name.casefold() not in old.signature]
    pairs: list[tuple[ColumnShape, ColumnShape]] = []

    def pair(one: ColumnShape, others: list[ColumnShape]) -> None:
        if len(others) == 1:
            pairs.append((one, others[0]))
            gone.remove(one)
            come.remove(others[0])

    for one in list(gone):
        pair(one, [other for other in come if _is_same_name(one.name, other.name)])
    if by_place:
        for one, other in _in_the_same_place(old, new, gone, come):
            pair(one, [other] if _may_be_same(one, other, _is_alike_name(one.name, other.name)) else [])
        for one in list(gone):
            alike = (other for other in come if _is_alike_name(one.name, other.name) or _share_texts(one, other))
            pair(one, [other for other in alike if _may_be_same(one, other, is_named=False)])
    return pairs


def _in_the_same_place(
    old: TableShape, new: TableShape, gone: list[ColumnShape], come: list[ColumnShape]
) -> list[tuple[ColumnShape, ColumnShape]]:
    """Pair off the unmatched columns that follow the same number of matched ones."""

    def runs(shape: TableShape, unmatched: list[ColumnShape]) -> Iterator[tuple[int, list[ColumnShape]]]:
        matched = 0
        for is_unmatched, run in groupby(shape.columns, set(unmatched).__contains__):
            if is_unmatched:
                yield matched, list(run)
            else:
                matched += len(list(run))

    later = dict(runs(new, come))
    return [pair for place, run in runs(old, gone) for pair in zip(run, later.get(place, ()), strict=False)]


def _is_same_name(one: str, other: str) -> bool:
    """Return whether names differ only in spacing and punctuation, or in the period that they name."""
    is_spelling = "".join(folded_words(one)) == "".join(folded_words(other))
    return (is_spelling and not _differ_in_unit(one, other)) or bool(_without_period(one, other))


def _differ_in_unit(one: str, other: str) -> bool:
    """Return whether only one name is of a percentage, or the names give different currencies or units."""
    first, second = ({_SAME_UNIT.get(unit, unit) for unit in _UNIT.findall(folded(name))} for name in (one, other))
    return ("%" in first) != ("%" in second) or bool(first and second and first != second)


def _share_texts(one: ColumnShape, other: ColumnShape) -> bool:
    shared = len(set(one.marks).intersection(other.marks))
    return shared > 0 and 2 * shared >= min(len(one.marks), len(other.marks))


def _without_period(one: str, other: str) -> str | None:
    """Return what `Sales Jan` and `Sales Feb` have in common, if two names differ in nothing but a period."""
    first, second = (read_part(name, Habits()) for name in (one, other))
    is_alike = first.period and second.period and first.words == second.words
    return " ".join(first.words) if is_alike else None


def _is_alike_name(one: str, other: str) -> bool:
    """Return whether names share a word, the start of one, or a meaning."""
    pairs = [(a, b) for a in folded_words(one) for b in folded_words(other) if min(len(a), len(b)) > 2]
    return any(a.startswith(b) or b.startswith(a) for a, b in pairs) or bool(_measures(one) & _measures(other))


def _measures(name: str) -> set[int]:
    return {at for at, line in enumerate(_MEASURES) if not set(line.split()).isdisjoint(folded_words(name))}


def _is_contradicted(one: str, other: str) -> bool:
    """Return whether names say that they are of different things, as net and gross, or 2025 and 2026, do."""
    words = [set(folded_words(name)) for name in (one, other)]
    for sides in _OPPOSITES:
        first, second = ([bool(each.intersection(side.split())) for side in sides] for each in words)
        if any(first) and any(second) and first != second:
            return True
    if _differ_in_unit(one, other) or all(read_part(name, Habits()).period for name in (one, other)):
        return True
    first_measures, second_measures = _measures(one), _measures(other)
    return bool(first_measures and second_measures and first_measures.isdisjoint(second_measures))


def _may_be_same(one: ColumnShape, other: ColumnShape, is_named: bool) -> bool:
    """Return whether two columns hold alike values. Less is asked if their names are alike too."""
    if _is_contradicted(one.name, other.name) or (one.unit and other.unit and one.unit != other.unit):
        return False
    if not one.filled or not other.filled:
        return is_named
    if one.type in NUMBER_TYPES and other.type in NUMBER_TYPES:
        low, high = sorted(abs(column.total or 0) / column.filled for column in (one, other))
        return is_named or high <= _MOST_RATIO * low
    if one.type == other.type == "text":
        return is_named or not set(one.marks).isdisjoint(other.marks)
    return one.type == other.type or {one.type, other.type} == {"date", "timestamp"}
