"""A worker's one DuckDB instance: empty, locked, and able to reach nothing but registered Arrow tables."""

import string

import duckdb

from tablehit.pool.spawn import usable_cores

MAX_THREADS = 8
"""Each thread costs address space under the worker's memory cap."""

_NARROW = string.digits + string.ascii_lowercase
_FULL_WIDTH = "".join(chr(ord(character) + 0xFEE0) for character in _NARROW)

# A macro repeats its argument wherever it names it, so nested calls would grow exponentially. A lambda names it once.
_MACROS = rf"""
    -- A float as its 15 significant digits.
    CREATE MACRO tablehit_digits(x) AS list_transform([x::DOUBLE], lambda tablehit_x:
        round(tablehit_x, (14 - floor(log10(least(greatest(abs(tablehit_x), 1e-290), 1e300))))::INTEGER))[1];
    CREATE MACRO tablehit_round(x, places) AS
        round(tablehit_digits(x * pow(10, places))) / pow(10, greatest(places, 0)) * pow(10, greatest(-places, 0));
    -- decimal_division rounds half to even. A nudge of a tenth of the last place moves ties, and only ties, outwards.
    CREATE MACRO tablehit_mean(total, n, nudge, places) AS
        decimal_division(total + sign(total) * nudge, greatest(n, 1), places);
    CREATE MACRO tablehit_floats(items) AS list_transform(items, lambda item: item / 1);
    -- Outside the Latin and Greek scripts, a mark on a letter makes it another letter.
    CREATE MACRO tablehit_letters(x) AS list_transform([lower(x::VARCHAR)], lambda tablehit_x:
        CASE WHEN strlen(tablehit_x) = length(tablehit_x) THEN tablehit_x
        WHEN regexp_matches(tablehit_x, '[^\p{{Latin}}\p{{Greek}}\p{{Common}}\p{{Inherited}}]|[０-ｚ]')
        THEN translate(nfc_normalize(tablehit_x), '{_FULL_WIDTH}', '{_NARROW}') ELSE strip_accents(tablehit_x) END)[1];
    -- Signs that tell things apart become capital letters, which outlast the punctuation: 1.5, -5, A-, C++ and C#.
    CREATE MACRO tablehit_signs(x) AS list_transform([x], lambda tablehit_x:
        CASE WHEN NOT regexp_matches(tablehit_x, '[+#.,]|^\s*-|-\s*$') THEN tablehit_x ELSE (tablehit_x || ' ')
        .regexp_replace('^\s*(-?\d+)\.00?\s*$', '\1')  -- a whole number that was saved as 7.0
        .regexp_replace('((?:^|[^\d.,])\d+)[.,](\d\d?[^\d.,])', '\1D\2', 'g')
        .regexp_replace('^\s*-(\d)|(\pL)-\s*$', '\2M\1')
        .regexp_replace('([\pL\d])\+\+', '\1PP', 'g').regexp_replace('([\pL\d])\+([^\pL\d])', '\1P\2', 'g')
        .regexp_replace('\b([a-z])#([^\pL\d])', '\1S\2', 'g') END)[1];
    CREATE MACRO match_key(x) AS nullif(tablehit_signs(tablehit_letters(x))
        .replace('-', '').replace(' ', '')  -- the usual ones, far sooner than by the pattern
        .regexp_replace('[^\pL\pM\pN]+', '', 'g')
        .regexp_replace('(^|[^\dD])0+(\d)', '\1\2', 'g')
        .translate('DMPS', '.-+#'), '');
"""


def open_database(memory_bytes: int) -> duckdb.DuckDBPyConnection:
    """Return a new in-memory database with the engine's macros, locked against files, extensions and settings."""
    database = duckdb.connect(config={"threads": min(usable_cores(), MAX_THREADS), "async_threads": 0})
    settings = {  # in this order: some cannot be set once external access is off
        "temp_directory": "''",
        "memory_limit": f"'{memory_bytes}B'",
        "TimeZone": "'UTC'",
        "error_on_division_by_zero": "false",
        "ieee_floating_point_ops": "false",
        "python_enable_replacements": "false",
        "autoload_known_extensions": "false",
        "autoinstall_known_extensions": "false",
        "enable_external_access": "false",
        "disabled_filesystems": "'LocalFileSystem'",
        "allowed_configs": "['max_execution_time', 'TimeZone']",
        "lock_configuration": "true",
    }
    database.execute(_MACROS + "".join(f"SET GLOBAL {name} = {value};" for name, value in settings.items()))
    return database
