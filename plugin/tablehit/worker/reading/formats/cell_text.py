"""A workbook's stored values as the text that its user saw."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import rewrite
from tablehit.worker.reading.formats.sheet import EPOCH_1900
from tablehit.worker.reading.values.vocabulary import CURRENCIES, any_of

_DIGITS = 15
_MS_A_DAY = 86_400_000
_LAST_SERIAL = 2_958_465  # the end of the year 9999
_LITERALS = re.compile(r'"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^\]]*\]|General|E[-+]', re.IGNORECASE)
_CURRENCY = re.compile(f"(?<![A-Za-z万千亿])(?:{any_of(CURRENCIES)})(?![A-Za-z])")


@dataclass(frozen=True)
class CellFormat:
    """The parts of a workbook's number format that change what a cell means."""

    date: bool = False
    clock: bool = False
    percent: bool = False
    currency: str = ""
    width: int = 0
    """How many digits a code is padded to."""

    @classmethod
    def parse(cls, code: str) -> "CellFormat":
        """Return the meaning of a format code.

        >>> CellFormat.parse("#,##0.00 [$€-407]").currency, CellFormat.parse("d-mmm-yy").date
        ('€', True)
        """
        first = code.split(";")[0]
        bare = _LITERALS.sub("", first).lower()
        if re.search("[ymdhs]", bare):
            dated = bool(re.search("[yd]", bare)) or not re.search(r"[hs\[]", bare)
            return cls(date=dated, clock=not dated)
        sign = _CURRENCY.search(re.sub(r'\[\$-[^\]]*\]|\[\$|[_*].|["\\]', "", first))
        return cls(percent="%" in bare, currency=sign[0] if sign else "", width=len(first) * (set(first) == {"0"}))

    def render(self, stored: pa.Array, epoch: int) -> pa.Array:
        """Return the text of cells in this format, given the text of their doubles."""
        if self.clock:
            return rewrite(stored, stored.is_valid(), lambda text: _clock(float(text), epoch))
        if self.date:
            return _dates(stored, epoch)
        if self.percent:
            stored = pc.multiply(stored.cast(pa.float64()), 100).cast(pa.string())
        shown = rewrite(
            stored, pc.match_substring_regex(stored, "[eE]|.{16}|\\.0$"), lambda text: number_text(float(text))
        )
        if self.width > 1:
            return pc.if_else(pc.ascii_is_decimal(shown), pc.ascii_lpad(shown, self.width, "0"), shown)
        if self.percent or self.currency:
            return pc.binary_join_element_wise(shown, "%" if self.percent else f" {self.currency}", "")
        return shown


def number_text(value: float) -> str:
    """Return a double with the fifteen significant digits that a spreadsheet shows, and no exponent.

    >>> number_text(0.1 + 0.2), number_text(1.2e-7)
    ('0.3', '0.00000012')
    """
    text = f"{value + 0.0:.{_DIGITS}g}"
    return format(Decimal(text), "f") if "e" in text else text


def cell_text(value: object) -> str:
    """Return the text of any value that calamine gives."""
    match value:
        case bool():
            return str(value).upper()
        case float():
            return number_text(value)
        case timedelta():
            minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
            return f"{'-' if value.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        case datetime() | time():
            return str(value).removesuffix(" 00:00:00")
    return str(getattr(value, "value", value))


def _clock(days: float, epoch: int) -> str:
    """Return a time of day or a length of time. A large serial is a timestamp whose date the format hides."""
    if 10_000 < days <= _LAST_SERIAL:
        return cell_text(datetime(1970, 1, 1) + timedelta(seconds=round((days + epoch) * 86_400)))
    return cell_text(timedelta(days)) if abs(days) <= 10_000 else number_text(days)


def _dates(stored: pa.Array, epoch: int) -> pa.Array:
    """Return date serials as ISO dates or timestamps. A number that is no date stays as it is."""
    days = stored.cast(pa.float64())
    real = pc.and_(pc.greater_equal(days, 0), pc.less_equal(days, _LAST_SERIAL))
    days = pc.if_else(real, days, 0.0)
    if epoch == EPOCH_1900:  # Excel counts a 29 February 1900
        days = pc.if_else(pc.less(days, 60), pc.add(days, 1), days)
    distinct = pc.round(pc.multiply(pc.add(days, epoch), _MS_A_DAY)).cast(pa.int64()).dictionary_encode()
    texts = distinct.dictionary.view(pa.timestamp("ms")).cast(pa.string())
    texts = pc.replace_substring_regex(texts, r"( 00:00:00)?\.000$", "")
    return pc.if_else(real, texts.take(distinct.indices), stored)
