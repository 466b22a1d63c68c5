"""The dates in a question, read by code: a small model makes up years, and takes a month for its first day."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta

_MONTHS = "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)? oct(?:ober)? nov(?:ember)? dec(?:ember)?".split()  # noqa: E501, SIM905  # fmt: skip
_CHINESE_MONTHS = [*"一二三四五六七八九十", "十一", "十二"]
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "一": 1, "二": 2, "三": 3, "四": 4, "上": 1, "下": 2}
_MONTHS_IN = {"month": 1, "月": 1, "quarter": 3, "q": 3, "季": 3, "half": 6, "半": 6, "year": 12, "年": 12}
_YEAR = r"(?:19|20)\d\d"
_PERIOD = re.compile(
    rf"""(?<![a-z\d.,$-])(?:
      (?P<iso>{_YEAR}-\d\d(?:-\d\d)?)
    | (?P<near>today|yesterday|今天|昨天)
    | (?:last|past)\ (?P<days>\d{{1,4}})\ days
    | (?P<shift>this|last|今|本|去|上)(?:\ |个)?(?P<unit>month|quarter|year|月|季|年)度?
      (?!\ of)(?![\d一二三四五六七八九十第上下])
    | (?:(?P<year_first>{_YEAR})年?\ ?|(?P<year_near>今|去)年)?
      (?: (?:(?P<day_first>\d\d?)(?:st|nd|rd|th)?\ (?:of\ )?)?
          (?P<month>{"|".join(_MONTHS)})(?:\ (?P<day>\d\d?)(?:st|nd|rd|th)?\b)?
        | (?P<number>\d\d?|十[一二]|[一二三四五六七八九十])月份?(?:(?P<day_last>\d\d?)[日号])?
        | q(?P<q>[1-4])
        | 第?(?P<ordinal>first|second|third|fourth|[一二三四上下1-4])\ ?(?P<part>quarter|half|季|半)[度年]?
      )(?:,?\ (?:of\ )?(?P<year_last>{_YEAR}))?
    | (?P<year>{_YEAR})年?
    )(?![a-z\d])""",
    re.IGNORECASE | re.VERBOSE,
)
_SIDES = {
    "<": r"(before|prior to|earlier than)( the year| the)? $",
    ">": r"(after|later than)( the year| the)? $",
    ">=": r"since( the)? $",
    "<=": r"(until|up to|through)( the)? $",
}
_CHINESE_SIDES = {"之前": "<", "以前": "<", "之后": ">", "以后": ">", "以来": ">="}
_SPAN = re.compile(r" ?(to|through|until|-|–|到|至) ?", re.IGNORECASE)
_QUANTITY = re.compile(
    r"((?<!earlier )(?<!later )than|over|under|above|below|least|most|number|id|#|过|于) ?$", re.IGNORECASE
)
_ANY_YEAR = 4  # a leap year that no question names


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    side: str
    """`=` for within it, or how a date compares with it."""
    text: str

    @property
    def yearly(self) -> bool:
        """It has no year, so it comes round in each."""
        return self.first.year == _ANY_YEAR


def periods(question: str, today: date) -> list[Period]:
    """
    >>> [(str(p.first), str(p.last)) for p in periods("Sales from March to May 2024", date(2030, 1, 1))]
    [('2024-03-01', '2024-05-31')]
    """
    found = [match for match in _PERIOD.finditer(question) if not _is_something_else(match)]
    years = {int(year) for match in found for year in re.findall(_YEAR, match[0])}
    result: list[Period] = []
    end = 0
    for match in found:
        try:
            first, last = _bounds(match, today, min(years) if len(years) == 1 else _ANY_YEAR)
        except ValueError:
            continue
        gap, before = question[end : match.start()], question[: match.start()].lower()
        if result and (_SPAN.fullmatch(gap) or (gap == " and " and "between" in before)):
            start = result.pop()
            result.append(Period(start.first, last, "=", start.text + gap + match[0]))
        else:
            side = next((side for side, pattern in _SIDES.items() if re.search(pattern, before)), "=")
            result.append(Period(first, last, _CHINESE_SIDES.get(question[match.end() :][:2], side), match[0]))
        end = match.end()
    return result


def _is_something_else(match: re.Match[str]) -> bool:
    """The verb "may", or a quantity that could be a year."""
    before = match.string[: match.start()]
    if match["year"]:
        return bool(_QUANTITY.search(before))
    return match[0] == "may" or (match[0] == "May" and not before)


def _bounds(match: re.Match[str], today: date, year: int) -> tuple[date, date]:
    part = {name: text.lower() for name, text in match.groupdict().items() if text}
    if "near" in part:
        day = today - timedelta(part["near"] in ("yesterday", "昨天"))
        return day, day
    if "days" in part:
        return today - timedelta(int(part["days"]) - 1), today
    if "shift" in part:
        size = _MONTHS_IN[part["unit"]]
        index = (today.year * 12 + today.month - 1) // size - (part["shift"] in ("last", "去", "上"))
        return _months(index * size // 12, index * size % 12 + 1, size)
    if "iso" in part:
        year, month, *days = map(int, part["iso"].split("-"))
    else:
        year = today.year - (part["year_near"] == "去") if "year_near" in part else year
        year = int(part.get("year") or part.get("year_first") or part.get("year_last") or year)
        if "year" in part:
            return _months(year, 1, 12)
        if nth := part.get("q") or part.get("ordinal"):
            size = _MONTHS_IN[part.get("part", "q")]
            return _months(year, ((_ORDINALS.get(nth) or int(nth)) - 1) * size + 1, size)
        month = _month(part.get("month") or part["number"])
        days = [int(part[name]) for name in ("day_first", "day", "day_last") if name in part]
    return (date(year, month, days[0]),) * 2 if days else _months(year, month, 1)


def _month(text: str) -> int:
    if text in _CHINESE_MONTHS:
        return _CHINESE_MONTHS.index(text) + 1
    return next((at for at, name in enumerate(_MONTHS, 1) if re.fullmatch(name, text)), 0) or int(text)


def _months(year: int, first: int, count: int) -> tuple[date, date]:
    last = first + count - 1
    return date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1])
