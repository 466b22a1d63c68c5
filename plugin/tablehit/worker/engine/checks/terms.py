"""Takes a summed value apart into the amounts that it adds up, each of which has to count once."""

from typing import NamedTuple

from tablehit.worker.engine.binding.lineage import Trail, trails
from tablehit.worker.engine.binding.scopes import Field
from tablehit.worker.engine.evidence.hidden_columns import Hidden
from tablehit.worker.engine.exact.infer_types import alternatives, conditions
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import Node, function_name, operands


class Term(NamedTuple):
    trails: list[Trail]
    counts: Node | None
    """Holds in the rows where it adds something."""

    @property
    def sides(self) -> list[Trail]:
        """One trail for each source that it draws on."""
        return list({(trail.path, trail.source): trail for trail in self.trails}.values())

    def only_if(self, condition: Node) -> "Term":
        """As a CASE, since the term may fail in the rows that the condition keeps from it."""
        return Term(self.trails, build.case([(condition, self.counts)], build.null()) if self.counts else condition)


def terms(value: Node, hidden: Hidden, *, differences: bool) -> list[Term]:
    """`quantity * price + shipping` has two. `differences` says whether `a - b` is two amounts or one measure."""
    return _Splitter(hidden, differences).split(value)


class _Splitter(NamedTuple):
    hidden: Hidden
    differences: bool

    def split(self, value: Node) -> list[Term]:
        whole = Term(list(trails(value)), None)
        if len(whole.sides) > 1 and (parts := self._parts(value)):
            return parts
        return [whole.only_if(_adds_something(value))] if whole.trails else []

    def _parts(self, value: Node) -> list[Term]:
        name = function_name(value)
        if value.field:
            return self._of_field(value.field)
        if choices := _choices(value):
            return [term.only_if(chosen) for choice, chosen in choices for term in self.split(choice)]
        varying = [part for part in operands(value) if any(trails(part))]
        if name in ("+", "-"):
            apart = _is_numeric(list(trails(value))) and (name == "+" or self.differences or len(varying) == 1)
        else:
            apart = len(varying) == 1 and (name in ("*", "/", "round") or value["class"] == "CAST")
        return [term for part in varying for term in self.split(part)] if apart else []

    def _of_field(self, field: Field) -> list[Term]:
        if field.expression is not None:
            return self.split(field.expression.bare())
        inner, source = self._of_field(field.passed) if field.passed else [], field.source
        if source is None:
            return inner
        lifted = [
            Term([t._replace(path=(source, *t.path)) for t in term.trails], self.hidden.lift([source], term.counts))
            for term in inner
        ]
        return lifted if all(term.counts for term in lifted) else []


def _choices(value: Node) -> list[tuple[Node, Node]]:
    """The alternatives of a CASE, IF or COALESCE, each with the condition under which it is taken."""
    if (tests := conditions(value)) is None:
        return []
    taken = build.case([(test, build.number(at)) for at, test in enumerate(tests)], build.number(len(tests)))
    return [(choice, build.compare(taken, "EQUAL", build.number(at))) for at, choice in enumerate(alternatives(value))]


def _is_numeric(columns: list[Trail]) -> bool:
    """The days between two dates are one amount, and neither date is."""
    origins = [trail.field.origin for trail in columns]
    return all(origin.column.type not in ("date", "timestamp", "time") for origin in origins if origin)


def _adds_something(value: Node) -> Node:
    """Only what is sure to be a number can be compared with zero."""
    origin = value.field.origin if value.field else None
    if origin and origin.column.type in ("integer", "decimal", "float"):
        return build.compare(value, "NOTEQUAL", build.number(0))
    return build.not_null(value)
