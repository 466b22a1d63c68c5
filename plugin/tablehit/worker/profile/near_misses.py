"""Checks a query's text filters and groups against how the values are really spelled."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.common.protocol.evidence import NearMiss
from tablehit.worker.catalog import CELLS, ROWS, Catalog
from tablehit.worker.engine.query import Outcome, TextFilter, after_steps
from tablehit.worker.profile.columns import cell_text, profile_of
from tablehit.worker.profile.value_index import FEW_ROWS, UNSPACED, Vocabulary, fold_all

_SHOWN = 5
_MOST_LITERALS = 50
_CANDIDATES = 200
_MOST_COMPARED = 5000
_TOKEN = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+|[+#]+|(?<=\w)-(?!\s*\w)")
_MARK = re.compile(r"[\d.]+|[ivx]+|[a-z+#-]|\++")
"""A number, a grade or a sign: values that differ in one are different things."""
_NEGATION = re.compile(r"\b(?:not?|non|without)\b|[未非不无没]")


class _Test(NamedTuple):
    """One literal of a filter, and how the column is compared with it."""

    operator: str
    literal: str
    steps: tuple[str, ...]

    def passes(self, value: str) -> bool:
        value = after_steps(value, self.steps)
        if self.operator == "=":
            return value == self.literal
        return _pattern(self.literal, self.operator == "ilike").fullmatch(value) is not None


@lru_cache(maxsize=_MOST_LITERALS)
def _pattern(like: str, any_case: bool) -> re.Pattern[str]:
    """Compile a LIKE pattern. Each part between % signs is matched once, at its first place, so none takes long."""
    first, *rest = (".".join(map(re.escape, part.split("_"))) for part in like.split("%"))
    later = [*(f"(?>.*?{part})" for part in rest[:-1]), *(f".*{part}" for part in rest[-1:])]
    return re.compile(first + "".join(later), re.DOTALL | (re.IGNORECASE if any_case else 0))


def check_spellings(catalog: Catalog, outcome: Outcome) -> tuple[list[str], list[NearMiss]]:
    """Return notes for the answer, and each filter that matches nothing although a near value exists."""
    notes: list[Note] = []
    misses: list[NearMiss] = []
    by_column: dict[tuple[str, str], list[TextFilter]] = defaultdict(list)
    for text_filter in outcome.filters:
        by_column[text_filter.table, text_filter.column].append(text_filter)
    for (table, column), filters in by_column.items():
        vocabularies = _vocabularies(catalog, table, column)
        tests = [_Test(each.operator, value, each.steps) for each in filters for value in each.values if value]
        for test in tests[:_MOST_LITERALS] if vocabularies else ():
            literal, (held, others) = test.literal, _look_up(vocabularies, test)
            others = list(islice((other for other in others if not any(t.passes(other) for t in tests)), _SHOWN))
            if others and held:
                text = f'The filter on "{literal}" does not match other spellings in {column}.'
                notes.append(Note(text, (column,), _examples(others), code="other_spellings", table=table))
            elif others:
                text = f'No {column} matches "{literal}", but it holds similar values.'
                notes.append(Note(text, (column,), _examples(others), code="no_such_value", table=table))
                misses.append({"table": table, "column": column, "value": literal, "near": list(_examples(others))})
    for table, column in dict.fromkeys(outcome.grouped):
        if spellings := _variants(_vocabularies(catalog, table, column)):
            text = f"{column} has spellings of one value that were counted apart."
            notes.append(Note(text, (column,), _examples(spellings), code="split_spellings", table=table))
    return list(dict.fromkeys(map(str, notes))), misses


def _vocabularies(catalog: Catalog, table: str, column: str) -> list[Vocabulary]:
    """Return the vocabulary of every place that a column's values come from."""
    for whole in (whole for whole in catalog.combined if whole.name == table):
        if column == whole.source_column:
            return [Vocabulary(pa.chunked_array([whole.labels]))]
        return [found for member in whole.members for found in _vocabularies(catalog, member.name, column)]
    for named in (named for named in catalog.tables if table.startswith(named.name)):
        part = table.removeprefix(named.name)
        if part == CELLS and named.table.cells.num_rows <= FEW_ROWS:
            return [Vocabulary(named.table.cells[column])]
        for name, profile in profile_of(named.table).columns.items() if part in ("", ROWS) else ():
            if name.casefold() == column.casefold() and profile.column.type == "text":
                return [profile.vocabulary, *([Vocabulary(named.table.aside[name])] if part else [])]
    return []


def _look_up(vocabularies: list[Vocabulary], test: _Test) -> tuple[bool, list[str]]:
    """Return whether any value passes the filter, and its other spellings or, failing those, values that are near."""
    folded = fold_all([test.literal])[0]
    if test.operator == "=":
        same = [value for vocabulary in vocabularies for value in vocabulary.equal_to(folded.strip())]
    else:
        pattern = folded.replace("\\", "\\\\")
        matching = (each.values.filter(pc.match_like(each.folded, pattern)) for each in vocabularies)
        same = [value for values in matching for value in values[:_MOST_COMPARED].to_pylist()]
    if same:
        return any(map(test.passes, same)), list(dict.fromkeys(same))
    wanted = folded if test.operator == "=" else folded.strip(" %")
    near = list(dict.fromkeys(value for each in vocabularies for value in _near(each, wanted)))
    return (True, []) if any(map(test.passes, near)) else (False, near)  # a padded cell, under trim()


def _near(vocabulary: Vocabulary, wanted: str) -> list[str]:
    """Find the values that are near `wanted`. In a long column, only those that share half of it are compared."""
    if len(vocabulary.values) <= _MOST_COMPARED:
        candidates = list(zip(vocabulary.values.to_pylist(), vocabulary.folded.to_pylist(), strict=True))
    else:
        parts = {wanted, wanted[: len(wanted) // 2], wanted[len(wanted) // 2 :]} - {""}
        candidates = [hit for part in sorted(parts) for hit in islice(vocabulary.containing(part), _CANDIDATES)]
    words, negated = _words(wanted), bool(_NEGATION.search(wanted))
    return [
        value
        for value, folded in candidates
        if _is_near(words, _words(folded)) and bool(_NEGATION.search(folded)) == negated
    ]


def _words(folded: str) -> list[str]:
    return [word.lstrip("0") or word for word in _TOKEN.findall(folded)]


def _is_near(wanted: list[str], held: list[str]) -> bool:
    """Return whether two values are the same but for punctuation, a fuller name or a slip of one letter.

    Values with different numbers in them never are.
    """
    from rapidfuzz.distance import OSA

    a, b = "".join(wanted), "".join(held)
    marks, held_marks = ([word for word in words if _MARK.fullmatch(word)] for words in (wanted, held))
    if not a or not b:
        return False
    if a == b:  # initials may be written apart, but numbers may not
        return [word for word in wanted if word[0].isdigit()] == [word for word in held if word[0].isdigit()]
    if marks and marks != held_marks[: len(marks)]:
        return False
    short, long = sorted((wanted, held), key=lambda words: len("".join(words)))
    if re.search(f"[{UNSPACED}]", "".join(short)):
        return min(len(a), len(b)) > 1 and "".join(short) in "".join(long)
    if set(short) <= set(long):
        return min(len(a), len(b)) > 2 and not any(word[0] in "+#-" for word in set(long) - set(short))
    return marks == held_marks and min(len(a), len(b)) > 4 and OSA.distance(a, b) <= 1 + len(a) // 12


def _variants(vocabularies: list[Vocabulary]) -> list[str]:
    """Return the spellings of the first value that has several."""
    if len(vocabularies) == 1 and not vocabularies[0].has_variants:
        return []
    spellings: dict[str, dict[str, None]] = defaultdict(dict)
    for each in vocabularies:
        for value, folded in zip(each.values.to_pylist(), each.folded.to_pylist(), strict=True):
            spellings[folded][value] = None
    return next((list(group)[:_SHOWN] for group in spellings.values() if len(group) > 1), [])


def _examples(values: list[str]) -> tuple[str, ...]:
    return tuple(cell_text(value) or "" for value in values)
