"""Which tables belong together.

Tables first form strands. Strands with the same columns then join if their names differ as those of sites do, or one
is a stray of the other.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product

from tablehit.common.series.columns import pooled, renamed_columns
from tablehit.common.series.paths import Place, read_places
from tablehit.common.series.shapes import TableShape
from tablehit.common.series.strands import MANY_FILES, Strand, Words, grouped, pattern_of, split_by_columns, suffice
from tablehit.common.series.vocabulary import SITES, SUBJECTS, is_unspaced

_WORDS_OF_A_SITE = 3
_HEAP = 200
"""In a folder of so many different names, two can be alike by chance."""


def find_series(shapes: Sequence[TableShape]) -> list[list[int]]:
    """Return the positions of the tables of each series, and of each other table alone."""
    places = _places(shapes)
    patterns = list(map(pattern_of, places))
    files_in = Counter(folders for folders, _ in {(p.folders, s.file) for p, s in zip(patterns, shapes, strict=True)})
    strands = [
        strand
        for pattern, tables in grouped(range(len(shapes)), patterns.__getitem__).items()
        for strand in split_by_columns(pattern, tables, shapes, places, files_in[pattern.folders])
    ]
    joined = [*_in_sibling_folders(strands), *_in_one_folder(strands, files_in), *_strays(strands)]
    links = [[at for strand in group for at in strand.tables] for group in joined]
    return connected(len(shapes), [*(strand.tables for strand in strands), *links])


def connected(count: int, links: Iterable[Sequence[int]]) -> list[list[int]]:
    """Return the numbers below `count` in groups, such that those of each link are in one.

    >>> connected(5, [[0, 3], [3, 4]])
    [[0, 3, 4], [1], [2]]
    """
    parents = list(range(count))

    def root(at: int) -> int:
        while parents[at] != at:
            parents[at] = parents[parents[at]]
            at = parents[at]
        return at

    for link in links:
        for at in link:
            parents[root(at)] = root(link[0])
    return list(grouped(range(count), root).values())


def _places(shapes: Sequence[TableShape]) -> list[Place]:
    """Read the names of each folder's tables together, since those are likely to share their habits."""
    places: dict[int, Place] = {}
    for tables in grouped(range(len(shapes)), lambda at: shapes[at].file.rpartition("/")[0]).values():
        places.update(zip(tables, read_places([shapes[at] for at in tables]), strict=True))
    return [places[at] for at in range(len(shapes))]


def _in_sibling_folders(strands: list[Strand]) -> Iterator[list[Strand]]:
    """Yield strands whose paths differ in one folder, as `Leeds/sales.csv` does; or in two, as `North/Leeds/` does."""
    siblings: dict[tuple[int, object], list[Strand]] = {}
    for strand in strands:
        folders = strand.pattern.folders
        for depth in (1, 2):
            for at in range(len(folders) - depth + 1):
                rest = folders[:at], strand.pattern._replace(folders=folders[at + depth :])
                siblings.setdefault((depth, rest), []).append(strand)

    def are_sites(alike: list[Strand]) -> bool:
        in_sites = any(SITES.found_in(folder) for folder in alike[0].pattern.folders)
        return bool(alike[0].subject or alike[0].specific_columns or in_sites or len(alike) >= MANY_FILES)

    def are_in_regions(alike: list[Strand]) -> bool:
        return len(alike) > 2 and are_sites(alike) and _are_in_step(alike)

    for (depth, _), group in siblings.items():
        yield from _with_same_columns(group, are_sites if depth == 1 else are_in_regions)


def _in_one_folder(strands: list[Strand], files_in: Counter[tuple[Words, ...]]) -> Iterator[list[Strand]]:
    """Yield strands of one folder whose names start or end alike, or whose columns leave little doubt."""

    def are_sites(alike: list[Strand]) -> bool:
        folders, specific = alike[0].pattern.folders, alike[0].specific_columns
        if not all(strand.subject for strand in alike):
            return False
        if specific > 2 and _are_brief(alike) and _are_in_step(alike):
            return True
        files = len({file for strand in alike for file in strand.files})
        return 2 * files >= files_in[folders] and suffice(len(alike), files == files_in[folders], specific, folders)

    for group in grouped(strands, lambda strand: strand.pattern._replace(stem=())).values():
        yield from _with_same_columns(group, are_sites)
        for end in (0, -1):
            for affix, sharing in grouped(group, partial(_affix, end)).items():
                yield from _with_same_columns(sharing, partial(_are_named_alike, len(group))) if affix else ()


def _are_named_alike(neighbours: int, alike: list[Strand]) -> bool:
    """Return whether names that start or end alike are of sites. In a heap of names, two may do so by chance."""
    return _are_brief(alike) and (neighbours < _HEAP or _are_in_step(alike))


def _are_in_step(strands: list[Strand]) -> bool:
    """Return whether strands each have several periods, or are at least three and all for the same one or none."""
    if all(len(strand.periods) > 1 for strand in strands):
        return True
    uses = Counter(period for strand in strands for period in strand.periods or [None])
    return len(strands) > 2 and 4 * max(uses.values()) > 3 * len(strands)


def _are_brief(strands: list[Strand]) -> bool:
    """Return whether most names have no more words of their own than a site's name does."""
    shared = set.intersection(*(strand.words for strand in strands))
    return 4 * sum(len(strand.words - shared) > _WORDS_OF_A_SITE for strand in strands) < len(strands)


def _affix(end: int, strand: Strand) -> str:
    """Return the first or last word of a name that has others too. Without spaces, two characters stand for it."""
    words = strand.subject
    if words and is_unspaced(word := words[end]) and len(word) > 2:
        return word[-2:] if end else word[:2]
    return words[end] if len(words) > 1 else ""


def _with_same_columns(strands: list[Strand], are_sites: Callable[[list[Strand]], bool]) -> Iterator[list[Strand]]:
    """Yield those of `strands` that have the same columns and `are_sites`, with any that has a column more or less."""
    if len(strands) < 2:
        return
    by_signature, by_first_column = _by_signature(strands), grouped(strands, _first_column)
    for signature, alike in by_signature.items():
        alike = _with_own_words(alike)
        if len(alike) > 1 and not _differ_in_subject(alike) and are_sites(alike):
            near = [s for s in by_first_column[_first_column(alike[0])] if _is_near(signature, s.shapes[-1].signature)]
            whole = [*alike, *near, *_under_other_names(alike, by_signature.values(), len(strands))]
            do_all_fit = len(whole) <= 2 * len(alike) and _with_own_words(whole) == whole and are_sites(whole)
            yield whole if do_all_fit else alike


def _under_other_names(alike: list[Strand], layouts: Iterable[list[Strand]], neighbours: int) -> Iterator[Strand]:
    """Yield sites that report the same as `alike` under other headers, if `alike` are most of their neighbours."""
    if 2 * len(alike) < neighbours:
        return
    usual = pooled([strand.layout for strand in alike if strand.shapes[-1].signature == alike[0].shapes[-1].signature])
    for others in (others for others in layouts if others[0] not in alike):
        layout = pooled([strand.layout for strand in others])
        shared = len(usual.signature & layout.signature)
        if (shared or len(others) > 1) and len(layout.columns) == len(usual.columns):
            yield from others if shared + len(renamed_columns(usual, layout)) == len(usual.columns) else ()


def _by_signature(strands: list[Strand]) -> dict[frozenset[str], list[Strand]]:
    found: dict[frozenset[str], list[Strand]] = {}
    for strand in strands:
        for signature in strand.signatures:
            found.setdefault(signature, []).append(strand)
    return found


def _first_column(strand: Strand) -> str:
    return strand.shapes[-1].columns[0].name.casefold()


def _is_near(one: frozenset[str], other: frozenset[str]) -> bool:
    fewer, more = sorted((one, other), key=len)
    return fewer < more and 3 * len(fewer) >= 2 * len(more)


def _with_own_words(strands: list[Strand]) -> list[Strand]:
    """Leave out a strand whose name has no word of its own. Beside `orders_open`, `orders` is no site."""
    shared = set.intersection(*(strand.words for strand in strands))
    return [strand for strand in strands if strand.words != shared]


def _differ_in_subject(strands: list[Strand]) -> bool:
    """Return whether the names are mostly of different things, as `sales` and `purchases` are, and not of sites."""
    subjects = [SUBJECTS.found_in(strand.words) for strand in strands]
    own = [subject - frozenset.intersection(*subjects) for subject in subjects]
    return len(set(filter(None, own))) > 1 and 2 * sum(map(bool, own)) > len(own)


def _strays(strands: list[Strand]) -> Iterator[list[Strand]]:
    """Yield a strand of several periods with one that continues it or adds a remark: `sales_jun from Anna.csv`."""
    for alike in (alike for alike in _by_signature(strands).values() if len(alike) < _HEAP):
        for main, other in product((strand for strand in alike if len(strand.periods) > 1), alike):
            if other is main or other.pattern.plans != main.pattern.plans or _differ_in_subject([main, other]):
                continue
            is_beside = main.pattern.folders == other.pattern.folders
            is_within = is_beside and "".join(main.pattern.stem) in "".join(other.pattern.stem)
            is_remark = bool(main.pattern.stem) and (is_within or main.words <= other.words)
            is_later = bool(other.periods) and other.periods.isdisjoint(main.periods)
            is_few = len(other.periods) <= 2 and 2 * len(other.tables) <= len(main.tables)
            if (is_remark and (is_few or is_later)) or (is_beside and is_later and main.specific_columns > 1):
                yield [main, other]
