"""Series as a caller meets them: as one table, however many files they have."""

import json

import pytest

from scripted import plan
from steadiness.processes import until
from tablehit import File, TablehitError
from tablehit.common.file_stamp import seconds_unsettled
from tablehit.pool.pool import Pool

TOTAL = "SELECT sum(amount) FROM sales_all"


@pytest.fixture
def jobs(monkeypatch):
    names, run = [], Pool.run
    monkeypatch.setattr(Pool, "run", lambda pool, job: names.append(job.type.name) or run(pool, job))
    return names


@pytest.fixture
def months(write):
    """Three years of months, each with its number as its amount."""
    paths = [write(f"{2024 + n // 12}/sales_{n % 12 + 1:02}.csv", f"item,amount\ntea,{n}\n") for n in range(36)]
    assert until(lambda: not seconds_unsettled(paths[-1].stat()))
    return paths


def test_a_series_counts_as_one_file_and_a_later_query_is_one_job(analyst, months, jobs):
    assert analyst.sql(TOTAL, months).rows == [["630"]]
    jobs.clear()
    result = analyst.sql(f"{TOTAL} WHERE period_start >= '2026-11-01'", months)
    assert (result.rows, jobs) == ([["69"]], ["query"])


def test_a_changed_member_is_read_again_and_no_other(analyst, months, jobs):
    analyst.sql(TOTAL, months)
    months[0].write_text("item,amount\ntea,9\n")
    jobs.clear()
    assert (analyst.sql(TOTAL, months).rows, jobs.count("read")) == ([["639"]], 1)


def test_a_cache_that_lost_a_whole_series_costs_one_more_try(analyst, months, jobs):
    analyst.sql(TOTAL, months)
    for entry in (analyst.settings.cache_dir / "tables").iterdir():
        entry.unlink()
    jobs.clear()
    assert (analyst.sql(TOTAL, months).rows, jobs.count("query")) == ([["630"]], 2)


def test_a_long_list_of_unlike_files_is_refused_before_most_are_read(analyst, jobs):
    files = [File(f"{'abcdefghij'[n % 10]}{'klmnopqrst'[n // 10]}.csv", b"x%d,y%d\na,1\n" % (n, n)) for n in range(100)]
    with pytest.raises(TablehitError, match="max_files") as raised:
        analyst.with_options(max_files=3).sql("SELECT 1", files)
    assert (raised.value.code, jobs.count("read")) == ("limit_exceeded", 6)


def test_the_model_sees_a_series_once_with_its_gaps(analyst, model, months):
    model.will_reply(plan(f"{TOTAL} WHERE period = '2026-01'"))
    assert analyst.ask("Sales in January 2026?", months[:7] + months[8:]).result.rows == [["24"]]
    prompt = json.dumps(model.requests[0])
    assert "no file for 2024-08" in prompt
    assert prompt.count("amount") < 10


def test_periods_that_come_from_cells_are_withheld_with_the_cells(analyst, model):
    files = [File(f"dump ({n}).csv", f"Booked,Margin\n1987-0{n}-02,5\n1987-0{n}-27,6\n".encode()) for n in (1, 3)]
    model.will_reply(plan("SELECT max(Margin) FROM dump_all"))
    analyst.with_options(share_values=False).ask("Best margin?", files)
    assert "no file for some periods" in json.dumps(model.requests)
    assert "1987" not in json.dumps(model.requests)


def test_inspect_says_what_a_series_is_made_of(analyst, months, write):
    [series] = analyst.inspect([months[0], months[2], write("2024/sales_03 (1).csv", months[2].read_text())]).combined
    assert [(member.period, member.left_out) for member in series.members] == [
        ("2024-01", None),
        ("2024-03", None),
        ("2024-03", "copy"),
    ]
    assert (series.missing, series.row_count) == (["2024-02"], 2)


def test_times_in_different_zones_stay_on_their_days(analyst):
    winter = File("scans_2026-01.csv", b"at,n\n2026-01-31T23:30:00+01:00,1\n2026-01-02T00:10:00+01:00,2\n")
    summer = File("scans_2026-07.csv", b"at,n\n2026-07-01T00:30:00+02:00,3\n2026-07-02T09:00:00+02:00,4\n")
    assert analyst.sql('SELECT min("at"::DATE) FROM "scans_2026-07"', summer).rows == [["2026-07-01"]]
    days = analyst.sql('SELECT "at"::DATE FROM scans_2026_all ORDER BY n', [winter, summer]).rows
    assert days == [["2026-01-31"], ["2026-01-02"], ["2026-07-01"], ["2026-07-02"]]
    elapsed = 'SELECT (epoch(max("at")) - epoch(min("at")))::BIGINT // 60 FROM scans_2026_all WHERE n IN (1, 3)'
    assert analyst.sql(elapsed, [winter, summer]).rows == [[str(150 * 24 * 60)]]
