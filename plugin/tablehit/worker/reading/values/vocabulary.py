"""Words and signs that cells and headers use, as data."""

import re
from collections.abc import Iterable

from tablehit.worker.reading.patterns import Pattern


def words(text: str) -> frozenset[str]:
    """Return the set of the words in a text."""
    return frozenset(text.split())


MISSING = words(
    "- -- --- ---- – — —— ― − － _ . .. ... … …… : * ** *** / \\ ? ?? x × · na n/a n.a. n.a n/d n.d. nd n.p. np n.s. "
    "nan nat null none nil <na> (null) \\n (blank) missing unknown tbd tba tbc k.a. s.o. н/д 无 無 暂无 缺考 空 不详 "
    "$- €- £- ¥- -€ #n/a #div/9! #value! #ref! #name? #num! #null! #spill! #calc! #nv #wert! #bezug! #error! "
    "undetermined undisclosed unavailable undefined unreported withheld confidential redacted unbekannt inconnu "
    "n.d n.v. n.c. n/c n/r n.r. s/d b.d. nr #na #n/d #nb #¡div/9! #valeur! #valor! #zahl! 未知 不明 "
    "inf -inf infinity -infinity ∞"
) | {
    "not available",
    "not reported",
    "not known",
    "not stated",
    "not disclosed",
    "not determined",
    "not detected",
    "not applicable",
    "no data",
    "suppressed",
    "$ -",
    "€ -",
    "£ -",
    "- €",
}
"""Markers of a missing value, in lower case and with digits as 9. They count only among figures."""

MISSING_PATTERN = r"\[[A-Za-z]{1,3}\]|\([A-Za-z]{1,2}\)|#{3,}|[-.…·–—](?: ?[-.…·–—])+"
"""The shorthand of statistics offices, such as `[c]` and `(D)`, a cell too narrow for its number, and dots."""

BOOLEANS = {"true": True, "false": False, "wahr": True, "falsch": False, "vrai": True, "faux": False}

MEASURES = words(
    "kg mg g t lb lbs oz km cm mm m mi ft m² km² m³ ha ml mL l L kW kWh MWh MB GB TB °C °F km/h mph ms min h hrs "
    "hours days pcs 件 个 台 人 次 天 吨 箱 岁 小时 公斤 千克 克 米 公里 平方米"
)

MULTIPLES = {"千": 3, "万": 4, "萬": 4, "百万": 6, "千万": 7, "亿": 8, "億": 8, "万亿": 12}
"""Powers of ten."""

WORD_MULTIPLES = {"k": 3, "K": 3, "m": 6, "M": 6, "mn": 6, "million": 6, "B": 9, "bn": 9, "billion": 9}
"""Powers of ten beside a currency only: a bare `5m` may be metres."""

_MONTH_NAMES = (
    "january januar jänner janvier janv enero ene gennaio gen janeiro januari stycznia ocak января янв",
    "february februar février févr fév febrero febbraio fevereiro fev februari lutego şubat февраля фев",
    "march märz mär mrz mars marzo março maart mrt marca mart марта мар",
    "april avril avr abril abr aprile kwietnia nisan апреля апр",
    "may mai mayo maggio mag maio mei maj maja mayıs мая май",
    "june juni juin junio giugno giu junho czerwca haziran июня июн",
    "july juli juillet juil julio luglio lug julho lipca temmuz июля июл",
    "august août agosto ago augustus augusti sierpnia ağustos августа авг",
    "september sept septembre septiembre settembre set setembro września eylül сентября сен",
    "october oktober okt octobre octubre ottobre ott outubro out października ekim октября окт",
    "november novembre noviembre novembro listopada kasım ноября ноя",
    "december dezember dez décembre déc diciembre dic dicembre dezembro grudnia aralık декабря дек",
)
_THAI_MONTHS = (
    "มกราคม กุมภาพันธ์ มีนาคม เมษายน พฤษภาคม มิถุนายน กรกฎาคม สิงหาคม กันยายน ตุลาคม พฤศจิกายน ธันวาคม",
    "ม.ค ก.พ มี.ค เม.ย พ.ค มิ.ย ก.ค ส.ค ก.ย ต.ค พ.ย ธ.ค",
)
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in (names[:3], *names.split())} | {
    name: month for names in _THAI_MONTHS for month, name in enumerate(names.split(), 1)
}

KEY_HEADER = re.compile(
    r"(?i)(?:^|[\W_])(?:id|no|nr|code|sku|ref|zip|postcode|phone|tel|mobile|room|version"
    r"|(?<!all )(?<!per )(?<!last )(?<!this )(?<!full )(?<!next )(?<!same )(?<!prior )(?<!current )(?<!previous )year"
    r"|jahr|rank|(?:row|line|serial) number)[\W_]*$"
    r"|(?-i:[a-z](?:Id|ID|No|Code))$|^#$|(?:[序编單单账帳证證卡房工学]号|编码|代码|电话|手机|行次|名次|排名|年份|年度|版本)$"
)
"""A header over numbers that name things rather than measure them."""

DATE_HEADER = re.compile(
    r"(?i)(?<![a-z])(?<!to[ _-])(?:date|fecha|dt|dob)(?![a-z])|(?-i:[a-z](?<!To)Date)$|_since$|_at$|datum"
    r"|buchungstag|дата|日期|日付|[账帳易生]日$"
)
MONEY_HEADER = Pattern(
    r"(?i)(?<![a-z])(?:amount|amt|price|cost|fee|sales|revenue|turnover|income|profit|loss|earnings|ebit|budget|spend"
    r"|expens|expenditure|pay(?:ment|roll|out|able)?(?![a-z])|paid|salar|wage|balance|credit|debit|refund|cash|asset|debt"
    r"|liabilit|equity|capital|capex|opex|tax|gdp|market cap|funding|invoice|charge|discount|betrag|preis|kosten|umsatz"
    r"|saldo|montant|prix|chiffre d|importe|precio|ventas|ingresos|valor|importo|bedrag|kwota|tutar"
    r"|belopp|beløb|částka|összeg|summ[ae]|takings|proceeds|receipts)"
    r"|[$€£¥₹]|сумма|цена|выручка|金[额額]|[价価]|收入|[费費]|成本|利润|余额|预算|资产|売上|금액"
)
"""A header over amounts of money."""

DURATION_HEADER = Pattern(
    r"(?i)length|duration|elapsed|(?:run|over|down|up|idle|wait|talk|handle|total)[ _]?time"
    r"|time[ _](?:spent|taken|worked)|(?<![a-z])(?:hours|hrs)(?![a-z])|dauer|stunden|durée|duración|时长|工时"
)

DURATION = (
    r"(?P<sign>-?)(?:(?:(?P<days>9+)(?: days?,? |d ))?(?P<hours>9+):(?P<minutes>99(?:\.9+)?)"
    r"(?::(?P<seconds>99(?:\.9+)?))?"
    r"|P?(?:(?P<d>9+) ?(?:D|d|days?),? ?)?T?(?:(?P<h>9+) ?(?:H|h|hrs?|hours?),? ?)?"
    r"(?:(?P<m>9+) ?(?:M|m|mins?|minutes?),? ?)?(?:(?P<s>9+(?:\.9+)?) ?(?:S|s|secs?|seconds?))?)"
)
"""The shape of a length of time: on a clock, in words or letters, or as in ISO 8601."""

_ESCAPES = {ord(sign): "\\" + sign for sign in r"$.*?+()[]\|^{}"}


def any_of(words: Iterable[str]) -> str:
    """Return a pattern for any of these words, longest first, that both `re` and Arrow's RE2 accept."""
    return "|".join(word.translate(_ESCAPES) for word in sorted(words, key=len, reverse=True))
