"""Gathers a query's evidence: asked for before the query runs, and read once it has."""

from tablehit.common.protocol.evidence import EvidenceData
from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.evidence.contributing_rows import ContributingRows
from tablehit.worker.engine.evidence.deciding_figures import DecidingFigures
from tablehit.worker.engine.evidence.file_totals import compare_with_file_total, wholly_summed_columns
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.evidence.matched_rows import MatchedRows
from tablehit.worker.engine.evidence.units.infer import Measures
from tablehit.worker.engine.output.paging import Page
from tablehit.worker.engine.session import Session


class EvidenceCollector:
    """Adds to a query the hidden columns that its evidence needs, and reads them from the result."""

    def __init__(self, blocks: list[Block], measures: Measures, hidden: HiddenColumns, session: Session) -> None:
        self._summed = wholly_summed_columns(blocks)
        self._contributing = ContributingRows(blocks[-1], hidden)
        self._matched = MatchedRows(blocks[-1], hidden)
        self._deciding = DecidingFigures(blocks[-1], measures, hidden, session)

    def collect(self, page: Page, session: Session) -> EvidenceData:
        """Return the fields of `Evidence` that could be derived."""
        totals = [total for origin in self._summed if (total := compare_with_file_total(origin, session))]
        return {
            **self._contributing.collect(page),
            **self._matched.collect(page, session),
            "file_totals": totals,
            "deciding": self._deciding.collect(page),
        }
