"""Checks a query's text filters and groups against how the values are really spelled."""

import re
from collections import defaultdict
from itertools import islice

import pyarrow.compute as pc

from tablehit.pool.messages import Json
from tablehit.worker.catalog import Catalog
from tablehit.worker.engine.query import Outcome, TextFilter
from tablehit.worker.profile.columns import cell_text, profile_of
from tablehit.worker.profile.vocabulary import FEW_ROWS, Vocabulary, fold_all

_SHOWN = 5
_MOST_LITERALS = 50
_CANDIDATES = 200
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


def check_spellings(catalog: Catalog, outcome: Outcome) -> tuple[list[str], list[Json]]:
    """Notes for the answer, and each filter that matches nothing although a near value exists."""
    notes: list[str] = []
    misses: list[Json] = []
    by_column: dict[tuple[str, str], list[TextFilter]] = defaultdict(list)
    for text_filter in outcome.filters:
        by_column[text_filter.table, text_filter.column].append(text_filter)
    for (table, column), filters in by_column.items():
        vocabularies = _vocabularies(catalog, table, column)
        literals = [(each.operator, value) for each in filters for value in each.values if value]
        for operator, literal in literals[:_MOST_LITERALS] if vocabularies else ():
            held, others = _look_up(vocabularies, operator, literal)
            others = [other for other in others if not any(_passes(other, *test) for test in literals)][:_SHOWN]
            if others and held:
                notes.append(f'{column} also holds {_listed(others)}, which the filter on "{literal}" does not match.')
            elif others:
                notes.append(f'No {column} matches "{literal}", but it holds {_listed(others)}.')
                misses.append(
                    {"table": table, "column": column, "value": literal, "near": list(map(cell_text, others))}
                )
    for table, column in dict.fromkeys(outcome.grouped):
        if spellings := _variants(_vocabularies(catalog, table, column)):
            notes.append(f"{column} has spellings of one value that were counted apart, such as {_listed(spellings)}.")
    return list(dict.fromkeys(notes)), misses


def _vocabularies(catalog: Catalog, table: str, column: str) -> list[Vocabulary]:
    members = next((whole.members for whole in catalog.combined if whole.name == table), None)
    entries = members or [entry for entry in catalog.entries if entry.name == table]
    return [
        profile.vocabulary
        for entry in entries
        for name, profile in profile_of(entry.table).columns.items()
        if name.lower() == column.lower() and profile.column.type == "text"
    ]


def _look_up(vocabularies: list[Vocabulary], operator: str, literal: str) -> tuple[bool, list[str]]:
    """Whether any value passes the filter; and its other spellings or, failing those, values that are near."""
    folded = fold_all([literal])[0]
    if operator == "=":
        same = [value for vocabulary in vocabularies for value in vocabulary.equal_to(folded.strip())]
    else:
        same = [
            value
            for each in vocabularies
            for value in each.values.filter(pc.match_like(each.folded, folded)).unique()[:FEW_ROWS].to_pylist()
        ]
    if same:
        return any(_passes(value, operator, literal) for value in same), list(dict.fromkeys(same))
    wanted = folded.strip(" %") if operator != "=" else folded
    return False, list(dict.fromkeys(value for each in vocabularies for value in _near(each, wanted)))


def _passes(value: str, operator: str, literal: str) -> bool:
    if operator == "=":
        return value == literal
    pattern = "".join({"%": ".*", "_": "."}.get(character) or re.escape(character) for character in literal)
    return re.fullmatch(pattern, value, re.DOTALL | (re.IGNORECASE if operator == "ilike" else 0)) is not None


def _near(vocabulary: Vocabulary, wanted: str) -> list[str]:
    """In a long column, only values that share half of `wanted` are compared."""
    if len(vocabulary.values) <= FEW_ROWS // 10:
        candidates = list(zip(vocabulary.values.to_pylist(), vocabulary.folded.to_pylist(), strict=True))
    else:
        parts = {wanted, wanted[: len(wanted) // 2], wanted[len(wanted) // 2 :]} - {""}
        candidates = [hit for part in sorted(parts) for hit in islice(vocabulary.containing(part), _CANDIDATES)]
    words = _words(wanted)
    return [value for value, folded in candidates if words and _is_near(words, _words(folded))]


def _words(folded: str) -> list[str]:
    return [word.lstrip("0") or word for word in re.findall(r"\d+|[^\W\d_]+", folded)]


def _is_near(wanted: list[str], held: list[str]) -> bool:
    """The same but for punctuation; a fuller or shorter name; or a slip of one letter. Never another number."""
    from rapidfuzz.distance import OSA

    a, b = "".join(wanted), "".join(held)
    short, long = sorted((wanted, held), key=lambda words: len("".join(words)))
    if a == b:
        return True
    if not short:
        return False
    if _UNSPACED.search("".join(short)):
        return min(len(a), len(b)) > 1 and "".join(short) in "".join(long) and _numbers(wanted) <= _numbers(held)
    if set(short) <= set(long):
        return min(len(a), len(b)) > 2 and _numbers(wanted) <= _numbers(held)
    letters = [word for word in wanted if len(word) == 1] == [word for word in held if len(word) == 1]
    slip = min(len(a), len(b)) > 3 and OSA.distance(a, b) <= 1 + len(a) // 12
    return slip and letters and _numbers(wanted) == _numbers(held)


def _numbers(words: list[str]) -> set[str]:
    return {word for word in words if word.isdigit()}


def _variants(vocabularies: list[Vocabulary]) -> list[str]:
    """The spellings of the first value that has several."""
    if len(vocabularies) == 1 and not vocabularies[0].has_variants:
        return []
    spellings: dict[str, dict[str, None]] = defaultdict(dict)
    for each in vocabularies:
        for value, folded in zip(each.values.to_pylist(), each.folded.to_pylist(), strict=True):
            spellings[folded][value] = None
    return next((list(group)[:_SHOWN] for group in spellings.values() if len(group) > 1), [])


def _listed(values: list[str]) -> str:
    return ", ".join(f'"{cell_text(value)}"' for value in values)
