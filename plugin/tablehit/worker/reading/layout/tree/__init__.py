"""Finds the rows that restate other rows, and which rows each of them takes in.

What the file declares comes first, then arithmetic, then wording.
"""

from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.tree.categories import total_categories
from tablehit.worker.reading.layout.tree.lines import END, Figures, declared_rows, lines_of
from tablehit.worker.reading.layout.tree.outcome import record
from tablehit.worker.reading.layout.tree.stack import SURE, parents_in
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
    groups = [line for line in parents_in(roots) if line.last - line.first < END]
    if figures.sampled and (pattern := {line.label for line in groups} - set(SURE)):
        roots = proven_tree(region, lines_of(region, figures, declared, pattern))
    roots = without_indented_parts(region, roots)
    categories = total_categories(region, figures)
    roots = worded_tree(region, [line for line in roots if line.parts or line.index not in categories])
    record(region, figures.columns, roots, categories)
