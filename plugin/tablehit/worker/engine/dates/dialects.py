"""Translates the date functions of other SQL dialects into DuckDB's. Only calls that DuckDB would reject change."""

import re
from collections.abc import Callable

import duckdb

from tablehit.errors import TablehitError
from tablehit.worker.engine.column_names import ColumnNames
from tablehit.worker.engine.dates import patterns
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, QueryNode, build, fold
from tablehit.worker.engine.tree.serialize import dump

Arguments = list[Expression]
Translation = Callable[[Arguments], str | None]
"""Returns DuckDB's SQL for a call, with `#1`, `#2` and so on for its arguments, or `None` to leave it alone."""

_UNITS = {
    word: spellings.split()[0]
    for spellings in (
        "year years yy yyyy", "quarter quarters qq q", "month months mm mon", "week weeks wk ww iw isoweek",
        "day days dd", "hour hours hh", "minute minutes mi", "second seconds ss",
    )
    for word in spellings.split()
}  # fmt: skip
_SQLITE_MODIFIER = re.compile(r"([-+]?\d+) (year|month|day|hour|minute|second)s?|start of (year|month|day)")

_NOW = "current_localtimestamp()"
_FIXED = {
    ("curdate", 0): "today()",
    ("getdate", 0): _NOW,
    ("sysdate", 0): _NOW,
    ("sysdatetime", 0): _NOW,
    ("getutcdate", 0): "timezone('UTC', now())",
    ("adddate", 2): "#1 + #2",
    ("subdate", 2): "#1 - #2",
    ("date_sub", 2): "#1 - #2",
    ("datediff", 2): "date_diff('day', #2::DATE, #1::DATE)",
    ("add_months", 2): """
        CASE WHEN #1::DATE = last_day(#1) THEN last_day(#1 + to_months(#2::INT))
        ELSE (#1 + to_months(#2::INT))::DATE END
    """,
    ("months_between", 2): """
        date_diff('month', #2, #1)
        + CASE WHEN #1::DATE = last_day(#1) AND #2::DATE = last_day(#2) THEN 0 ELSE (day(#1) - day(#2)) / 31 END
    """,
    ("eomonth", 1): "last_day(#1)",
    ("eomonth", 2): "last_day(#1 + to_months(#2::INT))",
    ("julianday", 1): "epoch_ms(#1) / 86400000 + 2440587.5",
    ("unix_timestamp", 1): "epoch(#1)::BIGINT",
    ("from_unixtime", 1): "to_timestamp(#1)::TIMESTAMP",
    ("convert_timezone", 2): "timezone(#1, #2::TIMESTAMPTZ)",
    ("nvl", 2): "coalesce(#1, #2)",
    ("isnull", 2): "coalesce(#1, #2)",
    ("iif", 3): "CASE WHEN #1 THEN #2 ELSE #3 END",
}
"""By name and number of arguments."""
_TAKE_ANY_TEXT = ("nvl", "isnull", "iif")


def translate_dialects(sql: str, session: Session) -> tuple[str, QueryNode]:
    """Return some SQL in DuckDB's dialect, with its columns' names kept, and its tree.

    >>> before_and_after("to_char(to_date('31/01/2024', 'DD/MM/YYYY'), 'Mon YYYY')")
    error -> Jan 2024
    """
    try:
        tree = session.parse(sql)
    except TablehitError as error:
        if "DATE function" not in error.message:
            raise
        tree = session.parse(sql := _rename_date_calls(sql))
    expressions = [node for node in tree.descendants() if isinstance(node, Expression)]
    found = [(node, template) for node in expressions if (template := _template(node))]
    if not found:
        return sql, tree
    names = ColumnNames(tree, session)
    for node, template in reversed(found):  # inner calls first
        given = node.arguments if node.function in _TAKE_ANY_TEXT else list(map(_typed, node.arguments))
        [translated] = session.parse(f"SELECT {template}").items
        for part in list(translated.walk()):
            if part.position:
                part.become(given[part.position - 1].copy())
        node.become(translated)
    names.restore_all()
    sql = session.to_sql(dump(tree))
    return sql, session.parse(sql)


def _rename_date_calls(sql: str) -> str:
    """Turn each `date(...)` into `to_date(...)`, since DuckDB's parser rejects it with several arguments."""
    text = sql.encode()
    starts = {start for start, _ in duckdb.tokenize(sql)}
    return re.sub(rb"(?i)date(?=\s*\()", lambda at: b"to_date" if at.start() in starts else at[0], text).decode()


def _template(node: Expression) -> str | None:
    if node.kind == "cast":  # SQLite's date('now')
        return "today()" if node.without_cast.text == "now" and node.cast_type[0] == "date" else None
    if node.kind != "call" or node.receiver:
        return None
    given, translation = node.arguments, _TRANSLATIONS.get(node.function)
    return _FIXED.get((node.function, len(given))) or (translation(given) if translation else None)


def _typed(argument: Expression) -> Expression:
    """Return a date that is written as plain text with its type, which other dialects do not ask for."""
    text = argument.text or ""
    if found := re.fullmatch(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:[\d.]+)?)?", text):
        return build.cast(argument, "TIMESTAMP" if found[1] else "DATE")
    return build.call("current_localtimestamp") if text == "now" else argument


def _unit(argument: Expression) -> str | None:
    """Return the unit of time that a bare word or a text names."""
    return _UNITS.get(fold(argument.text or ".".join(argument.path)))


def _is_part_name(argument: Expression) -> bool:
    """Return whether an argument is a quoted word, as DuckDB's own forms start with."""
    return (argument.text or "").isalpha() and argument.text != "now"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _add(given: Arguments) -> str | None:
    """Translate `dateadd(month, 3, x)`."""
    unit = _unit(given[0]) if len(given) == 3 else None
    return unit and f"#3 + INTERVAL (#2) {unit}"


def _difference(function: str, *, unit_last: bool) -> Translation:
    """Translate `datediff(day, start, end)`, and BigQuery's `date_diff(end, start, DAY)`."""

    def translate(given: Arguments) -> str | None:
        if len(given) != 3 or (function == "date_diff" and _is_part_name(given[0])):
            return None
        if (unit := _unit(given[2])) and (unit_last or not _unit(given[0])):
            return f"{function}('{unit}', #2, #1)"
        return (unit := _unit(given[0])) and f"{function}('{unit}', #2, #3)"

    return translate


def _truncate(given: Arguments) -> str | None:
    """Translate `date_trunc(x, MONTH)`, `trunc(x, 'MM')` and `datetrunc(month, x)`."""
    if len(given) != 2 or (_is_part_name(given[0])):
        return None
    if unit := _unit(given[1]):
        if [fold(word) for word in given[1].path] == ["week"]:  # BigQuery's weeks start on Sunday
            return "date_trunc('week', #1 + INTERVAL 1 DAY) - INTERVAL 1 DAY"
        return f"date_trunc('{unit}', #1)"
    return (unit := _unit(given[0])) and f"date_trunc('{unit}', #2)"


def _part(given: Arguments) -> str | None:
    """Translate `datepart(year, x)`. Weeks are left out, since each dialect numbers them in its own way."""
    unit = _unit(given[0]) if len(given) == 2 and given[0].path else None
    return f"date_part('{unit}', #2)" if unit and unit != "week" else None


def _part_name(given: Arguments) -> str | None:
    """Translate `datename(month, x)`."""
    word = fold(".".join(given[0].path)) if len(given) == 2 else ""
    return {"month": "monthname(#2)", "weekday": "dayname(#2)", "dw": "dayname(#2)"}.get(word)


def _formatter(convert: Callable[[str], str], value: int = 1) -> Translation:
    """Return the translation of a function that writes its argument number `value` by a pattern."""

    def translate(given: Arguments) -> str | None:
        if len(given) != 2 or not (pattern := given[2 - value].text):
            return None
        parts = convert(pattern).split(patterns.QUARTER)
        written = (f"strftime(#{value}, {_quoted(part)})" if part else "''" for part in parts)
        return f" || quarter(#{value}) || ".join(written)

    return translate


def _parser(convert: Callable[[str], str], kind: str = "", value: int = 1) -> Translation:
    """Return the translation of a function that reads a date by a pattern. A date passes through it unchanged."""

    def translate(given: Arguments) -> str | None:
        if len(given) != 2 or not (written := given[2 - value].text):
            return None
        pattern = convert(written)
        text = given[value - 1].text
        parsed = f"strptime({f'#{value}::VARCHAR' if text is None else _quoted(text)}, {_quoted(pattern)})"
        if text is None:
            is_dated = f"typeof(#{value}) = 'DATE' OR typeof(#{value}) LIKE 'TIMESTAMP%'"
            parsed = f"CASE WHEN {is_dated} THEN TRY_CAST(#{value} AS TIMESTAMP) ELSE {parsed} END"
        return f"({parsed})::{kind or ('TIMESTAMP' if re.search('%-?[HI]', pattern) else 'DATE')}"

    return translate


def _modified(given: Arguments, kind: str) -> str | None:
    """Translate SQLite's `date(x, 'start of month', '-1 day')`, which may have no modifier at all."""
    sql = "#1::TIMESTAMP"
    for modifier in given[1:]:
        if not (found := _SQLITE_MODIFIER.fullmatch(fold(modifier.text or ""))):
            return None
        sql = f"date_trunc('{found[3]}', {sql})" if found[3] else f"({sql} + INTERVAL ({found[1]}) {found[2]})"
    return f"({sql})::{kind}" if given else None


def _to_date(given: Arguments) -> str | None:
    if len(given) == 3 and not any(argument.text for argument in given):
        return "make_date(#1, #2, #3)"  # BigQuery's date(year, month, day)
    return _modified(given, "DATE") or _parser(patterns.from_letters, "DATE")(given)


_TRANSLATIONS: dict[str, Translation] = {
    **dict.fromkeys(("dateadd", "date_add", "timestampadd"), _add),
    "datediff": _difference("date_diff", unit_last=False),
    "date_diff": _difference("date_diff", unit_last=True),
    "timestampdiff": _difference("date_sub", unit_last=False),  # whole units, where date_diff counts boundaries
    **dict.fromkeys(("timestamp_diff", "datetime_diff"), _difference("date_sub", unit_last=True)),
    **dict.fromkeys(("date_trunc", "datetrunc", "timestamp_trunc", "datetime_trunc"), _truncate),
    "trunc": lambda given: _truncate(given) if given[1:] and given[1].text else None,
    **dict.fromkeys(("datepart", "date_part"), _part),
    "datename": _part_name,
    "to_char": _formatter(patterns.from_letters),
    "date_format": _formatter(patterns.from_mysql),
    **dict.fromkeys(("format_date", "format_datetime", "format_timestamp"), _formatter(patterns.from_bigquery, 2)),
    "to_date": _to_date,
    "datetime": lambda given: _modified(given, "TIMESTAMP"),
    "to_timestamp": _parser(patterns.from_letters, "TIMESTAMP"),
    "str_to_date": _parser(patterns.from_mysql),
    **dict.fromkeys(("parse_date", "parse_datetime", "parse_timestamp"), _parser(patterns.from_bigquery, value=2)),
}
