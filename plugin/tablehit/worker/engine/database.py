"""A worker's one DuckDB instance: empty, locked, and able to reach nothing but registered Arrow tables."""

import duckdb

from tablehit.pool.spawn import usable_cores

MAX_THREADS = 8
"""Each thread costs address space under the worker's memory cap."""

_MACROS = """
    -- A float as its 15 significant digits.
    CREATE MACRO tablehit_digits(x) AS
        round(x::DOUBLE, (14 - floor(log10(least(greatest(abs(x::DOUBLE), 1e-290), 1e300))))::INTEGER);
    CREATE MACRO tablehit_round(x, places) AS
        CASE WHEN places < 0 THEN round(tablehit_digits(x), places::INTEGER)
        ELSE round(tablehit_digits(x * pow(10, places))) / pow(10, places) END;
    -- decimal_division rounds half to even. A nudge of a tenth of the last place moves ties, and only ties, outwards.
    CREATE MACRO tablehit_mean(total, n, nudge, places) AS
        decimal_division(total + sign(total) * nudge, greatest(n, 1), places);
    CREATE MACRO tablehit_floats(items) AS list_transform(items, lambda item: item / 1);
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
        "allowed_configs": "['max_execution_time']",
        "lock_configuration": "true",
    }
    database.execute(_MACROS + "".join(f"SET GLOBAL {name} = {value};" for name, value in settings.items()))
    return database
