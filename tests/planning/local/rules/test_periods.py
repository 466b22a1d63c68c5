from datetime import date

import pytest

from tablehit.planning.local.rules.periods import periods


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Sales in February 2024", ["= 2024-02-01 2024-02-29"]),
        ("in Q2 2023", ["= 2023-04-01 2023-06-30"]),
        ("the second half of 2022", ["= 2022-07-01 2022-12-31"]),
        ("on 3rd March 2025", ["= 2025-03-03 2025-03-03"]),
        ("since 2025-01-15", [">= 2025-01-15 2025-01-15"]),
        ("after 2020 and before 2023", ["> 2020-01-01 2020-12-31", "< 2023-01-01 2023-12-31"]),
        ("between March and May 2024", ["= 2024-03-01 2024-05-31"]),
        ("last month", ["= 2025-12-01 2025-12-31"]),
        ("in the past 7 days", ["= 2026-01-04 2026-01-10"]),
        ("2025年5月的销售额", ["= 2025-05-01 2025-05-31"]),
        ("去年第三季度", ["= 2025-07-01 2025-09-30"]),
        ("May I see the market order A-2024?", []),
        ("orders of more than 2000", []),
    ],
)
def test_a_period_is_read_as_its_first_and_last_day(question, expected):
    assert [f"{p.side} {p.first} {p.last}" for p in periods(question, date(2026, 1, 10))] == expected
