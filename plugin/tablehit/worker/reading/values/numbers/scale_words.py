"""Finds the scale and the currency that a title, a header or a number format states."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tablehit.worker.currencies import CURRENCIES, CURRENCY_CODES
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.vocabulary import MEASURES, MONEY_HEADER, words


class Scale(NamedTuple):
    """What figures are multiplied by for full units, and the currency of those units."""

    factor: int = 1
    currency: str | None = None


def _powers(names: dict[int, str]) -> dict[str, int]:
    return {name: 10**power for power, text in names.items() for name in text.split()}


_WORDS = _powers(
    {
        3: "thousand thousands thous thsd ths tausend tsd millier milliers milhares migliaia duizend duizenden tusen "
        "tusental tusind tuhatta tys tysiącach tis tisících тыс тысяч тысячах тис ezer ribu ribuan nghìn ngàn χιλιάδες",
        5: "lakh lakhs lac lacs",
        6: "million millions mio mln millionen millones milhões milioni miljoen miljoenen miljoner millioner milj "
        "milionach млн миллионов миллионах milyon millió juta jutaan triệu εκατ",
        7: "crore crores",
        9: "billion billions bln bn mrd milliarde milliarden milliard milliards mds mld miliardi miljard miljarden "
        "miljarder bilhões млрд миллиардов milyar milliárd miliar tỷ",
        12: "trillion trillions trn billionen трлн triliun",
    }
)
_SHORT = _powers({3: "k t mil miles mille bin thou", 6: "m mm mn mill", 7: "cr", 9: "b md", 12: "tn"})
"""These are also units and plain words, so they count only beside a currency."""
_EASTERN = _powers(
    {
        3: "千 천 พัน",
        4: "万 萬 만",
        6: "百万 百萬 백만 ล้าน",
        7: "千万",
        8: "亿 億 억",
        9: "十亿 十億 십억 พันล้าน",
        12: "万亿 兆 조",
    }
)
_EASTERN_SCALE = Pattern(
    r"(?P<before>.*?)(?P<multiple>{})?(?:(?P<currency>人民币|美元|欧元|日元|港元|港币|英镑|元|円|원|บาท)(?:人民币)?"
    r"|[人吨噸件个個台户戶辆股亩次头箱명톤]\w?|公顷|公里|[平立]方米|千瓦时?|トン|世帯|ドル)?(?:/\w+)?".format(
        "|".join(sorted(_EASTERN, key=len, reverse=True))
    )
)
_COMMON_CODES = words("usd eur gbp chf jpy cny rmb inr aud cad nzd sek nok dkk pln czk huf brl mxn zar sgd hkd krw")
_WORDLIKE_CODES = words("TRY PEN PHP COP RON SAR RUB ARS MAD TOP ALL BOB GEL AMD DOP BAM")
_CURRENCY_NAMES = {
    name: unit
    for unit, names in {
        "$": "dollar dollars dólares dollari долл долларов",
        "€": "euro euros евро",
        "£": "sterling",
        "¥": "yuan yen",
        "₹": "rupee rupees",
        "₽": "руб рублей roubles rubles",
        "R$": "reais",
        "kr": "kr kronor kroner",
        "zł": "zł złotych",
        "TRY": "tl",
        "UAH": "грн",
        "IDR": "rupiah",
        "VND": "đồng",
    }.items()
    for name in names.split()
} | {code: CURRENCIES[code.upper()] for code in _COMMON_CODES}
_IN = words("in en em im i v w в x × dalam")
_OF = words("of de d di van")
_COMPARING = words(
    "per pro par por je na на ogni / > < = ≥ ≤ over above under below than least to top first every each a one two "
    "three five ten half hundred hundreds tens über ab bis unter"
)
_QUALIFIERS = words(
    "except excluding unless at constant current chained nominal real us net sauf außer excepto and omitted"
)
_UNITS = MEASURES - {"m", "mm"} | words(
    "tonnes tons ton tonnen metric short barrels bbl persons people personen personnes personas units unit head "
    "hectares acres litres liters gallons bushels pounds households jobs shares pieces stück pesos francs cubic square "
    "passengers visitors employees inhabitants einwohner gwh toe чел человек тонн шт т osób"
)
_COUNTED_IN = {*map(str.lower, MEASURES | _UNITS)} | words(
    "% percent number index each ea pc piece box boxes case pack pallet roll set dozen kgs kilograms grams tonne litre "
    "liter metres meters µg ug mmol ppm stk 只 套 张 斤 包 袋 瓶 升"
)
_COUNTED = Pattern(r"(?i)population|users|subscribers|visitors|passengers|views|followers|shares|units|volume")
_SEGMENTS = Pattern(r"[(\[][^()\[\]]*[)\]]?|(?:[^()\[\]])+")
_BREAKS = Pattern(r"[;:|\n、]|,(?!\d{3})|\s[-–—]\s")
_TOKENS = Pattern(
    r"(?:\b(?:US|AU|CA|NZ|NT|HK|MX|[RACS]))?\$|(?<!\d)(?:1[,.' ]?|[',])?000(?:[,.' ]?000)*(?:'?s\b)?(?![.,]?\d)"
    r"|\d+(?:[-/.,]\d+)*|(?:FY|CY|[QH])\d+|[^\W\d_]+|[^\w\s.'*\-]"
)
_PERIOD = Pattern(r"(?:19|20)\d\d(?:[-/]\d+)?|\d\d?[-/.]\d\d?[-/.]\d+")
_LONGEST = 500


@lru_cache(maxsize=4096)
def parse_scale(text: str) -> Scale:
    """Return the first scale that a text states for its figures, with the currency if it names just one.

    >>> parse_scale("Budget 2026 (USD thousands)"), parse_scale("Umsatz in T€")
    (Scale(factor=1000, currency='USD'), Scale(factor=1000, currency='€'))
    >>> [parse_scale(text).factor for text in ("$000s", "EUR m", "单位：万元", "Length (m)", "Top 1000", "per million")]
    [1000, 1000000, 10000, 1, 1, 1]
    """
    found = stated_scales(text)
    scaled = next((scale for scale in found if scale.factor > 1), Scale())
    currencies = {scale.currency for scale in found if scale.currency}
    return Scale(scaled.factor, scaled.currency or (currencies.pop() if len(currencies) == 1 else None))


def names_a_unit(text: str) -> bool:
    """Return whether a cell is a scale, a measure or a way of counting things.

    >>> [names_a_unit(text) for text in ("EUR m", "KG", "metric tons", "mg/L", "%", "Unit 4", "Sales", "EUR")]
    [True, True, True, True, True, False, False, False]
    """
    first = re.split(r"/| per ", text.lower())[0].rstrip(". ")
    return parse_scale(text).factor > 1 or all(word in _COUNTED_IN for word in first.split(" "))


def stated_scales(text: str) -> list[Scale]:
    """Return every scale and currency that a text states, in order."""
    text = unicodedata.normalize("NFKC", re.sub("[¹²³⁰-⁹]", "^", text[:_LONGEST])).translate(_PLAIN_MARKS)
    found = []
    for segment in _SEGMENTS.findall(text):
        for number, phrase in enumerate(_BREAKS.split(segment.strip("()[]"))):
            set_apart = segment[0] in "([" or number > 0 or (segment == text == phrase and len(text.split()) == 1)
            found += _eastern(phrase.strip(), set_apart) or _western(phrase, set_apart, text)
    return found


_PLAIN_MARKS = str.maketrans("’‘`´【】_", "''''[] ")


def _eastern(phrase: str, set_apart: bool) -> list[Scale]:
    """Find a scale in a script without spaces. It ends its phrase, and all but money must stand alone."""
    found = None if phrase.isascii() else _EASTERN_SCALE.fullmatch(phrase.replace(" ", ""))
    if not found or not (found["multiple"] or found["currency"]):
        return []
    before = re.sub("人民币|新[台臺][币幣]|.*[单單単][位]", "", found["before"])
    glued = found["multiple"] and found["currency"] and not re.search(r"[\d/每一二两三四五六七八九十百超过近]$", before)
    if (before or not set_apart) and not glued:
        return []
    currency = None if "/" in phrase else CURRENCIES.get(found["currency"] or "")
    return [Scale(_EASTERN.get(found["multiple"] or "", 1), currency)]


def _western(phrase: str, set_apart: bool, whole: str) -> list[Scale]:
    """Find the scales in one phrase, or else its currency. `set_apart` says that it is in brackets or after a comma."""
    tokens = [part for token in _TOKENS.findall(phrase) for part in _split_compound(token)]
    lower = [token.lower() for token in tokens]
    named = [_currency(token) for token in tokens]
    currencies = [unit for unit in dict.fromkeys(named) if unit]
    if currencies == ["$"] and "us" in lower:
        currencies = ["USD"]
    per_something = any(token in ("/", "per") for token in lower)
    currency = currencies[0] if len(currencies) == 1 and not per_something else None
    factors = [factor for at in range(len(tokens)) if (factor := _factor_at(at, tokens, named, set_apart, whole)) > 1]
    if "miles de millones" in " ".join(lower) or "mil millones" in " ".join(lower):
        factors = [10**9]
    if factors:
        return [Scale(factor, currency) for factor in factors]
    if not currency or not named[-1]:
        return []
    previous = lower[-2] if len(lower) > 1 else ""
    announced = previous in _IN or (set_apart and not previous)
    amount = previous[:1].isdigit() and not _PERIOD.fullmatch(previous)
    wordlike = tokens[-1] in _WORDLIKE_CODES or (tokens[-1].isalpha() and lower[-1].upper() not in CURRENCY_CODES)
    return [Scale(1, currency)] if announced or not (amount or wordlike) else []


def _factor_at(at: int, tokens: list[str], named: list[str | None], set_apart: bool, whole: str) -> int:
    """Return the factor of one token, if the words around it make it a scale: no amount, rate or name."""
    token, lower = tokens[at].lower(), [token.lower() for token in tokens]
    zeros = token.count("000") if token.lstrip("1,.' ").startswith("000") else 0
    factor = _WORDS.get(token) or _SHORT.get(token) or 1000**zeros
    start = at - 1 if at and named[at - 1] else at
    before, after = (lower[start - 1] if start else ""), [*lower[at + 1 :], ""]
    counted = start == at and before[:1].isdigit() and not _PERIOD.fullmatch(before)
    if (
        factor == 1
        or counted
        or before in _COMPARING
        or (_COMPARING & {"per", "/"} & set(lower[:at]) and not set_apart)
    ):
        return 1
    of = after[0] in _OF
    money = start < at or any(named[at + 1 : at + 2 + 2 * of])
    announced = before in _IN or (set_apart and not start)
    rest = [word for word, unit in zip(after, [*named[at + 1 :], None], strict=True) if not unit]
    ends = not rest[0] or rest[0] in _QUALIFIERS or (money and (rest[0] in ("/", "per") or rest[0][:1].isdigit()))
    if token == "m" and after[0] in ("2", "3", "^"):
        return 1
    ends = ends or (start < at and not zeros)  # `£m` is a scale whatever follows
    if token in _SHORT:
        if token == "t" and (start < at or (tokens[at] == "t" and after[0] != "kr")):  # `EUR t` is by the tonne
            return 1
        spanish = token == "miles" and (before == "en" or after[0] == "de")
        alone = (
            tokens[at] in ("k", "K", "m", "M", "MM", "mn", "Mn", "B")
            and not after[0]
            and (announced or token == "k" or at > 0)
        )
        implied = alone and (MONEY_HEADER.search(whole) or _COUNTED.search(whole))
        return factor if spanish or (money and (ends or of)) or (implied and (announced or token == "k")) else 1
    unit_follows = after[0] in _UNITS
    if zeros and token[0] == "1":
        certain = announced or token.endswith("s") or (not start and (money or unit_follows))
        certain = certain or (start == at and (money or after[0] in ("t", "tonnes", "persons", "ha")))
        return factor if certain and (ends or unit_follows) and (len(tokens) > 1 or whole.strip() != token) else 1
    if token == "000" and not (money or (announced and whole.strip() != token) or unit_follows):
        return 1
    plain_word = tokens[at + 1 :][:1] == after[:1] and after[0].isalpha() and tokens[at].islower()
    return (
        factor
        if ends
        or unit_follows
        or (announced and (of or plain_word))
        or (of and (money or after[1] in _UNITS | _QUALIFIERS))
        else 1
    )


def _split_compound(token: str) -> Iterator[str]:
    """Yield a word such as `kEUR`, `USDm` or `mkr` as its multiple and its currency, and any other as it is."""
    for cut in range(1, min(len(token), 4)) if 2 < len(token) < 11 else ():
        first, second = token[:cut], token[cut:]
        for multiple, currency in ((first, second), (second, first)):
            if (
                currency.lower() in _COMMON_CODES or currency in ("kr", "Euro")
            ) and multiple.lower() in _WORDS | _SHORT:
                yield from (first, second)
                return
    yield token


def _currency(token: str) -> str | None:
    return (
        CURRENCIES.get(token)
        if token not in ("Ft", "Ł", "Ј") and token in CURRENCIES
        else _CURRENCY_NAMES.get(token.lower())
    )
