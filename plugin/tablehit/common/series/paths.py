"""What a table's path, sheet and title say: its period, its version, and the words that are left."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from tablehit.common.series.periods.period import NamedPeriod
from tablehit.common.series.periods.reading import Habits, find_periods, period_of, refined
from tablehit.common.series.periods.words import PRINTED
from tablehit.common.series.shapes import TableShape
from tablehit.common.series.version_marks import Version, find_version
from tablehit.common.series.vocabulary import END, FILLERS, SITES, START, folded
from tablehit.common.table_names import split_path

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_JOINT = "\x1f"
"""Put where camel case starts a word. Patterns take it for a space, and it is dropped from the words that are left."""
_WORD = re.compile(rf"[^\W_](?:[^\W_]|{_JOINT})*")
_LETTERS = re.compile(r"[^\W\d_]+")
_PRINTED = re.compile(rf"{START}(?:{PRINTED}){END}[^\d\n]{{0,24}}$")
_LONGEST_TITLE = 300


class Part(NamedTuple):
    """What one folder's, file's or sheet's name says, or a title."""

    period: NamedPeriod | None
    version: Version
    words: tuple[str, ...]
    """The rest, as it is written."""
    pattern: tuple[str, ...]
    """The rest in folded words, without numbers: what the names of one series have in common."""
    all_words: tuple[str, ...]
    """`words` and those of the period, for when that turns out to be none."""


@dataclass(frozen=True)
class Place:
    """What is said of one table."""

    folders: tuple[Part, ...]
    stem: Part
    sheet: Part
    title: Part
    period: NamedPeriod | None
    """What all but the title say together."""
    version: Version

    @property
    def parts(self) -> tuple[Part, ...]:
        return (*self.folders, self.stem, self.sheet)


def read_places(shapes: Sequence[TableShape]) -> Sequence[Place]:
    """Read the paths, sheets and titles of tables that are likely to be named in the same way."""
    return _read_places(tuple((shape.file, shape.sheet, shape.title) for shape in shapes))


@lru_cache(maxsize=1 << 11)
def _read_places(tables: tuple[tuple[str, str | None, str | None], ...]) -> Sequence[Place]:
    """Return the places of tables. They are kept, since most folders stay as they were when a collection changes."""
    names = [[*split_path(file), sheet or ""] for file, sheet, _ in tables]
    titles = [(title or "")[:_LONGEST_TITLE] for _, _, title in tables]
    habits = Habits.of([_prepared(name)[1] for name in path] for path in names)
    title_habits = Habits.of([_prepared(title)[1]] for title in set(titles))
    return [
        _place([read_part(name, habits) for name in path], read_part(title, title_habits, is_title=True))
        for path, title in zip(names, titles, strict=True)
    ]


def read_names(names: Sequence[str]) -> list[Part]:
    """Read names that are written in the same way, such as those of one table's columns."""
    habits = Habits.of([_prepared(name)[1]] for name in names)
    return [read_part(name, habits) for name in names]


@lru_cache(maxsize=1 << 15)
def read_part(text: str, habits: Habits, *, is_title: bool = False) -> Part:
    """Split one name or title into its period, its version and the rest.

    >>> part = read_part("Sales_Leeds_Mar2026 FINAL (2)", Habits())
    >>> part.period.label, part.version.is_explicit, part.words
    ('2026-03', True, ('Sales', 'Leeds'))
    """
    written, plain = _prepared(text)
    mentions = find_periods(plain, habits)
    wanted = [mention for mention in mentions if not (is_title and _PRINTED.search(plain, 0, mention.start))]
    period, stamp = period_of(plain, wanted)
    all_words = _words(find_version(written, is_title=is_title)[1]) if mentions else None
    for start, end, _ in mentions:
        written = written[:start] + " " * (end - start) + written[end:]
    version, written = find_version(written, is_title=is_title)
    version = version._replace(stamp=stamp.days.first if stamp else date.min)
    words = _words(written)
    return Part(period, version, words, tuple(_LETTERS.findall(folded(written))), all_words or words)


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.replace(_JOINT, "") for word in _WORD.findall(text))


@lru_cache(maxsize=1 << 15)
def _prepared(text: str) -> tuple[str, str]:
    """Return a text with its words parted, as written and folded. Both have the same length."""
    written = _CAMEL.sub(_JOINT, unicodedata.normalize("NFKC", text))
    return written, folded(written).replace(_JOINT, " ")


def _place(parts: list[Part], title: Part) -> Place:
    """Put together what each part says, from the outermost folder to the sheet."""
    period, version = None, title.version
    for at, part in enumerate(parts):
        if not part.period and period and (numbered := _numbered_within(period, part, is_stem=at == len(parts) - 2)):
            part = parts[at] = numbered
        if period and part.period and _is_stamp(part.period, period):
            version = version._replace(stamp=part.period.days.first)
        else:
            period = refined(period, part.period)
        version = version.with_marks_of(part.version)
    return Place(tuple(parts[:-2]), parts[-2], parts[-1], title, period, version)


def _is_stamp(inner: NamedPeriod, outer: NamedPeriod) -> bool:
    """Return whether `inner` is the day of an export that is filed under an earlier month or quarter."""
    return inner.grain == "day" and outer.grain != "year" and inner.is_dated and inner.days.first > outer.days.last


def _numbered_within(outer: NamedPeriod, part: Part, *, is_stem: bool) -> Part | None:
    """Read a number as a month of the year in `outer`, or a day of its month: `2026/03`, or `2026/sales_03.csv`."""
    numbers = [word for word in part.words if word.isdecimal()]
    if len(numbers) != 1 or len(numbers[0]) > 2 or outer.grain not in ("year", "quarter", "month"):
        return None
    is_numbered_thing = SITES.found_in(part.pattern) or (part.pattern and part.pattern[-1] in FILLERS)
    if len(part.words) > 1 and (not is_stem or outer.grain == "month" or len(numbers[0]) < 2 or is_numbered_thing):
        return None
    number = int(numbers[0])
    if outer.grain == "month":
        period, most = replace(outer, grain="day", day=number), outer.days.days
    else:
        period, most = replace(outer, grain="fiscal_month" if outer.fiscal else "month", number=number), 12
    words = tuple(word for word in part.words if word not in numbers)
    return part._replace(period=period, words=words) if 1 <= number <= most else None
