"""Compares the wording of questions, and tells which ones mean something else on another day or to another person."""

import re
import unicodedata

_PERIODS = "hour|day|night|week|weekend|fortnight|month|quarter|half|year|season|term|period|fy|fiscal|financial"
_OF_THE_DAY = re.compile(
    rf"\b((last|this|next|past|previous|prior|current|coming)( \w+){{0,2}} ({_PERIODS})s?|(last|this|next) (q\d|h\d)"
    r"|(last|this|next) (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tues|wednes|thurs|fri|satur|sun|spring"
    r"|summer|autumn|winter)\w*|today|tonight|yesterday|tomorrow|now|currently|recent(ly)?|lately|ago|so far|to date"
    r"|[ymq]td"
    r"|heute|gestern|morgen|aktuell\w*|derzeit|bisher|(letzte|diese|nächste|vorige)\w? (woche|monat|quartal|jahr)\w*"
    r"|vor(jahr|monat|woche)\w*|aujourd|hier|demain|dernier|dernière|ce mois|cette (année|semaine)"
    r"|hoy|ayer|pasad[oa]|este (mes|año)|esta semana)\b"
    r"|今[天日年]|昨[天日]|明[天年]|[去前]年|[本上下这]个?(周|星期|月|季度?|年)|最近|目前|现在|至今"
)
_OF_THE_ASKER = re.compile(
    r"\b((?<!can )(?<!could )(?<!may )i|my|mine|myself|(?<!show )(?<!tell )(?<!give )(?<!get )me"
    r"|ich|mein\w*|je|mon|ma|mes(?= [^d])|yo|mis?)\b|(?<![给诉帮])我(?!们)"
)
_OF_EARLIER_TURNS = re.compile(
    r"^(and|but|also|then|only|same|without|what about|how about|und|et|y)\b"
    r"|\b(it|its|they|them|he|she|his|her|these|those|instead|above(?! \w)|the same|that one|again|davon|dort)\b"
    r"|\b(of|for|in|from|with|by|is|was|about|break|split) (that|this)\b"
    r"|^(那|还有)|呢$|[它他她]们?的|其中|这些|那些|上述"
)
_READS_THE_CLOCK = re.compile(r"\b(current_(date|timestamp|time)|localtimestamp|(now|today|get_current_\w+)\s*\()")
_YEAR = re.compile(r"(?<![\w.])(?:19|20)\d\d(?![\w.])")
_QUOTED = re.compile(r"""'((?:[^']|'')*)'|"(?:[^"]|"")*\"""")
_PUNCTUATION = re.compile(r"[\s?!,;:\"'“”‘’。、¿¡]+|\.(?!\d)")


def plain_wording(text: str) -> str:
    """Return a text without the case, spacing and punctuation that change nothing in what it asks.

    >>> plain_wording(" What's  over 1,5 or <2.5? ")
    'what s over 1,5 or <2.5'
    """
    folded = unicodedata.normalize("NFKC", text).casefold()
    parts = re.split(r"((?<=\d)[,:](?=\d)|!=)", folded)
    return (
        "".join(part if at % 2 else _PUNCTUATION.sub(" ", part) for at, part in enumerate(parts))
        .replace("  ", " ")
        .strip()
    )


def same_wording(one: str, other: str) -> bool:
    return plain_wording(one) == plain_wording(other)


def depends_on(question: str, sql: str) -> str | None:
    """Return what else, if anything, a question's answer depends on.

    A year in the query that the question does not give must have come from the day, whatever the language.

    >>> depends_on("Sales last month?", "SELECT 1"), depends_on("Sales in May?", "SELECT sum(a) WHERE year = 2026")
    ('the day', 'the day')
    >>> depends_on("How much did I claim?", "SELECT 1"), depends_on("Show me sales in 2026", "WHERE d < '2027-01-01'")
    ('the asker', None)
    """
    words = plain_wording(re.sub(r"\bIT\b", "", question))  # the department
    filters = _QUOTED.sub(lambda quoted: quoted[0] if quoted[1] is not None else " ", sql)
    has_own_year = _YEAR.search(filters) and not re.search(r"\d\d", question)
    if _OF_THE_DAY.search(words) or _READS_THE_CLOCK.search(filters.lower()) or has_own_year:
        return "the day"
    if _OF_THE_ASKER.search(words):
        return "the asker"
    return "earlier turns" if _OF_EARLIER_TURNS.search(words) else None


def literals_in(sql: str) -> list[str]:
    """Return the text values that a query holds."""
    return [quoted[1] for quoted in _QUOTED.finditer(sql) if quoted[1]]


def names(sql: str, name: str) -> bool:
    """Return whether a query has `name` as a whole word, or in quotes."""
    spelled = re.escape(name.replace('"', '""'))
    return bool(re.search(rf"(?<!\w){spelled}(?!(?!__)\w)", sql, re.IGNORECASE))
