"""Passes over what a sketch shows, groups and sorts by. Each changes the sketch in place."""

import re

from tablehit.planning.local.rules.grounds import Grounds
from tablehit.planning.local.sql.schema import PlainColumn
from tablehit.planning.local.sql.sketch import Phrase, Sketch, aggregates, columns_of, unique

_MONEY = re.compile("amount|total|revenue|sales|spen[dt]|额")
_COUNT = re.compile("quantity|qty|units|数量")
_EACH = re.compile("unit|each|per|单")


def mend_outputs(sketch: Sketch, grounds: Grounds) -> None:
    for step in (
        _drop_idle_grouping,
        _count_what_is_asked,
        _add_up_amounts,
        _follow_subject,
        _drop_idle_products,
        _follow_totals,
        _test_totals_after_grouping,
        _read_extreme_as_row,
        _follow_ranking,
        _show_named_columns,
        _complete_grouping,
        _rank_groups_by_totals,
    ):
        step(sketch, grounds)
    sketch.select = unique(sketch.select)


def _drop_idle_grouping(sketch: Sketch, grounds: Grounds) -> None:
    """The model adds GROUP BY by habit: with nothing to aggregate, or to a question that asks for one total."""
    if not aggregates(*sketch.outputs):
        if not sketch.limit or not set(columns_of(*sketch.order)) - set(columns_of(*sketch.group)):
            sketch.distinct |= "distinct" in grounds.cues
            sketch.group = []
    elif all(map(aggregates, sketch.select)) and not ("grouping" in grounds.cues or sketch.having or sketch.limit):
        sketch.group = []


def _count_what_is_asked(sketch: Sketch, grounds: Grounds) -> None:
    """COUNT(*) counts the first table's rows, so the one in "how many orders" goes first."""
    if grounds.counted and not sketch.group:
        sketch.tables = list(dict.fromkeys([grounds.counted, *sketch.tables]))


def _add_up_amounts(sketch: Sketch, grounds: Grounds) -> None:
    """ "How much", "how many" of a measure, or an amount over a period asks for a sum and not for the rows."""
    amounts = [column for column in grounds.measures if _adds_up(column)]
    if aggregates(*sketch.outputs) or sketch.order or sketch.group or len(sketch.select) > 1:
        return
    shown = [column for column in amounts if [column] in sketch.select]
    spans = any(period.first != period.last for period in grounds.times)
    if (shown and spans) or ("amount" in grounds.cues and (shown or len(amounts) == 1)):
        sketch.select = [["SUM", "(", (shown or amounts)[0], ")"]]
    elif grounds.focus.question.lower().startswith("how many") and sketch.select[0] in [[c] for c in grounds.measures]:
        sketch.select = [["SUM", "(", *sketch.select[0], ")"]]


def _follow_subject(sketch: Sketch, grounds: Grounds) -> None:
    """ "Which product" or "by product" groups by the product, not by a column that the question never names."""
    subject = grounds.subject
    if not subject or not sketch.group or subject.plain in [c.plain for c in columns_of(*sketch.outputs)]:
        return
    unasked = [phrase for phrase in sketch.group if not any(map(grounds.focus.names, columns_of(phrase)))]
    if unasked == sketch.group:
        sketch.select = [[subject], *(phrase for phrase in sketch.select if phrase not in unasked)]
        sketch.group = [[subject]]


def _drop_idle_products(sketch: Sketch, grounds: Grounds) -> None:
    """An amount is already a quantity times a price."""
    for phrase in sketch.outputs if "product" not in grounds.cues else []:
        factors = columns_of(phrase)
        amounts = [column for column in factors if _MONEY.search(column.plain) and not _EACH.search(column.plain)]
        if (
            phrase[3:4] == ["*"]
            and len(factors) == 2
            and len(amounts) == 1
            and any(_COUNT.search(c.plain) for c in factors)
        ):
            phrase[2:5] = amounts


def _follow_totals(sketch: Sketch, grounds: Grounds) -> None:
    """Where a query aggregates, "average weight" in the question is AVG(weight) in the query."""
    if not aggregates(*sketch.outputs):
        return
    for function, column in grounds.totals:
        total: Phrase = [function, "(", column, ")"]
        if column in columns_of(*filter(aggregates, sketch.outputs)):
            continue
        stand_ins = [p for p in sketch.select if p == [column] or (p[0] == function and not grounds.names_all(p))]
        if stand_ins:
            stand_ins[0][:] = total
            sketch.group = [phrase for phrase in sketch.group if phrase != [column]]
        elif column not in columns_of(*sketch.where):
            sketch.select.append(total)


def _test_totals_after_grouping(sketch: Sketch, grounds: Grounds) -> None:
    """ "Groups whose average weight is over 5" tests each group, not each row."""
    for function, column in grounds.tested_totals if sketch.group and not sketch.having else []:
        if test := next((test for test in sketch.where if test[0] is column and len(test) == 3), None):
            sketch.where.remove(test)
            sketch.having = [function, "(", column, ")", *test[1:]]
            return


def _read_extreme_as_row(sketch: Sketch, grounds: Grounds) -> None:
    """`SELECT name, MAX(x)` with no grouping means the row where x is largest."""
    totals = [phrase for phrase in sketch.select if aggregates(phrase)]
    if sketch.having or "grouping" in grounds.cues or len(totals) != 1 or len(sketch.select) == 1:
        return
    if totals[0][0] in ("MIN", "MAX") and len(totals[0]) == 4:
        function, _, column, _ = totals[0]
        totals[0][:] = [column]
        sketch.group, sketch.order, sketch.limit = [], [[column, "DESC" if function == "MAX" else "ASC"]], "1"


def _follow_ranking(sketch: Sketch, grounds: Grounds) -> None:
    """ "The highest price" ranks by price, and asks for one row."""
    if not sketch.order:
        return
    key = sketch.order[0]
    if grounds.ranked and grounds.ranked not in key:
        total: Phrase = ["SUM", "(", grounds.ranked, ")"] if aggregates(key) else [grounds.ranked]
        key[:] = total + [token for token in key if token in ("ASC", "DESC")]
    if "the_most" in grounds.cues and not grounds.cues & {"sorting", "grouping"}:
        sketch.limit = sketch.limit or "1"


def _show_named_columns(sketch: Sketch, grounds: Grounds) -> None:
    """A list of rows shows each column that the question names and the query would otherwise leave unused."""
    if aggregates(*sketch.outputs) or sketch.group or sketch.distinct or sketch.select == [["*"]]:
        return
    shown = columns_of(*sketch.select)
    used = {column.plain for column in columns_of(*sketch.select, *sketch.where)}
    tables = {column.table for column in shown}
    filtered = {column.table for column in columns_of(*sketch.where)}
    for column in grounds.named:
        paths = grounds.focus.schema.path(tables, column.table)
        near = paths is not None and (column.table in sketch.tables or not any(step.to_many for step in paths))
        if near and column.plain not in used and (not paths or column.table not in filtered):
            sketch.select.append([column])
            used.add(column.plain)


def _complete_grouping(sketch: Sketch, grounds: Grounds) -> None:
    """Whatever is shown beside a total is grouped by, and whatever is grouped by is shown or is its key."""
    if not sketch.group and not aggregates(*sketch.outputs):
        return
    shown = [phrase for phrase in sketch.select if columns_of(phrase) and not aggregates(phrase)]
    references = grounds.focus.schema.references
    tables = {column.table for column in columns_of(*shown)}
    hidden = [
        [references.get(t, t) if isinstance(t, PlainColumn) else t for t in p] for p in sketch.group if p not in shown
    ]
    keys = [phrase for phrase in hidden if all(c.unique and c.table in tables for c in columns_of(phrase))]
    if not shown:
        keys = sketch.group
        sketch.select = sketch.select if sketch.having and "count" in grounds.cues else [*keys, *sketch.select]
    elif "grouping" in grounds.cues and not sketch.limit:
        asked = [phrase for phrase in sketch.group if phrase not in shown and grounds.names_all(phrase)]
        shown += [phrase for phrase in asked if not any(c in references or c.unique for c in columns_of(phrase))]
        sketch.select = unique([*shown, *sketch.select])
    sketch.group = unique([*keys, *shown])
    if sketch.select == [["*"]]:
        sketch.select = list(sketch.group)


def _rank_groups_by_totals(sketch: Sketch, grounds: Grounds) -> None:
    if not sketch.group and aggregates(*sketch.select):
        sketch.order, sketch.limit = [], ""
    for key in sketch.order if sketch.group else []:
        end = len(key) - (key[-1] in ("ASC", "DESC"))
        if not aggregates(key) and key[:end] not in sketch.group:
            summed = any(map(_adds_up, columns_of(key)))
            key[:end] = ["SUM" if summed else "MAX" if key[-1] == "DESC" else "MIN", "(", *key[:end], ")"]


def _adds_up(column: PlainColumn) -> bool:
    numeric = column.view.type in ("integer", "decimal", "float")
    return numeric and bool(_MONEY.search(column.plain) or _COUNT.search(column.plain))
