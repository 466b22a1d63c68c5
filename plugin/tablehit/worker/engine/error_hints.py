"""Hints that turn an error into a repair. They only ever add words: nothing is refused on a text match."""

import re

from tablehit.common.text import listing
from tablehit.worker.engine.tree import quote

MOST_NAMES = 60

_HINTS = (
    # (in the message, in the SQL, what to do)
    ("lambda arrow", "", "Write a lambda as `lambda x: x + 1`."),
    ("Only one", r"\bPIVOT\b", "A PIVOT must list its values, as in ON status IN ('paid', 'open')."),
    ("not parse:|not found", "`", 'Quote names with double quotes, as in "Unit price", not with backticks.'),
    ("not parse:|not found", r"(?<![\w\])])\[[^\]',]+\]", "Quote names with double quotes, not with [brackets]."),
    ("not parse:", r"\bTOP\s*\(?\d", "Write LIMIT n at the end in place of TOP n."),
    ("not parse:", r"\bLIMIT\s+\d+\s*,", "Write LIMIT n OFFSET m."),
    ("not parse:", r"\bSEPARATOR\b", "Write string_agg(x, ', ')."),
    ("not parse:", "[，（）；‘’“”]", "Use ASCII commas, brackets and quotes outside of names and text."),
    (
        "not parse:",
        "",
        "Put double quotes around a name that is a keyword, starts with a digit or has spaces or signs.",
    ),
    ("column .* not found", r'(=|<>|LIKE|IN\s*\()\s*"', "Text takes single quotes; double quotes are for names."),
    (r"column \W*_(row|kind)\b", "", "_row and _kind are columns of <table>__rows."),
    ("name (date_format|to_char|format_date) ", "", "Format a date with strftime(date, '%Y-%m')."),
    ("name (str_to_date|parse_date) ", "", "Parse a date with strptime(text, '%d/%m/%Y')."),
    ("name (dateadd|to_date|datetime) ", "", "Shift a date as in date - INTERVAL 3 MONTH."),
    ("name timestampdiff |date_?diff\\(", "", "Count days with date_diff('day', start, end)."),
    (r"[+-]\(DATE, (BIG|HUGE)INT\)", "", "Add days as in date + to_days(n::INTEGER)."),
    (r"(~~\*?|substr\w*|left)\((DATE|TIMESTAMP|BIGINT|DECIMAL)", "", "That column is not text: cast it to VARCHAR."),
    (r"(sum|avg)\(VARCHAR\)", "", "That column is text, since not all its cells are numbers. Look at its values."),
    (r"avg\(BOOLEAN\)", "", "For the share of rows that meet a condition, write avg((condition)::INTEGER)."),
    (r'[( ]"NULL"[,)]', "", "A column that is blank in every row has no type: cast it, as in x::DATE."),
    ("Could not (convert|parse) string", "", "Filter such cells out, or use TRY_CAST or try_strptime to get NULL."),
    ("Cannot compare values of type VARCHAR and BIGINT", "", "To match codes with numbers, compare their match_key()."),
    ("More than one row returned", "", "Use IN, or make the subquery give one row."),
    ("Overflow", "", "Cast an operand to DECIMAL(38, n) or DOUBLE."),
)


def find_hint(message: str, sql: str) -> str:
    """Return the first hint that fits an error, with a space before it, or an empty string."""
    for symptom, cause, hint in _HINTS:
        if re.search(symptom, message) and re.search(cause, sql, re.IGNORECASE):
            return f" {hint}"
    return ""


def with_hint(message: str, sql: str) -> str:
    """Return an error's message followed by the hint that fits it."""
    return message + find_hint(message, sql)


def list_names(names: list[str]) -> str:
    """Return the names of tables or columns as an error offers them, quoted."""
    return listing([quote(name) for name in names], MOST_NAMES) or "none"
