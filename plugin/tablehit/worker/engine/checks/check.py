"""What every check is given, and what it gives back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.lineage import used_columns
from tablehit.worker.engine.binding.scopes import Block, Origin
from tablehit.worker.engine.checks.series.coverage import Coverage, find_coverages
from tablehit.worker.engine.checks.sums.find import Sum, distinct_sums
from tablehit.worker.engine.checks.sums.pivots import pivots_as_groups
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.evidence.units.infer import Measures
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree.functions import ADDING


@dataclass(frozen=True, eq=False)
class BoundQuery:
    """A query as it was written, with its names resolved. It has not yet been rewritten or run."""

    blocks: list[Block]
    relations: list[Relation]
    """The tables that it reads."""
    session: Session
    hidden: HiddenColumns
    can_extend: bool = True
    """False on a second try, after hidden columns made the query fail. Its sums then go unchecked."""

    @cached_property
    def used(self) -> list[Origin]:
        """The table columns that bear on the result."""
        return used_columns(self.blocks)

    @cached_property
    def measures(self) -> Measures:
        """The unit and scale of each expression."""
        return Measures(self.blocks, self.used)

    @cached_property
    def coverages(self) -> dict[Relation, list[Coverage]]:
        """For each series of periods that it reads, the ways by which it does."""
        return {relation: found for relation in self.relations if (found := find_coverages(self.blocks, relation))}

    @cached_property
    def sums(self) -> list[Sum]:
        """The sums and averages to check."""
        return self.find_aggregates(ADDING)

    def find_aggregates(self, functions: frozenset[str]) -> list[Sum]:
        """Find the calls of these functions that can be checked, in windows and PIVOTs too."""
        return distinct_sums(self.blocks + self._pivots, functions) if self.can_extend else []

    @cached_property
    def _pivots(self) -> list[Block]:
        return pivots_as_groups(self.blocks)


Probe = Callable[[], Iterable[Note]]
"""The part of a check that looks at the data. It is called once the query has run, and may run side queries."""

Check = Callable[[BoundQuery], Iterable[Note | Probe]]
"""Reads a query, and yields a note for what the SQL alone shows or a probe for what only the data can."""
