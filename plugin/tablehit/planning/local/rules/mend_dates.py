"""The question's periods as a filter, in place of whatever the model made of them."""

from tablehit.planning.local.rules.grounds import Grounds
from tablehit.planning.local.rules.periods import Period
from tablehit.planning.local.sql.schema import PlainColumn
from tablehit.planning.local.sql.sketch import Phrase, Sketch, columns_of


def mend_dates(sketch: Sketch, grounds: Grounds) -> None:
    """The model only chooses the column. If it put the period to a column that holds no dates, that stands."""
    tested = columns_of(*sketch.where)
    chosen = [column for column in tested if column in grounds.dates]
    written = " ".join(token for test in sketch.where for token in test if isinstance(token, str))
    elsewhere = any(column in grounds.periods for column in tested) or any(p.text in written for p in grounds.times)
    if not grounds.dates or (elsewhere and not chosen):
        return
    column = max(chosen or grounds.dates, key=lambda c: (grounds.focus.names(c), c.table in sketch.tables))
    sketch.where = [test for test in sketch.where if not set(columns_of(test)) & set(grounds.dates)]
    tests = [_test(column, period) for period in grounds.times]
    if "either" in grounds.cues or all(period.side == "=" for period in grounds.times):
        tests = [[token for test in tests for token in ["OR", *test]][1:]]
    excluded = grounds.excludes_times
    sketch.where += [["NOT", "(", *test, ")"] if excluded else test for test in tests]
    if len(grounds.dates) > 1:
        sketch.assumptions.append(f'The period refers to "{column.view.name}".')
    one_year = column.view.range and column.view.range[0][:4] == column.view.range[1][:4]
    sketch.assumptions += [f'"{p.text}" is taken in every year.' for p in grounds.times if p.yearly and not one_year]


def _test(column: PlainColumn, period: Period) -> Phrase:
    subject: Phrase
    if not period.yearly:
        subject = [column] if column.view.type == "date" else ["CAST", "(", column, "AS DATE", ")"]
        first, last = f"'{period.first}'", f"'{period.last}'"
    elif period.first.day == 1 and period.last.day >= 29:
        subject, first, last = ["MONTH", "(", column, ")"], str(period.first.month), str(period.last.month)
    else:
        subject = ["STRFTIME", "(", column, ",", "'%m-%d'", ")"]
        first, last = f"'{period.first:%m-%d}'", f"'{period.last:%m-%d}'"
    if period.side != "=" or first == last:
        return [*subject, period.side, first if period.side in ("<", ">=") else last]
    if period.first > period.last and period.yearly:  # November to February
        return [*subject, ">=", first, "OR", *subject, "<=", last]
    return [*subject, "BETWEEN", first, "AND", last]
