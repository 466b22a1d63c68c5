"""The types of values, as far as exact arithmetic needs them."""

import re
from typing import Literal, NamedTuple

import pyarrow as pa

MAX_DIGITS = 38
BIGINT_DIGITS = 19
AVERAGE_PLACES = 12
"""The places that a result shows of an average."""
_DRIFT_PLACES = 3


class Rounding(NamedTuple):
    """How far to trust a decimal that had to be rounded, as an average is."""

    sure: int
    """The places that are right."""
    shown: int
    """The places that a result shows."""


class Type(NamedTuple):
    """The type of a value. All but numbers and timestamps with a zone count as one, `other`."""

    kind: Literal["integer", "decimal", "float", "null", "instant", "other"]
    digits: int = 0
    """The most that a value can have. Past 38, it may overflow."""
    scale: int = 0
    padded: bool = False
    """Whether the scale is the engine's choice, so that zeros at the end say nothing."""
    stands_in: bool = False
    """Whether it is a decimal of the engine's making, in the place of a float of DuckDB's."""
    rounding: Rounding | None = None

    @property
    def is_exact(self) -> bool:
        return self.kind in ("integer", "decimal")

    @property
    def is_number(self) -> bool:
        return self.is_exact or self.kind == "float"

    def added_up(self) -> "Type":
        """Return the type of a sum of such values. The errors of rounded ones add up, and spoil the last places."""
        if self.rounding is None:
            return self
        return self._replace(rounding=self.rounding._replace(sure=min(self.rounding.sure, self.scale - _DRIFT_PLACES)))


FLOAT, NULL, INSTANT, OTHER = Type("float"), Type("null"), Type("instant"), Type("other")
BIGINT = Type("integer", BIGINT_DIGITS)
_NAMED = {"DOUBLE": FLOAT, "FLOAT": FLOAT, "TIMESTAMP WITH TIME ZONE": INSTANT, '"NULL"': NULL}


def from_name(name: str) -> Type:
    """Return the type that DuckDB calls by this name."""
    if sizes := re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", name):
        return Type("decimal", int(sizes[1]), int(sizes[2]))
    if re.fullmatch(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)", name):
        return Type("integer", MAX_DIGITS) if "HUGE" in name else BIGINT
    return _NAMED.get(name, OTHER)


def from_arrow(kind: pa.DataType) -> Type:
    """Return the type of a table's column."""
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    if pa.types.is_decimal(kind):
        return Type("decimal", kind.precision, kind.scale)
    if pa.types.is_timestamp(kind) and kind.tz:
        return INSTANT
    return BIGINT if pa.types.is_integer(kind) else FLOAT if pa.types.is_floating(kind) else OTHER


def from_number(text: str) -> Type:
    """Return the type of a numeric constant."""
    whole, point, fraction = text.lstrip("+-").replace("_", "").partition(".")
    digits = len(whole + fraction)
    if "e" in text.lower() or digits > MAX_DIGITS:
        return FLOAT
    return Type("decimal" if point else "integer", digits, len(fraction))


def common(types: list[Type | None]) -> Type | None:
    """Return the type that holds values of all these, as in CASE or UNION."""
    known = [kind for kind in types if kind and kind != NULL]
    if None in types or len({kind.is_number for kind in known}) > 1:
        return None
    if not known or not known[0].is_number:
        return INSTANT if INSTANT in known else OTHER if known else NULL
    if FLOAT in known:
        return FLOAT
    scale = max(kind.scale for kind in known)
    roundings = [kind.rounding for kind in known if kind.rounding]
    return Type(
        "decimal" if any(kind.kind == "decimal" for kind in known) else "integer",
        max(kind.digits - kind.scale for kind in known) + scale,
        scale,
        padded=any(kind.padded for kind in known),
        stands_in=any(kind.stands_in for kind in known),
        rounding=Rounding(min(r.sure for r in roundings), max(r.shown for r in roundings)) if roundings else None,
    )
