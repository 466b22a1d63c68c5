"""The names and signs of currencies, and when two of them are certainly of different ones."""

from collections.abc import Iterable
from itertools import combinations


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CURRENCY_CODES = _words(
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNH CNY COP CZK DKK EGP EUR GBP GBX HKD HUF IDR ILS INR ISK JPY KES KRW KWD "
    "MOP MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR "
    "BHD GHS HRK JOD KZT LKR MAD OMR RSD TND TZS UGX UYU XAF XOF"
)

_SIGNS = _words("¤ $ ¥ ₹ ₩ ₽ ₺ ₫ ₪ ₱ ฿ ₴ ₦ R$ A$ C$ S$ AU$ CA$ NZ$ NT$ MX$ kr zł Kč Ft Rs Rp RM lei")

_OTHER_NAMES = {
    "¥": "￥ 元 円",
    "€": "€ Euro",
    "£": "£ 英镑 Ł Ј",  # the last two are its byte in neighbouring code pages, which a short file cannot tell apart
    "₩": "원",
    "₽": "руб руб.",
    "kr": "kr.",
    "Rs": "Rs.",
    "USD": "US$ 美元",
    "HKD": "HK$ 港币 港元",
    "CNY": "RMB 人民币",
    "EUR": "欧元",
    "JPY": "日元",
    "CHF": "Fr.",
}

CURRENCIES = {name: name for name in CURRENCY_CODES | _SIGNS} | {
    name: unit for unit, names in _OTHER_NAMES.items() for name in names.split()
}
"""Each spelling of a currency, and the unit that is shown for it."""

SAME_CURRENCY = ({"€", "EUR"}, {"£", "GBP"}, {"$", "USD"}, {"¥", "CNY"}, {"¥", "JPY"}, {"₹", "Rs", "INR"})
"""Signs and codes that are taken for one currency when they meet in a column."""

_BY_SPELLING = {spelling.casefold(): unit for spelling, unit in CURRENCIES.items()}
_SHARED_SIGNS = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP",
    "kr": "SEK NOK DKK ISK",
    "Rs": "INR PKR",
    "R$": "BRL",
    "A$": "AUD AU$",
    "C$": "CAD CA$",
    "S$": "SGD",
    "NZ$": "NZD",
    "₩": "KRW",
    "₽": "RUB",
    "₺": "TRY",
    "zł": "PLN",
    "Kč": "CZK",
}
_MAY_BE_ONE = [*SAME_CURRENCY, *({sign, code} for sign, codes in _SHARED_SIGNS.items() for code in codes.split())]


def currency_of(spelling: str | None) -> str | None:
    """Return the currency that a word or sign names, if it names one.

    >>> currency_of(" eur"), currency_of("人民币"), currency_of("kg")
    ('EUR', 'CNY', None)
    """
    return _BY_SPELLING.get(spelling.strip().casefold()) if spelling else None


def are_different(spellings: Iterable[str | None]) -> bool:
    """Return whether two of these certainly name different currencies.

    >>> are_different(["EUR", "usd"]), are_different(["EUR", "€", "n/a"]), are_different(["$", "CAD"])
    (True, False, False)
    """
    known = set(filter(None, map(currency_of, spellings)))
    return any(not any(set(pair) <= same for same in _MAY_BE_ONE) for pair in combinations(known, 2))


def scale_text(factor: int, unit: str | None) -> str:
    """Return what figures on a scale are counted in.

    >>> scale_text(1000, "USD"), scale_text(10_000, None)
    ('thousands of USD', 'units of 10,000')
    """
    name = {10**3: "thousands", 10**6: "millions", 10**9: "billions"}.get(factor, f"units of {factor:,}")
    return f"{name} of {unit}" if unit else name
