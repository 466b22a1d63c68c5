from datetime import UTC, datetime

import pyarrow as pa
import pytest

from worker.engine import made


def instants(zone, *hours):
    """Hours of 30 March 2025 in UTC, when Berlin's clocks went forward at 01:00."""
    return pa.array([datetime(2025, 3, 30, hour, tzinfo=UTC) for hour in hours], pa.timestamp("us", zone))


BERLIN = made.catalog(t={"seen": instants("Europe/Berlin", 0, 22)})


@pytest.mark.parametrize(
    ("sql", "values"),
    [
        ("SELECT seen FROM t", ["2025-03-30 01:00:00+01", "2025-03-31 00:00:00+02"]),
        ("SELECT seen::DATE FROM t", ["2025-03-30", "2025-03-31"]),
        ("SELECT epoch(max(seen)) - epoch(min(seen)) FROM t", ["79200"]),
        ("SELECT epoch(max(seen) - min(seen)) FROM t", ["79200"]),
        ("SELECT seen AT TIME ZONE 'America/New_York' FROM t", ["2025-03-29 20:00:00", "2025-03-30 18:00:00"]),
        ("SELECT count(*) FROM t WHERE seen >= '2025-03-31'", ["1"]),
        ("SELECT count(*) FROM t WHERE seen = TIMESTAMP '2025-03-30T22:00:00Z'", ["1"]),
    ],
)
def test_days_are_local_and_differences_are_elapsed_time(run, sql, values):
    assert [value for (value,) in run(sql, BERLIN).rows] == values


def test_a_whole_day_across_a_clock_change_is_as_long_as_it_was(run):
    ends = [datetime(2025, 3, day, 12, tzinfo=UTC) for day in (29, 31)]
    tables = made.catalog(t={"seen": pa.array(ends, pa.timestamp("us", "Europe/Berlin"))})
    sql = "SELECT epoch(max(seen) - min(seen)) / 3600, date_diff('hour', min(seen), max(seen)) FROM t"
    assert run(sql, tables).rows == [["48", "48"]]


def test_a_zone_holds_for_its_own_query_alone(run):
    assert run("SELECT hour(seen) FROM t", made.catalog(t={"seen": instants("+05:30", 0)})).rows == [["5"]]
    assert run("SELECT hour(TIMESTAMPTZ '2025-03-30 00:00:00Z')").rows == [["0"]]


def test_columns_of_different_zones_meet_in_utc_and_the_answer_says_so(run):
    tables = made.catalog(t={"sent": instants("Asia/Tokyo", 1), "seen": instants("Europe/Berlin", 3)})
    both = run("SELECT hour(sent), hour(seen) FROM t", tables)
    assert (both.rows, [note.code for note in both.note_details]) == ([["1", "3"]], ["time_zone"])
    assert run("SELECT hour(sent) FROM t", tables).rows == [["10"]]
