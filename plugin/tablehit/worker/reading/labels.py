"""What a row's label says about the row, in the major languages."""

import re
from enum import Enum, auto
from functools import lru_cache

from tablehit.worker.reading.patterns import Pattern

_SUB = "sub[- ]?totals?|zwischensumme|sous[- ]total|subtotale|subtotaal|delsumma|промежуточный итог|소계"
_GRAND = (
    "grand[- ]totals?|gesamtsumme|gesamtergebnis|gesamtbetrag|endsumme|total g[ée]n[ée]ral|total geral|"
    "totale (?:complessivo|generale)|eindtotaal|общий итог|insgesamt|итого|всего|합계|총계|genel toplam|tổng cộng"
)
_TOTAL = (
    "totals?|totale?s|totale|totaal|totalt|totaux|summe|summa|gesamt|zusammen|razem|ogółem|celkem|összesen|yhteensä|"
    "i alt|toplam|jumlah|итог|разом|σύνολο|المجموع|الإجمالي|รวม|łącznie|spolu|ukupno|skupaj|kokku|sammanlagt|"
    "всього|усього|общо|укупно|कुल|סה.כ"
)
_CHINESE = "[合总總小共累総][ 　]*[计計]|汇总|總和|总和"
_SUM = "sum|suma|soma|計"
_HINT = (
    r"gesamt[a-zäöü]+|both sexes|both genders|all|overall|world|"
    "(?:the )?whole (?:year|country)|nationwide|full year|ytd|ensemble|"
    "全[ 　]*[国年省市部]|总(?:额|数|人数|金额)"
)
_OF_WHICH = (
    r"of which|o/w|thereof|davon|darunter|dont|di cui|waarvan|de los cuales|dos quais|в том числе|в т\. ?ч|из них"
)
_BALANCE = (
    "(?:opening|closing|beginning|starting|ending|previous|final) balance|balance [bc]/?[fd]|"
    "(?:balance )?(?:brought|carried) forward|anfangssaldo|endsaldo|(?:alter|neuer) (?:kontostand|saldo)|übertrag|"
    "solde (?:initial|final)|saldo (?:inicial|final|anterior|iniziale|finale)|"
    "[期年月][初末]余额|上[期年月]结[转余]|承前页|过次页"
)
_STARS = r"\*{1,5} "
"""How ledger reports mark each level of total."""
_TALLY = "answered$|skipped$"
_SURVEY = rf"{_TALLY}|nett? ?: ?[a-z]|(?:(?:un)?weighted|effective) (?:base|sample|total)|(?:top|bottom)[- ]?\d[- ]box"
_BLOC = (
    r"european union|euro ?(?:area|zone)|eu[- ]?\d\d|oecd|asean|(?:high|low|(?:\w+ )?middle)[- ]income|"
    "europäische union|union européenne|unión europea"
)
_RESULT = (
    "(?:gross|net|operating) (?:profit|income|loss|earnings|result|assets)|ebit(?:da)?|"
    "(?:profit|income|earnings) (?:before|after|for the) |rohertrag|betriebsergebnis|jahresüberschuss|résultat net|"
    "净利润|营业利润|利润总额|毛利润?"
)
_NET = (
    "net|netto|profit|loss|surplus|deficit|balance|differen|diff|variance|margin|result|remaining|saldo|结余|差额|利润"
)
_PERIOD = r"[qh][1-9]|fy ?\d*|(?:\d\w\w|first|second|third|fourth) (?:quarter|half)|第?[一二三四9]季度|[上下]半年"
_AVERAGE = (
    "average|avg|mean|median|minimum|maximum|min|max|count|std.? ?dev|anzahl|durchschnitt|mittelwert|moyenne|promedio|"
    "平均[值数分]?|均值|最[高低大小][值分]?"
)
RATIO_WORDS = (
    "%|percent|per cent|ratio|margin|growth|share|rate|change|yoy|anteil|quote|taux|"
    "率|占比|比例|比重|同比|环比|增[速幅]"
)
_FIRM = "ltd|limited|inc|llc|llp|plc|gmbh|co|corp|company|group|partners|solutions|systems"
_TOTALLED = (
    "assets?|liabilit|equity|revenue|sales|income|expen[sd]|costs?|amount|due|paid|pay|debits?|credits?|deposits?|"
    "withdrawals?|transactions?|receipts?|current|operating|net|gross|for|of|all|value|balance|budget|spend|"
    "profit|hours|units|year|month|quarter|period|page|account|report|invoice|order|column|q9|9|ht|ttc|netto|brutto|"
    "aktiva|passiva|actif|passif|incl|excl|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
)

ANY_LABEL = (
    f"(?i:{_SUB}|{_GRAND}|{_TOTAL}|{_CHINESE}|{_OF_WHICH}|{_BALANCE}|其中|うち|总额"
    f"|^[^a-z]{{0,3}}(?:{_SUM}|{_HINT}|{_AVERAGE}|{_SURVEY}|{_BLOC}|{_RESULT}|{_NET}|{_PERIOD})"
    f"|profit|利润|^{_STARS}|^grand )"
)
"""For Arrow: text that fails this has no label."""

TOTAL_WORD = Pattern(rf"(?i)(?<![^\W\d])(?:{_SUB}|{_GRAND}|{_TOTAL})(?![^\W\d])|{_CHINESE}")
SUBTOTAL = Pattern(f"(?i){_SUB}|小 *[计計]")
CUMULATIVE = Pattern(r"(?i)累[计計]|\bytd\b|to date|cumulative")
"""A total that takes in earlier periods than the table's."""
RATIO = Pattern(f"(?i)%|(?<![a-z])(?:{RATIO_WORDS})(?![a-z]| (?!(?:of|in|on|to|vs|from|over|am|de)\\b)[a-z])")
"""The word must be what the label names: `Growth fund` is a fund."""
FOOTNOTE = Pattern(
    r"(?i)(?:(?:data )?sources?|(?:foot)?notes?|n\.?b\.?|quellen?|fuente|fonte|bron|hinweise?|anmerkung(?:en)?|notas?|"
    r"remarks?|источник|примечание)\s*\d*\s*(?:[:：.]|$)|(?:generated|exported|printed|prepared|created|downloaded|"
    r"last updated|erstellt)(?: on| by| at| am| from|:| \d)|end of (?:report|statement|file|data|list)|copyright|"
    r"(?:备?注|附注|说明|(?:数据|资料)?来源|资料|出所|制表人?|填表人|审核人?|(?:导出|打印)时间)\s*\d*[:：]|"
    r"[©※†]|\*+ ?\w|\\\d+ \w|[(\[]\w[)\]] \w|[-=*_]{4,}|\(?\d+ (?:rows?|records?)\b|total(?: \w+)?: ?\d|共 ?\d+ ?[条笔]"
)
GROUP = Pattern(rf"(?i)(?:{_BLOC})(?:[\W_].*)?|{_HINT}|all \w+")
"""Rows of which a table may list only some parts, so that they need not add up."""
RESULT = Pattern(rf"(?i)\W*(?:{_RESULT})(?:(?<= )\w.*|\W+(?:or )?loss)?\W*")
"""A difference of other rows."""
NET = Pattern(
    rf"(?i)\W*(?:(?:{_NET})(?:ce|z|s)?(?![a-z]).*|.*(?:\b(?:profit|loss|surplus|deficit|margin|result)|利润)\W*)"
)
NET_AMOUNT = Pattern(rf"(?i)net\W+(?:{_TOTALLED}|cash|debt|worth|change|increase|decrease)")
REMAINDER = Pattern(
    r"(?i)\W*(?:(?:all )?others?|rest|remainder|residual|unallocated|sonstige|übrige|autres?|otros|其他)"
)
"""A part that is worked out from its total."""
GRAND_STATISTIC = Pattern(rf"(?i)(?:grand |gesamt|总计?)({_AVERAGE}|计数)")
"""The last row that Excel's Subtotal writes for a function other than the sum."""
RULE = Pattern(r":?[-=*_~]{3,}:?|```\w*")
PAGE = Pattern(r"(?i)\b(?:page|seite|página) \d|第 ?\d+ ?页|continued|cont'd|续表|[（(]续")

_LONGEST = 80
_LONGER_PERIOD = Pattern(rf"(?i)(?:{_PERIOD})(?: \d+)?")
"""A quarter among months."""
_BRACKETED_TOTAL = Pattern(rf"(?i)[(\[（]({_SUB}|{_TOTAL}|{_CHINESE})[)\]）]")
_ASIDES = Pattern(r"(?:,? ?\\\d+)+\W*$|[(\[（].*?[)\]）]|^[\W\d_]+|^[一二三四五六七八九十]+、|[\W_]+$")


class Label(Enum):
    """What a row says about itself. Of two labels in one row, the earlier in this list counts."""

    DECLARED = auto()
    """Not a word: a formula, the file or a person makes it a total."""
    OF_WHICH = auto()
    CERTAIN = auto()
    """`Subtotal`, `Grand total`, `合计`, `Farms, total`: nobody's name."""
    BALANCE = auto()
    SURVEY = auto()
    """`Weighted base`, `NET: Agree`."""
    TOTAL = auto()
    """`Total` alone, which is also an oil company."""
    TOTAL_OF = auto()
    """`Total assets`: a total word and something that accounts add up."""
    NAMED = auto()
    """`Total North`, but also `Total Heating`."""
    RESULT = auto()
    """`Gross profit`, `EBITDA`."""
    HINT = auto()
    """`All`, `World`, `Euro area`."""
    AVERAGE = auto()
    NET = auto()
    """`Net debt`, `Difference`, but also `Net curtains`."""
    NAMELESS = auto()
    """No label, where records have one."""


_RULES = [
    (label, Pattern(f"(?i){pattern}"))
    for label, pattern in (
        (Label.OF_WHICH, rf"(?!(?-i:Davon |Dont )|dont (?:know|care|like))(?:{_OF_WHICH})(?:\W.*)?|(?:其中|うち).*"),
        (Label.CERTAIN, rf"(?:{_SUB}|{_GRAND})(?:\W.*)?|.*\W(?:{_SUB}|{_GRAND})|(?:{_CHINESE})(?:金额|[\W\da-z].*)?"),
        (Label.CERTAIN, r".{0,20}(?:[合总總小] *[计計]|[年月期]累计| 汇总)"),
        (Label.CERTAIN, rf"[^,]+(?:,[^,]+)?, (?-i:{_TOTAL})"),
        (Label.SURVEY, f"(?:{_SURVEY}).*"),
        (Label.TOTAL, f"{_TOTAL}|{_SUM}"),
        (Label.NAMED, rf"(?:{_TOTAL})\W.*\b(?:{_FIRM})"),
        (Label.TOTAL_OF, rf"(?:{_TOTAL})\W+(?:\S+ ){{0,2}}(?:{_TOTALLED})(?:ies|es|iture|s|ment|able)?(?:\W.*)?"),
        (Label.TOTAL_OF, rf"(?:{_TOTALLED})s?\W+(?:{_TOTAL})"),
        (Label.NAMED, rf"(?:{_TOTAL})\W.*|.*\W(?:{_TOTAL})|.*(?:{_CHINESE}).*|.+总额"),
        (Label.HINT, rf"(?:{_HINT})|(?:all|sum of) \w+"),
        (Label.BALANCE, rf"(?:{_BALANCE})(?:\W.*)?"),
        (Label.AVERAGE, _AVERAGE),
    )
]
_ANY_LABEL = Pattern(ANY_LABEL)


@lru_cache(maxsize=4096)
def label_of(text: str) -> Label | None:
    """Return what a row's label says about the row, if anything.

    >>> label_of("Grand total").name, label_of("Total Heating").name, label_of("Lamp")
    ('CERTAIN', 'NAMED', None)
    """
    if len(text) > _LONGEST or not _ANY_LABEL.search(text):
        return None
    text = _BRACKETED_TOTAL.sub(r" \1", text)
    core = re.sub(r"\d", "9", " ".join(_ASIDES.sub("", text).split()).strip(":： "))
    starred = Label.HINT if re.match(_STARS, text) else None
    return next((label for label, pattern in _RULES if pattern.fullmatch(core)), starred)


def row_label(text: str) -> Label | None:
    """Return `label_of`, or else a label that counts only together with the row's figures.

    >>> row_label("Gross profit").name, row_label("Net debt").name, row_label("Euro area").name
    ('RESULT', 'NET', 'HINT')
    """
    if len(text) > _LONGEST or not _ANY_LABEL.search(text):
        return None
    if RESULT.fullmatch(_ASIDES.sub("", text)):
        return Label.RESULT
    patterns = ((Label.HINT, GROUP), (Label.HINT, _LONGER_PERIOD), (Label.NET, NET))
    return label_of(text) or next((label for label, pattern in patterns if pattern.fullmatch(text)), None)
