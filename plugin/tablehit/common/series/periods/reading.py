"""Finding the periods in a name or a title."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple, Self, get_args

from tablehit.common.series.periods import words
from tablehit.common.series.periods.period import Grain, NamedPeriod, spanning
from tablehit.common.series.shapes import DateRange
from tablehit.common.series.vocabulary import END, SITES, START

GRAINS: tuple[Grain, ...] = get_args(Grain)

_GAP = r"[\s_.,'/-]{0,3}"
_MARK = r"[_./ -]"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ANY_YEAR = r"(?P<year>(?:19|20)?\d\d)"
_SHORT_YEAR = rf"(?:{_GAP}(?P<year>[1-3]\d)(?!\d))?"
_MONTH_MARKS = "".join(map(chr, range(0xE001, 0xE00D)))
_MONTH = rf"(?P<number>[{_MONTH_MARKS}])\x01*+"
"""A month's name once `_with_months_marked` has replaced it."""
_NUMBER = r"(?P<number>\d\d?)"
_TWO = r"(?P<number>[01]\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er)?"
_TIME = r"(?:[t _-]{0,3}[0-2]\d[:.h_-]?[0-5]\d(?:[:.m_-]?[0-5]\d)?z?(?![\d_.-]?\d))?"
_OF = rf"{_GAP}(?:(?:of|de) )?"
_YEAR_MONTH = rf"{_YEAR}[_.-]?{_TWO}(?![_.-]\d)"
_MONTH_FIRST = r"(?<![\d_./-]\d[_./-])[01]?\d([_./-]?)(?:1[3-9]|[23]\d)\1 ?20\d\d"
_NUMERAL = r"(?P<number>\d\d?|十[一二]?|[一二三四五六七八九])"
_ORDINAL = rf"(?P<number>[1-4]|{START}(?:first|second|third|fourth|iv|i{{1,3}}))(?:st|nd|rd|th|er|e|o)?"


class _Form(NamedTuple):
    """One way to write a period."""

    grain: Grain
    pattern: str
    habit: str = ""
    """The field of `Habits` that must be true for it to apply."""
    fiscal: bool = False
    is_asian: bool = False


_FORMS = (
    # In this order, each taking its text from those that follow.
    _Form("day", rf"(?:{_YEAR}\s?[年년]\s?)?{_NUMERAL}\s?[月월]\s?{_DAY}\s?[日号일]", is_asian=True),
    _Form("day", rf"{_YEAR}(?P<mark>{_MARK}){_NUMBER}(?P=mark){_DAY}{_TIME}"),
    _Form("day", rf"{_YEAR}{_TWO}(?P<day>[0-3]\d){_TIME}"),
    _Form("day", rf"{_NUMBER}(?P<mark>[_./-]){_DAY}(?P=mark){_ANY_YEAR}", "month_first"),
    _Form("day", rf"{_DAY}(?P<mark>[_./-]){_NUMBER}(?P=mark){_ANY_YEAR}"),
    _Form("day", rf"{_TWO}(?P<day>[0-3]\d){_YEAR}", "month_first"),
    _Form("day", rf"(?P<day>[0-3]\d){_TWO}{_YEAR}"),
    _Form("day", rf"(?P<year>\d\d){_TWO}(?P<day>\d\d)", "short_days"),
    _Form("year", rf"{START}(?:{words.FISCAL_YEAR})?{_GAP}{_YEAR}[_/–-](?P<next>(?:19|20)\d\d)", fiscal=True),
    _Form("year", rf"{START}(?:{words.FISCAL_YEAR}){_GAP}{_ANY_YEAR}[_/–-]?(?P<next>\d\d)", fiscal=True),
    _Form(
        "year",
        rf"{START}(?:{words.FISCAL_YEAR}){_GAP}{_ANY_YEAR}|(?P<year2>(?:19|20)\d\d)\s?(?:年度|财年)",
        fiscal=True,
    ),
    _Form("year", rf"{_YEAR}[_/–-](?P<next>\d\d)", "split_years", fiscal=True),
    _Form("month", rf"{_NUMERAL}\s?[月월]份?|thang{_GAP}(?P<number2>\d\d?)"),
    _Form("quarter", rf"第?{_NUMERAL}\s?(?:季度?|四半期|분기)", is_asian=True),
    _Form("half", r"(?P<number>[上下])(?:半年|半?期)", is_asian=True),
    _Form("week", rf"第?{_NUMBER}\s?[周週주]", is_asian=True),
    _Form("quarter", rf"{_ORDINAL}{_GAP}(?:{words.QUARTER}){END}|(?P<number2>[1-4])[qt](?P<year>\d\d)?{END}"),
    _Form("quarter", rf"{START}(?:q|(?:{words.QUARTER}){_GAP})0?(?P<number>[1-4]){_SHORT_YEAR}"),
    _Form("half", rf"{_ORDINAL}{_GAP}(?:{words.HALF}){END}|{START}(?:{words.HALF}){_GAP}(?P<number2>[12])"),
    _Form("week", rf"{START}(?:{words.WEEK}){_GAP}{_NUMBER}"),
    _Form("fiscal_month", rf"{START}(?:period|periode|periodo){_GAP}{_NUMBER}"),
    _Form("month", rf"{START}(?:month|monat|mois|mes){_GAP}{_NUMBER}"),
    _Form("month", rf"\d\d?{_GAP}{_MONTH}(?:{_OF}{_YEAR})?", "numbered_months"),
    _Form("day", rf"{_DAY}{_OF}{_MONTH}{_OF}{_ANY_YEAR}"),
    _Form("day", rf"{_MONTH}{_GAP}{_DAY}[\s_.,-]{{1,3}}{_YEAR}"),
    _Form("month", rf"{_MONTH}{_OF}{_YEAR}"),
    _Form("day", rf"{_MONTH}{_GAP}{_DAY}", "days_after_months"),
    _Form("month", rf"{_MONTH}{_GAP}(?P<year>\d\d)"),
    _Form("day", rf"{_DAY}{_OF}{_MONTH}"),
    _Form("month", _MONTH),
    _Form("month", rf"{_YEAR}(?:[_./ m-]{_NUMBER}|(?P<number2>[01]\d))"),
    _Form("month", rf"{START}{_NUMBER}[_./-]{_YEAR}|(?P<number2>[01]\d) ?(?P<year2>20\d\d)"),
    _Form("month", rf"(?P<year>\d\d)[_.-]?{_TWO}", "short_year_first"),
    _Form("month", rf"{_TWO}[_.-]?(?P<year>\d\d)", "short_year_last"),
    _Form("year", rf"{_YEAR}[年년]?"),
)
_ANY_SIGN = rf"\d|\x01|[月季半期]|{words.QUARTER}|{words.HALF}"
_LETTERS: dict[str, Grain] = {"h": "half", "t": "quarter", "w": "week", "s": "week", "p": "fiscal_month", "m": "month"}
_LETTER_FORM = rf"{START}(?P<letter>[{''.join(_LETTERS)}]){_NUMBER}(?![\da-z])"


@dataclass(frozen=True)
class Habits:
    """How a set of names is written, where one name alone could be read in two ways."""

    months: frozenset[str] = frozenset()
    """The everyday words that are months here, such as Portuguese `out`."""
    month_first: bool = False
    """03-04-2026 is in March."""
    split_years: bool = True
    """2011-12 is a fiscal year, not December."""
    numbered_months: bool = False
    """In `03 March`, the number only keeps the files in order."""
    days_after_months: bool = False
    """`Mar 26` is a day, not a month of 2026."""
    short_days: bool = False
    """260315 is 15 March 2026."""
    short_year_first: bool = False
    """2603 and 26-03 are March 2026."""
    short_year_last: bool = False
    """0326 and 03-26 are."""
    not_months: frozenset[str] = frozenset()
    """Names of months that are names of something else here, as in `May Street 2026-01`."""

    @classmethod
    def of(cls, paths: Iterable[Sequence[str]]) -> Self:
        """Return the habits of some paths, each given as its folded parts."""
        paths = list(paths)
        used = {name: set(re.findall("[a-z]+", name)) for path in paths for name in path}
        months = words.months_in_use(list(used.values()))
        text = _with_months_marked("\n".join(used), months)
        before = set(_compiled(rf"(\d\d?){_GAP}{_MONTH}").findall(text))
        orders, ordered = {number for number, _ in before if int(number) <= 12}, {month for _, month in before}
        after = {int(number) for _, number in _compiled(rf"{_MONTH}{_GAP}(\d\d?)").findall(text)}
        pairs = {(int(year), int(two)) for year, two in _compiled(rf"{_YEAR}[_/–-](\d\d)(?![_./-]\d)").findall(text)}
        split = [two for year, two in pairs if (year + 1) % 100 == two]
        codes = "" if any(map(SITES.found_in, used.values())) else text  # a store's number is no date
        six, four = set(_compiled(r"\d{6}").findall(codes)), set(_compiled(r"(\d\d)[_.-]?(\d\d)").findall(codes))
        return cls(
            months=months,
            month_first=bool(_compiled(_MONTH_FIRST).search(text)),
            split_years=all(two > 12 for two in split) or len(split) == len(pairs) > 1,
            numbered_months=len(before) == len(orders) == len(ordered) > 1,
            days_after_months=bool(after) and (min(after) < 10 or max(after) - min(after) > len(after)),
            short_days=len(six) > 2 and all(re.fullmatch(r"(1[5-8]|2[1-9]|3\d)(0\d|1[0-2])[0-3]\d", n) for n in six),
            short_year_first=_are_short_months(four),
            short_year_last=_are_short_months({pair[::-1] for pair in four}),
            not_months=frozenset(word for path in paths for word in _other_months(path, used)),
        )


def _are_short_months(pairs: set[tuple[str, str]]) -> bool:
    """Return whether pairs of two digits are a few years, each with a month."""
    years, months = {int(year) for year, _ in pairs}, {int(month) for _, month in pairs}
    are_years = all(15 <= year < 40 and year not in (19, 20) for year in years) and len(years) < len(months)
    return len(months) > 2 and are_years and months <= set(range(1, 13))


def _other_months(path: Sequence[str], used: dict[str, set[str]]) -> list[str]:
    """Return the months that a path names although it gives another month in figures."""
    named = [word for name in path for word in used[name] if word in words.MONTHS]
    figures = _compiled(_YEAR_MONTH).search("\n".join(path)) if named else None
    month = int(figures["number"]) if figures else 0
    is_month = figures and 0 < month <= 12 and (int(figures["year"]) + 1) % 100 != month
    return [word for word in named if words.MONTHS[word] != month] if is_month else []


class Mention(NamedTuple):
    """A period, and where it stands in a text."""

    start: int
    end: int
    period: NamedPeriod


@lru_cache(maxsize=1 << 15)
def find_periods(text: str, habits: Habits) -> tuple[Mention, ...]:
    """Return each period that a folded text mentions, from left to right.

    >>> [mention.period.label for mention in find_periods("fy26 q3 sales, 2. marz 2026", Habits())]
    ['FY2026', 'Q3', '2026-03-02']
    """
    found: list[Mention] = []
    text, is_ascii = _with_months_marked(text, habits.months, habits.not_months), text.isascii()
    if not _compiled_as_is(_ANY_SIGN).search(text):
        return ()
    for form in _forms_for(habits, has_month="\x01" in text, is_ascii=is_ascii):
        for match in _compiled(form.pattern).finditer(text):
            if period := _period(form, match):
                found.append(Mention(*match.span(), period))
                text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]
                if not _compiled_as_is(_ANY_SIGN).search(text):
                    return tuple(sorted(found, key=lambda mention: mention.start))
    return tuple(sorted([*found, *_lettered(text, found)], key=lambda mention: mention.start))


@cache
def _forms_for(habits: Habits, *, has_month: bool, is_ascii: bool) -> list[_Form]:
    """Return the forms that could match a text, so that the others need be neither compiled nor tried."""
    return [
        form
        for form in _FORMS
        if (not form.habit or getattr(habits, form.habit))
        and (has_month or _MONTH not in form.pattern)
        and not (is_ascii and form.is_asian)
    ]


def _with_months_marked(text: str, doubtful: frozenset[str], excluded: frozenset[str] = frozenset()) -> str:
    """Replace each month's name with a mark of the same length, which keeps the patterns short."""

    def mark(match: re.Match[str]) -> str:
        word = match[0]
        if word not in words.MONTHS or word in excluded or (word in words.DOUBTFUL_MONTHS and word not in doubtful):
            return word
        return _MONTH_MARKS[words.MONTHS[word] - 1].ljust(len(word), "\x01")

    return re.sub("[a-zа-я]{3,}", mark, text)


def _lettered(text: str, others: list[Mention]) -> Iterator[Mention]:
    """Yield a period such as W05 or P3, unless a finer one than a year is given: then it is a site, or some code."""
    for match in _compiled(_LETTER_FORM).finditer(text) if all(m.period.grain == "year" for m in others) else ():
        letter, padded = match["letter"], len(match["number"]) == 2
        is_likely = (padded or bool(others)) if letter in "wp" else bool(others) and padded == (letter in "sm")
        if is_likely and (period := _period(_Form(_LETTERS[letter], ""), match)):
            yield Mention(*match.span(), period)


def _period(form: _Form, match: re.Match[str]) -> NamedPeriod | None:
    """Return the period that `form` matched, or None if there is no such period."""
    parts = {name.rstrip("2"): text for name, text in match.groupdict().items() if text}
    written = parts.get("number", "1")
    number = int(written) if written.isdecimal() else _MONTH_MARKS.find(written) + 1 or words.NUMERALS[written]
    year = int(parts["year"]) if "year" in parts else None
    if year is not None and year < 100:
        year += 2000 if year < 70 else 1900
    if year and "next" in parts and (year + 1) % 100 != int(parts["next"]) % 100:
        return None
    period = NamedPeriod(form.grain, year, number, int(parts.get("day", 1)))
    if form.fiscal:
        period = replace(period, fiscal="split" if "next" in parts else "FY")
    with suppress(ValueError):
        return period if 1 <= number <= 53 and period.days else None
    return None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Return a pattern that never starts or ends within a number. Each is compiled when it is first needed."""
    return re.compile(rf"(?!(?<=\d)\d)(?:{pattern})(?!(?<=\d)\d)")


_compiled_as_is = cache(re.compile)


def period_of(text: str, mentions: Sequence[Mention]) -> tuple[NamedPeriod | None, NamedPeriod | None]:
    """Return the one period that a text's mentions add up to, and the day that it is stamped with besides.

    >>> text = "jan-mar 2026 exported 2026-04-02"
    >>> [period.label for period in period_of(text, find_periods(text, Habits()))]
    ['2026-Q1', '2026-04-02']
    """
    periods = [mention.period for mention in mentions]
    for at, (left, right) in enumerate(pairwise(mentions)):
        if _compiled_as_is(rf"[\s_~–-]*(?:{words.UNTIL})?[\s_~–-]*").fullmatch(text, left.end, right.start) and (
            whole := _range(left.period, right.period)
        ):
            periods[at : at + 2] = [whole]
            break
    days = [period for period in periods if period.grain == "day" and period.year]
    stamp = days[-1] if days and len(periods) > 1 else None
    if stamp:
        periods.remove(stamp)
    period = None
    for other in reversed(periods):
        period = refined(period, other)
    if stamp and stamp.year and period and not period.year:  # the last such period before the stamp
        period = period.in_year(stamp.year - (period.in_year(stamp.year).days.first > stamp.days.first))
    return period, stamp


def _range(first: NamedPeriod, last: NamedPeriod) -> NamedPeriod | None:
    """Return the period from `first` to `last`, which may share a year, if they are the ends of one."""
    if first.grain != last.grain or first.fiscal or last.fiscal:
        return None
    if first.year and not last.year:
        last = last.in_year(first.year + (last.number < first.number))
    elif last.year and not first.year:
        first = first.in_year(last.year - (first.number > last.number))
    if first.days.first >= last.days.first:
        return None
    return replace(whole := spanning(DateRange(first.days.first, last.days.last)), year=first.year and whole.year)


def refined(outer: NamedPeriod | None, inner: NamedPeriod | None) -> NamedPeriod | None:
    """Return what two mentions say together, such as a folder's year and a file's month. In a clash, `inner` wins."""
    if not outer or not inner:
        return outer or inner
    if outer.year and not inner.year:
        inner = replace(inner.in_year(outer.year), fiscal=outer.fiscal)
    elif inner.year and not outer.year:
        outer = replace(outer.in_year(inner.year), fiscal=inner.fiscal)
    is_finer = GRAINS.index(outer.grain) > GRAINS.index(inner.grain)
    return outer if is_finer and (inner.fiscal or inner.days.overlaps(outer.days)) else inner
