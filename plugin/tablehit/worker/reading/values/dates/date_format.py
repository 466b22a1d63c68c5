"""How a date or time is written, worked out from its shape: its text with every digit as 9."""

import re
from dataclasses import dataclass

from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.vocabulary import MONTHS

Span = tuple[int, int]

_NAME = "(?:[A-Za-zÀ-žА-я]{3,12}|[ก-๎][ก-๎.]{1,9}[ก-๎])"
_WEEKDAY = r"(?:(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*|Mo|Di|Mi|Do|Fr|Sa|So)\.?,? +)?"
_DAY = r"(?P<d>99?)(?:st|nd|rd|th|er)?"
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
"""What to add to a year of each era. Taiwan's is also meant by a year of three digits."""
_DATES = (
    r"(?P<era>令和|平成|昭和|民[國国]) ?(?P<y>9{1,3}) ?[年./] ?(?P<m>99?) ?[月./] ?(?P<d>99?) ?日?",
    r"(?P<y>999)[年/](?P<m>99?)[月/](?P<d>99?)日?",
    r"(?P<y>9999)(?:[-/]|\. ?)(?P<m>99?)(?:[-/]|\. ?)(?P<d>99?)\.?",
    r"(?P<y>9999|99) ?[年년] ?(?P<m>99?) ?[月월] ?(?P<d>99?) ?[日号일]?"
    r"(?: ?(?:星期|周)[一二三四五六日天]| ?\([月火水木金土日]\))?",
    rf"{_WEEKDAY}(?P<a>99?)(?:[-/]|\. ?)(?P<b>99?)(?:[-/]|\. ?)(?P<y>9999)\.?",
    r"(?P<a>99?)[-/](?P<b>99?)[-/](?P<y>99)",
    r"(?P<a>99?)\.(?P<b>99?)\.(?P<y>99)",
    rf"{_WEEKDAY}{_DAY}\.?(?: de | of |[-/ ])?(?P<name>{_NAME})\.?,?(?: de |[-/ ])?(?P<y>9999|99)(?: г\.)?",
    rf"{_WEEKDAY}(?P<name>{_NAME})\.?[-/ ]{_DAY}(?:, ?|[-/ ])(?P<y>9999|99)",
    rf"(?P<y>9999)[-/ ](?P<name>{_NAME})[-/ ](?P<d>99?)",
    r"(?P<y>9999)(?P<m>99)(?P<d>99)",
)
_TIME = (
    r"(?P<noon>上午|下午)? ?(?P<H>99?)[:时](?P<M>99)(?:[:分](?P<S>99)(?:[.,](?P<f>9{1,6})9*)?)?[分秒]?"
    "[ \u202f]?(?P<half>[AaPp]\\.?[Mm]\\.?)?"
)
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "JST": 9, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}
"""Hours ahead of UTC. `CST`, `IST` and `BST` each name several zones, so they are not here."""
_ZONE = rf" ?(?P<zone>{'|'.join(_ZONES)})? ?(?:(?P<sign>[-+])(?P<zH>99)(?::?(?P<zM>99))?)?"
_STAMPS = (
    r"(?P<y>9999)(?P<m>99)(?P<d>99)[ T]?(?P<H>99)(?P<M>99)(?P<S>99)",
    rf"{_WEEKDAY}(?P<name>{_NAME}) +{_DAY} {_TIME}{_ZONE} (?P<y>9999)",
)
_FORMS = (*(rf"{date}(?:(?:T|,? +| at | - ){_TIME}{_ZONE})?" for date in _DATES), *_STAMPS, _TIME)
PATTERN = "|".join(_FORMS)
_PATTERNS = [Pattern(form) for form in _FORMS]
_TWO_NUMBERS = re.compile("9[^9]+9")
_FIELDS = ("y", "m", "d", "a", "b", "H", "M", "S", "f", "zH", "zM")


@dataclass(frozen=True, eq=False)
class DateFormat:
    """How the dates or times of one shape are written."""

    fields: dict[str, Span]
    """Where each number stands, in bytes. `a` and `b` are a day and a month in an order yet to be settled."""
    month: int | None
    afternoon: bool | None
    zone_sign: int | None
    """None with no time zone."""
    zone_hours: int
    dotted: bool
    era: int = 0
    """What to add to its year."""

    @property
    def has_date(self) -> bool:
        return "y" in self.fields

    @property
    def short_year(self) -> bool:
        return self.has_date and not self.era and self.fields["y"][1] - self.fields["y"][0] == 2


def parse_date_format(shape: str) -> DateFormat | None:
    """Return how a shape is read as a date or time, or None if it is neither.

    >>> parse_date_format("9999-99-99").fields
    {'y': (0, 4), 'm': (5, 7), 'd': (8, 10)}
    >>> parse_date_format("99/99/9999").fields  # day and month, in an order that the column settles
    {'y': (6, 10), 'a': (0, 2), 'b': (3, 5)}
    >>> form = parse_date_format("9. März 99 9:99 PM")
    >>> form.month, form.short_year, form.afternoon
    (3, True, True)
    >>> parse_date_format("99 Boxes 99")
    """
    if shape.strip("9") and not _TWO_NUMBERS.search(shape):  # a code or a name, which need try no form
        return None
    match = next(filter(None, (form.fullmatch(shape) for form in _PATTERNS)), None)
    if not match:
        return None
    parts = {name: text for name, text in match.groupdict().items() if text}
    month = MONTHS.get(parts.get("name", "").lower())
    if "name" in parts and not month:
        return None
    starts = {name: len(shape[: match.start(name)].encode()) for name in _FIELDS if name in parts}
    half = parts.get("half") or parts.get("noon")
    return DateFormat(
        {name: (start, start + len(parts[name])) for name, start in starts.items()},
        month,
        afternoon=half[0] in "Pp下" if half else None,
        zone_sign=(-1 if parts.get("sign") == "-" else 1) if "sign" in parts or "zone" in parts else None,
        zone_hours=_ZONES[parts.get("zone", "Z")],
        dotted="a" in parts and shape[match.end("a")] == ".",
        era=_ERAS.get(parts.get("era", "民國" if parts.get("y") == "999" else ""), 0),
    )
