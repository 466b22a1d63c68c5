"""Whether a series holds how things stood at each period, such as stock or headcount, and not what happened in it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tablehit.common.series.columns import SeriesColumn
from tablehit.common.series.paths import Place
from tablehit.common.series.periods.timeline import Timeline
from tablehit.common.series.shapes import TableShape
from tablehit.common.series.versions import Compare
from tablehit.common.series.vocabulary import CUMULATIVE, FLOWS, LEVELS, LIKELY_LEVELS, MOMENTS, WordList, folded_words
from tablehit.options import NUMBER_TYPES

_REPEATED = 0.9


@dataclass(frozen=True)
class Snapshots:
    """What must not be added up over a series' periods."""

    columns: tuple[str, ...]
    rows: bool
    """Whether each period lists the same things again, so that rows must not be counted over periods either."""
    certain: bool


def find_snapshots(
    shapes: Sequence[TableShape],
    places: Sequence[Place],
    timeline: Timeline,
    columns: Sequence[SeriesColumn],
    counted: Sequence[int],
    compare: Compare | None,
) -> Snapshots | None:
    """Judge by the words of names, titles and columns; or, failing those, by rows that recur from file to file."""
    figures = [c.name for c in columns if any(source and source.type in NUMBER_TYPES for source in c.sources)]
    stocks = [name for name in figures if not _has(name, FLOWS) or _has(name, CUMULATIVE)]
    sure = [name for name in stocks if _has(name, LEVELS) or _has(name, CUMULATIVE)]
    likely = [name for name in stocks if name in sure or _has(name, LIKELY_LEVELS)]
    if 2 * sum(bool((dates := timeline.dates[at]) and dates.days > 2) for at in counted) > len(counted):
        return Snapshots(tuple(sure), rows=False, certain=False) if sure else None  # each row is an event

    names = [" ".join([*places[at].stem.pattern, *places[at].sheet.pattern, shapes[at].title or ""]) for at in counted]
    folders = [" ".join(next((f.pattern for f in places[at].folders[::-1] if f.pattern), ())) for at in counted]
    is_flow = _most_have(names, FLOWS)
    if _most_have(names, CUMULATIVE):
        return Snapshots(tuple(figures), rows=True, certain=True)
    if any(_most_have(names, words) for words in (MOMENTS, LEVELS, LIKELY_LEVELS)):
        if not is_flow:
            return Snapshots(tuple(stocks), rows=True, certain=bool(stocks) or not figures)
        if _most_have(names, MOMENTS):  # sales as at a day are probably those so far
            return Snapshots(tuple(figures), rows=True, certain=False)
    if not is_flow and _most_have(folders, LEVELS) and not _most_have(folders, FLOWS):
        return Snapshots(tuple(stocks), rows=True, certain=bool(likely))
    if likely:
        return Snapshots(tuple(sure or likely), rows=False, certain=bool(sure))
    if _repeats_rows(shapes, timeline, counted, compare):
        return Snapshots(tuple(figures), rows=True, certain=False)
    return None


def _has(text: str, words: WordList) -> bool:
    return bool(words.found_in(folded_words(text)))


def _most_have(texts: Sequence[str], words: WordList) -> bool:
    having = {text for text in set(texts) if _has(text, words)}
    return 2 * sum(text in having for text in texts) > len(texts)


def _repeats_rows(
    shapes: Sequence[TableShape], timeline: Timeline, counted: Sequence[int], compare: Compare | None
) -> bool:
    """Return whether the last table has the dated rows of the one before it, as a full export each month does."""
    before, last = counted[-2:]
    is_dated = any(column.dates for column in shapes[last].columns) and not timeline.date_column
    is_later = timeline.periods[before] != timeline.periods[last] and shapes[before].rows <= shapes[last].rows
    return bool(compare and is_dated and is_later and compare(before, last).rows >= _REPEATED)
