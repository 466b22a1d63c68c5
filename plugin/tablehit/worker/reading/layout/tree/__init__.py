"""Finds the rows that restate other rows, and which rows each of them takes in.

What the file declares comes first, then arithmetic, then wording.
"""

from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.categories import total_categories
from tablehit.worker.reading.layout.tree.lines import Figures, declared_rows, lines_of
from tablehit.worker.reading.layout.tree.outcome import record
from tablehit.worker.reading.layout.tree.statistics import STEPS
from tablehit.worker.reading.layout.tree.sums import proven_tree, without_indented_parts
from tablehit.worker.reading.layout.tree.wording import worded_tree
from tablehit.worker.reading.values.conventions import Conventions


def find_tree(region: TableRegion, conventions: Conventions) -> None:
    """Set aside a region's totals, parents, results and statistics, and note what stays in doubt.

    A long table is first searched at its ends and at a sample of its labels; only a pattern there earns a full search.
    """
    figures = Figures(region, conventions)
    declared = declared_rows(region, figures)
    for step in STEPS:
        step(region, figures)
    roots = proven_tree(region, lines_of(region, figures, declared))
    if figures.sampled and (
        pattern := {
            line.label for root in roots for line in root.parents() if line.last - line.first < len(region.body) / 2
        }
    ):
        roots = proven_tree(region, lines_of(region, figures, declared, pattern))
    roots = without_indented_parts(region, roots)
    categories = total_categories(region, figures)
    roots = worded_tree(region, [line for line in roots if line.parts or line.index not in categories])
    record(region, figures, roots, categories)
