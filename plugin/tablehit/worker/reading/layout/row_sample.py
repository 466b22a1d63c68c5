"""What a run of rows looks like, so that another row can be held against it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.labels import FOOTNOTE, RULE, label_of
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import FIGURES, Kind

_SAMPLE = 24
_KEY_AND_VALUE = Pattern(r"\D{1,25}(?:：|: |:$)")
_COLONS = ":", "："
_YEARS = range(1900, 2101)


class RowSample:
    """What records hold in each column. Unless the rows are a table's body, the first are skipped as headers."""

    def __init__(self, rows: Sequence[Row], *, body: bool = False) -> None:
        full = [row for row in rows if not row.single_cell] or list(rows)
        sample = ([row for row in full[: 2 * _SAMPLE] if _is_ordinary(row)] or full)[:_SAMPLE]
        if max((len(row.texts) for row in sample), default=0) > 3:
            while len(sample[-1].texts) <= 2:  # a legend or numbered notes under a short table
                sample.pop()
        self.rows = sample if body else sample[max(len(sample) // 3, len(sample) == 2) :]
        kinds: dict[int, Counter[Kind]] = defaultdict(Counter)
        for row in self.rows:
            for at, shape in row.shapes.items():
                kinds[at][shape.kind] += 1
        self.used = {at for at, seen in kinds.items() if 3 * seen.total() >= len(self.rows)}
        self.always = {at for at, seen in kinds.items() if seen.total() >= 0.9 * len(self.rows)}
        self.figures: dict[int, Kind] = {}
        self.words: set[int] = set()
        for at, seen in kinds.items():
            kind = max(FIGURES, key=seen.__getitem__)
            if seen[kind] >= max(1, 2 * seen[Kind.WORD]):
                self.figures[at] = kind
            elif seen[Kind.WORD]:
                self.words.add(at)

    def matches(self, row: Row) -> list[int]:
        """Return the columns of figures in which the row has one too."""
        return [at for at in row.typed_cells if self.figures.get(at) == row.shapes[at].kind]

    def clashes(self, row: Row) -> list[int]:
        """Return the columns of figures in which the row has a word, or a date among numbers."""
        dates = [
            at for at, shape in row.shapes.items() if (shape.kind, self.figures.get(at)) == (Kind.DATE, Kind.NUMBER)
        ]
        return [at for at in row.words if at in self.figures] + dates

    def fits(self, row: Row) -> bool:
        """Return whether the row could be one more of these records."""
        return len(self.matches(row)) > len(self.clashes(row)) and not is_key_value(row)

    def periods(self, row: Row, lenient: bool = False) -> list[int]:
        """Return the row's numbers that name their columns: years over other figures, or a count 1, 2, 3, 4.

        Leniently, one year will do, and so will any even steps.
        """
        whole = _whole_numbers(row)
        years = {at: n for at, n in whole.items() if n in _YEARS and not self._holds_years(at)}
        steps = {b - a for a, b in pairwise(dict.fromkeys(years.values()))}
        reach = 10 if len(set(years.values())) < 4 else 50
        if years and (lenient or steps) and any(all(0 < way * step <= reach for step in steps) for way in (1, -1)):
            return list(years)
        if lenient and len(whole) > 2 and list(whole.values()) == list(range(len(row.texts))):
            return [] if any(_is_even(other, list(whole)) for other in self.rows) else list(whole)
        run = {at: n for at, n in whole.items() if at != row.first}
        steps = {b - a for a, b in pairwise(run.values())}
        counts = len(run) >= 4 - lenient and len(steps) == 1 and (steps == {1} or (lenient and min(steps) > 0))
        if counts and row.first not in whole and not any(_is_even(other, list(run)) for other in self.rows):
            return list(run)
        return []

    def named(self, row: Row, lenient: bool = False) -> set[int]:
        """Return the columns of figures that the row gives a name to."""
        names = {*self.clashes(row), *self.periods(row, lenient)}
        return {at for left in names for at in range(left, row.spans.get(left, left) + 1)} & self.figures.keys()

    def values(self, row: Row, lenient: bool = False) -> set[int]:
        """Return the columns in which the row has a figure that is data rather than a name."""
        matches = set(self.matches(row))
        return matches - set(self.periods(row, lenient)) if matches else matches

    def _holds_years(self, at: int) -> bool:
        texts = [row.texts[at].removesuffix(".0") for row in self.rows if at in row.texts]
        return bool(texts) and all(len(text) == 4 and "1800" <= text <= "2200" and text.isdigit() for text in texts)


def is_key_value(row: Row) -> bool:
    """Return whether it is `Account:` then its value. A header with a colon after every name is not."""
    texts = list(row.texts.values())
    keys = sum(text.endswith(_COLONS) for text in texts) if texts[0].endswith(_COLONS) else 0
    if keys == len(texts):
        return row.single_cell
    paired = bool(keys) and (len(texts) == 2 or keys > 1 or bool(row.typed_cells))
    return paired or all(_KEY_AND_VALUE.match(text) for text in texts)


def is_rule(row: Row) -> bool:
    """Return whether it is a line drawn with dashes or asterisks. Under a short name, its piece may be short too."""
    texts = row.texts.values()
    return any(map(RULE.fullmatch, texts)) and all(RULE.fullmatch(text) or RULE.fullmatch(text * 3) for text in texts)


def _is_ordinary(row: Row) -> bool:
    first = row.texts[row.first]
    return not (label_of(first) or FOOTNOTE.match(first) or is_key_value(row) or is_rule(row))


def _whole_numbers(row: Row) -> dict[int, int]:
    texts = {at: row.texts[at].removesuffix(".0") for at in row.typed_cells}
    return {at: int(text) for at, text in texts.items() if text.isdecimal()}


def _is_even(row: Row, columns: list[int]) -> bool:
    whole = _whole_numbers(row)
    return all(at in whole for at in columns) and len({whole[b] - whole[a] for a, b in pairwise(columns)}) == 1
