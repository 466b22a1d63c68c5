"""Converts the date patterns of other SQL dialects into DuckDB's `strftime` patterns."""

import re
from collections.abc import Callable

from tablehit.errors import TablehitError

QUARTER = "%Q"
"""Stands for the quarter, for which `strftime` has no code."""


def _codes(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


_ORACLE = _codes(f"""
    YYYY=%Y RRRR=%Y YY=%y IYYY=%G IW=%V Q={QUARTER} MM=%m MONTH=%B MMMM=%B MON=%b DDD=%j DD=%d DAY=%A DY=%a ID=%u
    HH24=%H HH12=%I HH=%I MI=%M SS=%S MS=%g US=%f FF3=%g FF6=%f AM=%p PM=%p T=T
""")
_JAVA = _codes(f"""
    yyyy=%Y YYYY=%Y yy=%y DD=%d Q={QUARTER} MMMM=%B MMM=%b MM=%m M=%-m dd=%d d=%-d EEEE=%A EEE=%a E=%a
    HH=%H H=%-H hh=%I h=%-I mm=%M ss=%S SSS=%g a=%p
""")
_MYSQL = _codes("""
    Y=%Y y=%y x=%G v=%V m=%m c=%-m M=%B b=%b d=%d e=%-d j=%j W=%A a=%a w=%w U=%U H=%H k=%-H h=%I I=%I l=%-I
    i=%M s=%S S=%S f=%f p=%p T=%H:%M:%S %=%%
""") | {"r": "%I:%M:%S %p"}
_BIGQUERY = _codes(f"F=%Y-%m-%d T=%H:%M:%S R=%H:%M D=%m/%d/%y e=%-d k=%-H h=%b Q={QUARTER}")
_ONLY_JAVA = re.compile(r"yy.*M|M.*yy|MM.?d|d.?MM|[Hh]:mm|EEE|(?<!M)MMM(?!M)")
_ORACLE_TOKEN = re.compile(rf'"([^"]*)"|(FM)?({"|".join(sorted(_ORACLE, key=len, reverse=True))})|([a-z0-9%])', re.I)


def from_letters(pattern: str) -> str:
    """Convert a pattern of Oracle, Postgres and Snowflake, or of Spark and SQL Server.

    >>> from_letters("DD Mon YYYY HH24:MI"), from_letters("yyyy-MM-dd HH:mm")
    ('%d %b %Y %H:%M', '%Y-%m-%d %H:%M')
    """
    if _ONLY_JAVA.search(pattern) and not re.search("HH24|MI|Mon|MON", pattern):
        return re.sub(r"'([^']*)'|([a-zA-Z%])\2*", lambda found: _java_code(found, pattern), pattern)
    return _ORACLE_TOKEN.sub(lambda found: _oracle_code(found, pattern), pattern)


def from_mysql(pattern: str) -> str:
    """Convert a pattern of MySQL, or one without a percent sign, which Spark's functions of the same names take.

    >>> from_mysql("%e %M %Y, %H:%i")
    '%-d %B %Y, %H:%M'
    """
    if "%" not in pattern:
        return from_letters(pattern)
    if "%H:%M" in pattern:  # meant as in strftime: no one follows the hour with the name of the month
        return pattern
    return _each_code(pattern, lambda letter: _look_up(_MYSQL, letter, pattern))


def from_bigquery(pattern: str) -> str:
    """Convert a pattern of BigQuery, which has a few more codes than DuckDB.

    >>> from_bigquery("%F %R")
    '%Y-%m-%d %H:%M'
    """
    return _each_code(pattern, lambda letter: _BIGQUERY.get(letter, f"%{letter}"))


def _each_code(pattern: str, convert: Callable[[str], str]) -> str:
    return re.sub("%(.)", lambda found: convert(found[1]), pattern)


def _java_code(found: re.Match[str], pattern: str) -> str:
    return _look_up(_JAVA, found[0], pattern) if found[1] is None else found[1].replace("%", "%%")


def _oracle_code(found: re.Match[str], pattern: str) -> str:
    quoted, unpadded, token, other = found.groups()
    if quoted is not None:
        return quoted.replace("%", "%%")
    code = _look_up(_ORACLE, (token or other).upper(), pattern)
    return f"%-{code[1]}" if unpadded and code in ("%d", "%m", "%H", "%I", "%j") else code


def _look_up(codes: dict[str, str], token: str, pattern: str) -> str:
    """Return a token's code. An unknown one is an error: printed as it stands, it would merge different dates."""
    if token not in codes:
        advice = "Use strftime(date, '%Y-%m-%d') or strptime for dates, and format('{:,.2f}', x) for numbers."
        raise TablehitError("sql_error", f"The pattern '{pattern}' has a part that is not known, {token}. {advice}")
    return codes[token]
