"""Cells that are words on their own, and figures or missing values in a column of figures."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.worker.reading import labels
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind, Shape
from tablehit.worker.reading.values.typed import ColumnInput
from tablehit.worker.reading.values.vocabulary import KEY_HEADER

_CATEGORY_HEADER = Pattern(
    r"(?i)\b(?:age|alter|size|grade|class|floor|level|type|category|group|band|model|name|route|line|stage|round|season"
    r"|week|pos|position|place|seat|gate|platform|unit|address|item|account|channel|größe|klasse|taille)s?\W*$"
)
_MOST_WORDS = 2
_FEWEST_VALUES = 3


def with_qualified_figures(column: ColumnInput) -> tuple[ColumnInput, list[Note]] | None:
    """Take `12.5 p`, `1.2K` and `>100` for figures, and `<5` for missing, if the column is otherwise numbers.

    A value below a limit may be anything down to nothing, so its limit is not a figure to add.
    """
    shapes = column.data.shape_counts
    qualified = [shape for shape in shapes if shape.qualified or shape.upper_bound]
    plain = [shape.number for shape in shapes if shape.number]
    multiples = [shape for shape in qualified if shape.qualified and shape.qualified.multiplied]
    if multiples and not any("." in shape.text or "illion" in shape.text for shape in multiples):
        return None  # `5K` and `12B` may be names
    if not qualified or not (plain or multiples) or KEY_HEADER.search(column.name):
        return None
    if _CATEGORY_HEADER.search(column.name.replace("_", " ")) or (
        column.name.startswith("column_") and any(shape.text[-1] == "+" for shape in qualified)
    ):
        return None
    if any(number.unit for number in plain) and any(shape.text.endswith(" p") for shape in qualified):
        return None  # pence
    cases = (
        ("upper_bounds", "has values below a limit, counted as missing.", lambda shape: shape.upper_bound),
        ("lower_bounds", "has values above a limit, read as that limit.", _is_lower_bound),
        ("flagged_figures", "has figures with a flag, read without it.", _is_flagged),
    )
    notes = [column.note(code, text, column.data.mask(test)) for code, text, test in cases if any(map(test, qualified))]

    def judge(shape: Shape) -> Shape:
        if shape.qualified:
            return Shape(shape.text, Kind.NUMBER, number=shape.qualified)
        return Shape(shape.text, Kind.MISSING) if shape.upper_bound else shape

    return _judged_again(column, judge), notes


def with_words_as_missing(column: ColumnInput) -> ColumnInput | None:
    """Take one or two words that repeat among measured figures for markers of a missing value.

    Among a few small whole numbers, or under a header such as `Size`, a word is a value like the others.
    """
    words: Counter[str] = Counter()
    for shape, rows in column.data.shape_counts.items():
        words[shape.text.casefold()] += rows if _is_word(shape) else 0
    words, figures = +words, column.count(_is_figure)
    if not 0 < len(words) <= _MOST_WORDS or max(words.values()) < 2 or 2 * figures < words.total():
        return None
    name = column.name.replace("_", " ")
    if KEY_HEADER.search(name) or _CATEGORY_HEADER.search(name) or any(map(labels.label_of, words)):
        return None
    cells = column.data.only(column.data.mask(_is_figure))
    values = len(pc.unique(cells.by_row(cells.texts)))
    small = all(shape.number and shape.number.bare and shape.number.digits <= 2 for shape in cells.shape_counts)
    years = all(shape.text == "9999" for shape in cells.shape_counts) and column.name.startswith("column_")
    if values < (5 * _FEWEST_VALUES if small else _FEWEST_VALUES) or years:
        return None
    return _judged_again(column, lambda shape: Shape(shape.text, Kind.MISSING) if _is_word(shape) else shape)


def _is_flagged(shape: Shape) -> bool:
    return bool(shape.qualified and not shape.qualified.multiplied and not _is_lower_bound(shape))


def _is_lower_bound(shape: Shape) -> bool:
    return bool(shape.qualified and (shape.text[0] in ">≥＞" or shape.text[-1] == "+"))


def _is_word(shape: Shape) -> bool:
    return shape.kind == Kind.WORD and "9" not in shape.text


def _is_figure(shape: Shape) -> bool:
    return shape.kind in (Kind.NUMBER, Kind.DATE)


def _judged_again(column: ColumnInput, judge: Callable[[Shape], Shape]) -> ColumnInput:
    data, aside = (replace(cells, shapes=list(map(judge, cells.shapes))) for cells in (column.data, column.aside))
    return replace(column, data=data, aside=aside)
