"""An aggregate that picks one value says when another was as good."""

import pytest

from worker.engine import made
from worker.engine.checks.examples import findings

SCORES = made.catalog(
    t={"team": list("xxxyyy"), "name": ["Al", "Bo", "Cy", "Di", "Di", None], "n": [5, 5, 1, 4, 4, 4]},
)


@pytest.mark.parametrize(
    ("sql", "is_tied"),
    [
        ("SELECT arg_max(name, n) FROM t", True),
        ("SELECT team, max_by(name, n) FROM t GROUP BY 1", True),
        ("SELECT min_by(name, -n), arg_min(name, n) FROM t", True),
        ("SELECT (SELECT mode(team) FROM t)", True),
        ("SELECT arg_min(name, n) FROM t", False),
        ("SELECT arg_max(name, n) FROM t WHERE team = 'y'", False),
        ("SELECT arg_max(name, n) FILTER (name IN ('Al', 'Cy')) FROM t", False),
        ("SELECT team, arg_max(name, n) FROM t GROUP BY 1 HAVING min(n) > 1", False),
        ("SELECT arg_max(name, n, 2) FROM t", False),
        ("SELECT mode(name), mode(n) FROM t", False),
    ],
)
def test_a_tie_is_pointed_out(run, sql, is_tied):
    assert findings(run(sql, SCORES)) == ["tied_pick caveat"] * is_tied
