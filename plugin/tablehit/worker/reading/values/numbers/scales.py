"""Gives each column of numbers the scale and the currency that its header or its table's title states."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.common.text import listing
from tablehit.options import NUMBER_TYPES
from tablehit.worker.currencies import CURRENCIES, scale_text
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.numbers.scale_words import Scale, parse_scale, stated_scales
from tablehit.worker.reading.values.typed import TypedColumn
from tablehit.worker.reading.values.vocabulary import DATE_HEADER, KEY_HEADER, MEASURES, MONEY_HEADER

_EXCEPT = Pattern(r"(?i)\b(?:except|excluding|other than|sauf|außer|ausgenommen|excepto|salvo|exceto)\b|除")
_ALL_FIGURES = Pattern(
    r"(?i)(?:figures|amounts|values|numbers|beträge|angaben|montants)\b.{0,30}\b(?:in|en)\b|[单単]位"
)
_PERCENT = r"(?<![\d.])(?<!\d )[%‰]|percent|per cent|\bpct\b|prozent|pourcent|porcent|率|占比|比例|比重"
_PER_UNIT = r"\b(?:per(?! diem| annum| year| month| quarter| budget| books)|pro|par|por|je) \w|\b[ed]ps\b|每|人均"
_NEVER_SCALED = Pattern(
    rf"(?i){_PERCENT}|{_PER_UNIT}|\b(?:ratio|index|rank|score|age|notes?|page|line|latitude|longitude|bps|multiple"
    r"|account|(?:unit|share|average|avg) (?:price|cost)|cost cent(?:re|er))\W*$"
    r"|^(?:month|week|quarter|period|day)$|单价|附注"
)
_OTHER_ROW = Pattern(rf"(?i){_PERCENT}|{_PER_UNIT}|\bratio\b|share price")
_RATE_IF_SMALL = Pattern(
    r"(?i)margin|\bshare\b|growth|\brate\b|yield|\byoy\b|cagr|\bro[aei]\b|anteil|marge|taux|同比|增速"
)
_COUNTS = Pattern(
    r"(?i)\b(?:head ?count|ftes?|number of|no\. of|count|qty|quantity|anzahl|mitarbeiter|effectifs?)\b|#|人数|数量|件数"
    r"|(?:^|\d |total )(?:staff|employees|people|units(?: sold)?|volume|stores|shops|customers|orders|shares|hours|days"
    r"|years|months)\W*(?:\d[\d/]*)?$"
)
_BRACKETED = Pattern(r"[(\[]([^()\[\]]+)[)\]]")
_FILLER = frozenset(("and", "for", "per", "data", "amounts", "amount", "figures", "where", "which", "otherwise", "the"))
_MOST_LABELS = 500
_MOST_ROWS = 20


def with_scales(
    columns: dict[str, TypedColumn], row_numbers: pa.Array, titles: Sequence[str], footnotes: Sequence[str] = ()
) -> dict[str, TypedColumn]:
    """Return a table's columns, by name, with `scale` and `unit` set from their names and from the text around it.

    A column's own name comes first. A title, the header over the labels, or a footnote about all figures reaches only
    the columns of amounts: not percentages, per-share figures, codes or what it names as exceptions.
    """
    numbers = {name: column for name, column in columns.items() if column.type in NUMBER_TYPES and column.unit != "%"}
    if not numbers:
        return columns
    stub = [name for name in list(columns)[:1] if columns[name].type == "text"]
    title = _Title([*stub, *reversed(titles), *filter(_ALL_FIGURES.search, footnotes)], list(numbers))
    stated = {name: _own_scale(name) for name in numbers}
    unscaled = [name for name in numbers if stated[name].factor == 1]
    if len(unscaled) < len(numbers):  # a column with no name may then have lost its own scale with it
        unscaled = [name for name in unscaled if not name.startswith("column_")]
    reached = [name for name in unscaled if title.reaches(name, stated[name], numbers[name])]
    notes = []
    if reached and title.scale.factor > 1 and (rows := title.other_rows(columns, reached, row_numbers)):
        notes.append(title.exceptions_note(reached, rows))
    else:
        stated |= {name: Scale(title.scale.factor, stated[name].currency or title.scale.currency) for name in reached}
    if title.unclear and unscaled:
        text = "The titles give several scales, and it is not certain which of them these figures are on."
        notes.append(Note(text, tuple(unscaled), code="several_scales"))
    scaled = {name: _scaled(numbers[name], stated[name]) for name in numbers}
    if fuller := tuple(name for name in numbers if scaled[name].scale != stated[name].factor):
        text = "The sheet's format shortens these figures. They are given as stored, not on the scale of their heading."
        notes.append(Note(text, fuller, code="stored_in_full"))
    first = next(iter(scaled))
    return columns | scaled | {first: replace(scaled[first], notes=[*scaled[first].notes, *notes])}


class _Title:
    """The scale that the text around a table states, and what it leaves out."""

    def __init__(self, texts: list[str], names: list[str]) -> None:
        stated = [(parse_scale(parts[0]), parts) for parts in (_EXCEPT.split(text) for text in texts)]
        scale, parts = next((pair for pair in stated if pair[0].factor > 1), (Scale(), [""]))
        currencies = {found.currency for found, _ in stated if found.currency}
        self.scale = Scale(scale.factor, scale.currency or (currencies.pop() if len(currencies) == 1 else None))
        self.unclear = len({found.factor for _, own in stated for found in stated_scales(own[0])} - {1}) > 1
        excepted = re.sub(r"(?i)per[- ]\w+|\).*", " ", " ".join(parts[1:]))
        self._excepted = _stems(excepted) - _stems(" ".join(_FILLER))
        self._is_money = self.scale != Scale() and bool(
            self.scale.currency or any(map(MONEY_HEADER.search, [*texts, *names]))
        )

    def reaches(self, name: str, own: Scale, column: TypedColumn) -> bool:
        """Tell whether the title's scale is that of a column whose name gives none."""
        if self.scale == Scale() or (column.unit and column.unit not in CURRENCIES.values()):
            return False
        name = name.replace("_", " ").replace("-", " ")
        measured = any(unit in MEASURES for unit in _BRACKETED.findall(name))
        if (KEY_HEADER.search(name)) or DATE_HEADER.fullmatch(name):
            return False
        if self.unclear:
            return bool(self.scale.currency and MONEY_HEADER.search(name) and not _NEVER_SCALED.search(name))
        if measured or _NEVER_SCALED.search(name) or self._is_exception(name):
            return False
        low, high = (value.as_py() or 0 for value in pc.min_max(column.data.cast(pa.float64(), safe=False)).values())
        if name.startswith("column ") and column.type == "integer" and 1900 <= low <= high <= 2100:
            return False
        return not (_RATE_IF_SMALL.search(name) and not own.currency and -100 <= low <= high <= 100)

    def other_rows(self, columns: dict[str, TypedColumn], reached: list[str], row_numbers: pa.Array) -> list[int]:
        """Find the rows whose label puts them on another scale, such as earnings per share in a statement."""
        texts = [column.data.to_pylist() for column in columns.values() if column.type == "text"]
        if len(row_numbers) > _MOST_LABELS:
            return []
        filled = columns[reached[0]].data.is_valid().to_pylist()
        rows = zip(row_numbers.to_pylist(), filled, *texts[:1], *texts[1:][-1:], strict=True)
        return [number for number, has_figure, *labels in rows if has_figure and any(map(self._is_other_row, labels))]

    def exceptions_note(self, names: list[str], rows: list[int]) -> Note:
        text = (
            f"Figures are as written, in {scale_text(*self.scale)}, except for per-share figures, percentages and "
            f"counts (in {'row' if len(rows) == 1 else 'rows'} {listing(rows, 5)})."
        )
        return Note(text, tuple(names), code="scale_with_exceptions", rows=tuple(rows[:_MOST_ROWS]))

    def _is_other_row(self, label: str | None) -> bool:
        if not label or len(label) > 100:
            return False
        other_scale = parse_scale(label).factor not in (1, self.scale.factor)
        counted = self._is_money and re.search(r"(?i)head ?count|\bftes?\b|number of|人数", label)
        if counted and re.search(r"(?i)costs?|expense|related|budget", label):
            return False
        return bool(other_scale or counted or _OTHER_ROW.search(label.replace("-", " ")) or self._names(label))

    def _is_exception(self, name: str) -> bool:
        return self._names(name) or bool(self._is_money and _COUNTS.search(name) and not MONEY_HEADER.search(name))

    def _names(self, text: str) -> bool:
        """Tell whether the title's list of exceptions has a word of this text, which is no sum of money."""
        return bool(self._excepted and self._excepted & _stems(text) and not MONEY_HEADER.search(text))


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W\d_]{3,}", text.lower())}


def _own_scale(name: str) -> Scale:
    """Return the scale in a column's name, unless a lower level of its header makes it a percentage."""
    return Scale() if re.search(r"(?i)(?:%|percent|per cent)\W*(?:change|growth)?\W*$", name) else parse_scale(name)


def _scaled(column: TypedColumn, stated: Scale) -> TypedColumn:
    """Return a column with the scale that is stated for what it shows, less what its cells or format already apply."""
    factor = 1 if column.in_full else max(stated.factor // column.divisor, 1)
    return replace(column, scale=factor, unit=column.unit or stated.currency)
