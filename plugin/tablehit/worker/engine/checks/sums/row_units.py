"""Says what figures are counted in where each row gives its own unit, and points out a sum across such units."""

from collections.abc import Iterator
from functools import partial

from tablehit.common.notes import Note
from tablehit.common.text import listing
from tablehit.worker.engine.binding.lineage import origins
from tablehit.worker.engine.binding.scopes import Block, Field, Origin, field_of
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.rows import MOST_EXAMPLES, first_values, nodes_behind, reference_to, shortened
from tablehit.worker.engine.checks.sums.find import Sum
from tablehit.worker.engine.checks.sums.unit_columns import UnitColumn, scale_of, unit_columns
from tablehit.worker.engine.evidence.default_zeros import reads_columns
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, QueryNode
from tablehit.worker.engine.tree.functions import ADDING


def row_units(query: BoundQuery) -> Iterator[Probe]:
    """Find sums across a column of units or, failing that, figures whose unit the result leaves out."""
    sums, others = list(_sums_across_units(query)), list(_units_left_out(query))
    yield lambda: [note for probe in sums for note in probe()] or [note for probe in others for note in probe()]


def _sums_across_units(query: BoundQuery) -> Iterator[Probe]:
    """Find sums whose rows differ in a column of units, unless the rows are converted or priced first.

    >>> t = {"qty": [12, 900], "uom": ["t", "kg"]}
    >>> print_notes("SELECT sum(qty) FROM t", t=t)
    suspicion: Values of qty in different units are added together, since uom differs between the rows: "kg", "t".
    >>> print_notes("SELECT sum(qty * CASE uom WHEN 't' THEN 1000 ELSE 1 END) FROM t", t=t)
    """
    for total in query.sums:
        if len({each.field for each in total.columns}) == 1:
            path, _, figure = total.columns[0]
            for unit, field in _units_beside(figure):
                if not _converts(total, field) and (label := query.hidden.expose(path, reference_to(field))):
                    yield partial(_probe_sum, total, unit, label, query.session)


def _units_left_out(query: BoundQuery) -> Iterator[Probe]:
    """Find figures whose unit is in a column that the result leaves out.

    >>> t = {"area": ["Fife", "Kent"], "unit": ["thousands", "thousands"], "value": [371, 1590]}
    >>> print_notes("SELECT value FROM t WHERE area = 'Kent'", t=t)
    Column "unit" says what value is in, for the rows read: "thousands".
    """
    for block in query.blocks:
        figures: dict[Field, tuple[UnitColumn, list[str]]] = {}
        for figure in _unpriced(block):
            if figure.base and figure.from_item in block.from_items:
                for unit, field in _units_beside(figure):
                    figures.setdefault(field, (unit, []))[1].append(figure.name or "")
        for field, (unit, names) in figures.items():
            if not any(field in nodes_behind(output) for output in query.blocks[-1].fields):
                yield partial(_probe_rows, unit, names, block.over_matches([reference_to(field)]), query.session)


def _units_beside(figure: Field) -> Iterator[tuple[UnitColumn, Field]]:
    """Yield each column of units that speaks for a figure or a subquery's sum of it, and its field beside it."""
    source = figure.inputs[0].expression if figure.inputs else None
    added = field_of(source.arguments[0]) if source and source.function in ADDING else None
    for relation, column in origins(added or figure):
        for unit in relation.fact("unit columns", partial(unit_columns, relation)):
            beside = figure.from_item.fields if figure.from_item and column in unit.figures else ()
            yield from ((unit, field) for field in beside if field.origin == Origin(relation, unit.column))


def _unpriced(block: Block) -> list[Field]:
    """Return the fields that a block uses, other than in a product of two columns, which has another unit."""
    products = (node for node in block.nodes if node.function == "*" and all(map(reads_columns, node.operands)))
    priced = {part for product in products for part in product.walk()}
    return list(dict.fromkeys(field for node in block.nodes if node not in priced and (field := field_of(node))))


def _converts(total: Sum, unit: Field) -> bool:
    """Return whether the summed value applies a factor that depends on the unit."""
    behind = list(nodes_behind(total.value))
    return unit in behind and any(isinstance(part, Expression) and part.function in ("*", "/") for part in behind)


def _probe_sum(total: Sum, unit: UnitColumn, label: Expression, session: Session) -> Iterator[Note]:
    for labels in total.mixtures(label, session) or ():
        by_scale = {scale_of(each): each for each in labels}
        by_name = {each.casefold().strip(" .").removesuffix("s"): each for each in labels}
        if len(by_scale) > 1:
            code, how, shown = "mixed_scales", "on different scales", [*by_scale.values()]
        elif len(by_name) > 1 and not unit.is_label:
            code, how, shown = "mixed_units", "in different units", [*by_name.values()]
        else:
            continue
        yield Note(
            f"Values of {total.column_names[0]} {how} are added together, "
            f"since {unit.column.name} differs between the rows.",
            total.column_names,
            tuple(map(shortened, shown[:MOST_EXAMPLES])),
            code=code,
            severity=total.severity(len(by_scale) > 1 and not unit.is_label),
            advice=f"Group or filter by {unit.column.name}, or bring each row to one unit with a CASE on it.",
        )
        return


def _probe_rows(unit: UnitColumn, names: list[str], rows: QueryNode, session: Session) -> Iterator[Note]:
    labels = first_values(rows, session)
    if labels and (not unit.is_label or any(scale_of(label) > 1 for label in labels)):
        which = "which differs between" if labels[1:] else "for"
        text = f'Column "{unit.column.name}" says what {listing(names, MOST_EXAMPLES)} is in, {which} the rows read.'
        yield Note(text, tuple(names), labels, code="row_units")
