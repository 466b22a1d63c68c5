"""A workbook's stored values as the text that its user saw."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import rewrite
from tablehit.worker.currencies import CURRENCIES
from tablehit.worker.reading.formats.sheet import EPOCH_1900
from tablehit.worker.reading.values.numbers.scale_words import parse_scale
from tablehit.worker.reading.values.vocabulary import MEASURES, any_of

BUILT_IN_FORMATS = {
    **dict.fromkeys([9, 10], "0%"),
    **dict.fromkeys([*range(14, 18), 22, *range(27, 32), 34, 35, 36, *range(50, 59)], "y-m-d"),
    **dict.fromkeys([*range(18, 22), 32, 33], "h:m:s"),
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
}
"""The codes that matter among those that Excel's formats give only by number."""

_DIGITS = 15
_MS_A_DAY = 86_400_000
_DRIFT_MS = 100
_LAST_SERIAL = 2_958_465  # the end of the year 9999
_LONGEST_DAYS = 10_000
_LITERALS = re.compile(r'"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^\]]*\]|General|E[-+]', re.IGNORECASE)
_CURRENCY = re.compile(f"(?<![A-Za-z])(?:{any_of(CURRENCIES)})(?![A-Za-z])")
_LOCALE_CURRENCY = re.compile(r"\[\$([^\]-]+)(?:-([^\]]*))?\]")
_SHARED_SIGNS = {
    "$": {"C09": "AUD", "1009": "CAD", "C0C": "CAD", "1409": "NZD", "80A": "MXN", "1004": "SGD", "4809": "SGD"},
    "¥": {"411": "JPY", "804": "CNY"},
    "kr": {"406": "DKK", "414": "NOK", "41D": "SEK", "40F": "ISK"},
}
"""The currency that a sign stands for, by the locale that the format names."""
_MULTIPLES = {10**3: "k", 10**4: "万", 10**6: "M", 10**7: "千万", 10**8: "亿", 10**9: "bn", 10**12: "万亿"}
_RAISED = str.maketrans("0123456789()[]+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁽⁾⁺⁻")
_WORD_ENDINGS = ("st", "nd", "rd", "th", "er", "re", "ère", "ème", "nde", "o", "TM", "®")


@dataclass(frozen=True)
class CellFormat:
    """The parts of a workbook's number format that change what a cell means."""

    date: bool = False
    clock: bool = False
    elapsed: bool = False
    """The clock is a length of time, as in `[h]:mm` and `mm:ss`."""
    fraction: bool = False
    """It shows parts of a second."""
    percent: bool = False
    unit: str = ""
    """A currency or a measure."""
    width: int = 0
    """How many digits a code is padded to."""
    shift: int = 1
    """What the number is divided by before it is shown."""
    multiple: int = 1
    """The scale that is written after the number, such as 1000 for `k`."""

    @classmethod
    def parse(cls, code: str) -> "CellFormat":
        """Return the meaning of a format code.

        >>> CellFormat.parse("#,##0.00 [$€-407]").unit, CellFormat.parse("d-mmm-yy").date
        ('€', True)
        >>> CellFormat.parse("#,##0,").divisor, CellFormat.parse('0.0,,"M"').multiple
        (1000, 1000000)
        """
        first = re.split(r';(?=(?:[^"]*"[^"]*")*[^"]*$)', code[:255])[0]
        bare = _LITERALS.sub("", first).lower()
        if re.search("[ymdhs]", bare):
            dated = bool(re.search("[yd]", bare)) or not re.search(r"[hs\[]", bare)
            elapsed = not dated and ("[" in bare or "h" not in bare)
            return cls(date=dated, clock=not dated, elapsed=elapsed, fraction=bool(re.search(r"s\]?[.,]0", bare)))
        written = re.sub(r'\[(?!\$[^-])[^\]]*\]|[_*].|["\\!]|General', "", _LOCALE_CURRENCY.sub(r" \1 ", first))
        words = " ".join(re.sub(r"[#?0,.]*[#?0][#?0,.]*|[-+()]", " ", written).split())
        commas = re.search(r"[0#?](,+)(?![,0#?])", bare)
        false_point = re.search(r'(?:"\."|[\\!]\.)([0#]+)', first)  # how ten thousands are shown
        shift = 1000 ** (len(commas[1]) if commas else 0) * 10 ** (len(false_point[1]) if false_point else 0)
        unit, multiple = _unit(first, words), _multiple(words, shift)
        width = len(first) * (set(first) == {"0"})
        shift = shift if commas or multiple > 1 else 1
        unit = "" if unit == "m" and multiple > 1 else unit
        return cls(percent="%" in bare, unit=unit, width=width, shift=shift, multiple=multiple)

    @property
    def is_quantity(self) -> bool:
        """Whether it shows an amount or a length of time, and not a point in time."""
        return self.elapsed or not (self.date or self.clock)

    @property
    def divisor(self) -> int:
        """What it divides a number by without saying so in the cell, leaving that to a header."""
        return self.shift if self.multiple == 1 else 1

    def render(self, stored: pa.Array, epoch: int) -> pa.Array:
        """Return the text of cells in this format, given the text of their doubles."""
        if self.clock:
            return rewrite(stored, stored.is_valid(), lambda text: self._clock(float(text), epoch))
        if self.date:
            return self._dates(stored, epoch)
        if self.percent:
            stored = pc.multiply(stored.cast(pa.float64()), 100).cast(pa.string())
        elif self.multiple > 1:
            stored = pc.divide(stored.cast(pa.float64()), float(self.shift)).cast(pa.string())
        untidy = pc.match_substring_regex(stored, r"[eE]|.{16}|\.0$")
        shown = rewrite(stored, untidy, lambda text: number_text(float(text)))
        if self.width > 1:
            return pc.if_else(pc.ascii_is_decimal(shown), pc.ascii_lpad(shown, self.width, "0"), shown)
        suffix = "%" if self.percent else f"{_MULTIPLES.get(self.multiple, '')} {self.unit}".rstrip()
        return pc.binary_join_element_wise(shown, suffix, "") if suffix else shown

    def _clock(self, days: float, epoch: int) -> str:
        """Return a time of day or a length of time. A large serial is a timestamp whose date the format hides."""
        if _LONGEST_DAYS < days <= _LAST_SERIAL and not self.elapsed:
            moment = datetime(1970, 1, 1) + timedelta(seconds=round((days + epoch) * 86_400))
            return str(moment).removesuffix(" 00:00:00")
        return (
            duration_text(round(days * 86_400, 3 * self.fraction)) if abs(days) <= _LAST_SERIAL else number_text(days)
        )

    def _dates(self, stored: pa.Array, epoch: int) -> pa.Array:
        """Return date serials as ISO dates or timestamps. A number that is no date stays as it is.

        Times that were filled down drift from the whole second that the sheet shows, and are put back on it.
        """
        days = stored.cast(pa.float64())
        real = pc.and_(pc.greater_equal(days, 0), pc.less_equal(days, _LAST_SERIAL))
        days = pc.if_else(real, days, 0.0)
        if epoch == EPOCH_1900:  # Excel counts a 29 February 1900
            days = pc.if_else(pc.less(days, 60), pc.add(days, 1), days)
        distinct = pc.round(pc.multiply(pc.add(days, epoch), _MS_A_DAY)).cast(pa.int64()).dictionary_encode()
        moments = distinct.dictionary
        seconds = pc.round_to_multiple(moments, 1000)
        if not self.fraction and (pc.max(pc.abs(pc.subtract(moments, seconds))).as_py() or 0) <= _DRIFT_MS:
            moments = seconds
        texts = pc.replace_substring_regex(
            moments.view(pa.timestamp("ms")).cast(pa.string()), r"( 00:00:00)?\.000$", ""
        )
        return pc.if_else(real, texts.take(distinct.indices), stored)


def _unit(code: str, words: str) -> str:
    """Return the currency or measure that a format writes beside its number. `¤` is a currency that is not known."""
    if tagged := _LOCALE_CURRENCY.search(code):
        sign, locale = CURRENCIES.get(tagged[1].strip(), "¤"), (tagged[2] or "").upper().lstrip("0")
        return _SHARED_SIGNS.get(sign, {}).get(locale, sign if sign == "¤" else tagged[1].strip())
    if written := _CURRENCY.search(words):
        return written[0]
    return words if words in MEASURES else parse_scale(f"({words})").currency or "" if words else ""


def _multiple(words: str, shift: int) -> int:
    """Return the scale that a format writes beside its number. A lone `m` is metres, unless the format divides."""
    factor = (
        parse_scale(f"({'$' if shift > 1 and words.isalpha() and words.isascii() else ''}{words})").factor
        if words
        else 1
    )
    factor = {"k": 10**3, "K": 10**3, "M": 10**6}.get(words, factor)
    return factor if factor in _MULTIPLES else 1


def number_text(value: float) -> str:
    """Return a double with the fifteen significant digits that a spreadsheet shows, and no exponent.

    >>> number_text(0.1 + 0.2), number_text(1.2e-7)
    ('0.3', '0.00000012')
    """
    text = f"{value + 0.0:.{_DIGITS}g}"
    return format(Decimal(text), "f") if "e" in text else text


def duration_text(seconds: float) -> str:
    """Return a length of time in hours, minutes and seconds.

    >>> duration_text(405_900), duration_text(-61.25)
    ('112:45:00', '-00:01:01.25')
    """
    minutes, rest = divmod(abs(seconds), 60)
    hours, minutes = divmod(int(minutes), 60)
    return f"{'-' if seconds < 0 else ''}{hours:02}:{minutes:02}:{rest:09.6f}".rstrip("0").removesuffix(".")


def joined_runs(runs: list[tuple[str, bool]]) -> str:
    """Join the runs of a rich text, each given with whether it is superscript, so that no footnote joins a figure.

    >>> [joined_runs([(text, False), (mark, True)]) for text, mark in [("640", "1"), ("640", "p"), ("1", "st")]]
    ['640¹', '640 [p]', '1st']
    """
    if len(runs) == 1:
        return runs[0][0]
    parts = [("".join(text for text, _ in run), is_raised) for is_raised, run in groupby(runs, lambda run: run[1])]
    plain = "".join(text for text, is_raised in parts if not is_raised)
    if re.search(r"\d", plain) and not re.search(r"[^\W\d]", plain):
        return plain.rstrip() + "".join(_footnote_mark(text) for text, is_raised in parts if is_raised)
    joined = ""
    for text, is_raised in parts:
        joined += text.translate(_RAISED) if is_raised and joined[-1:].isdigit() else text
    return joined


def _footnote_mark(text: str) -> str:
    """Return superscript text as it can follow a figure: digits raised, and letters in brackets."""
    mark = text.strip()
    if mark not in _WORD_ENDINGS and (letter := re.fullmatch(r"[(\[]?([A-Za-z])[A-Za-z, ]{0,4}[)\]]?", mark)):
        return f" [{letter[1].lower()}]"
    return mark.translate(_RAISED) if re.search(r"\d", mark) else mark
