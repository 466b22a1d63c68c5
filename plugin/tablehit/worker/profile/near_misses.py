"""Finds the other spellings of a text value in a column, and the values that are near it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.profile.value_index import UNSPACED, Vocabulary, fold_all, without_punctuation

Operator = Literal["=", "like", "ilike"]

_CANDIDATES = 200
_MOST_COMPARED = 5000
_TOKEN = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+|[+#]+|(?<=\w)-(?!\s*\w)")
_SIGNIFICANT = re.compile(r"\d+(?:[.,]\d+)*|(?<![^\W_])-(?=\s*\d)|(?<=\w)-(?!\s*\w)")
"""Numbers, and the minus before a number or after a grade: spellings of one value agree in these."""
_MARK = re.compile(r"[\d.]+|[ivx]+|[a-z+#-]|\++")
"""A number, a grade or a sign: values that differ in one are different things."""
_NEGATION = re.compile(r"\b(?:not?|non|without)\b|[未非不无没]")


class TextTest(NamedTuple):
    """A comparison of a text column with one literal."""

    operator: Operator
    """`=` also stands for `<>`, `IN` and `NOT IN`."""
    literal: str
    steps: tuple[str, ...] = ()
    """What the column goes through first, innermost first: `lower`, `upper` or `strip`, as `str` names them."""

    def passes(self, value: str) -> bool:
        """Return whether a value is equal to the literal, or matches it as a pattern."""
        value = after_steps(value, self.steps)
        if self.operator == "=":
            return value == self.literal
        return _pattern(self.literal, self.operator == "ilike").fullmatch(value) is not None


def after_steps(text: str, steps: tuple[str, ...]) -> str:
    """Return a text after the `steps` of a `TextTest`."""
    for step in steps:
        text = getattr(text, step)()
    return text


@lru_cache(maxsize=64)
def _pattern(like: str, any_case: bool) -> re.Pattern[str]:
    """Compile a LIKE pattern. Each part between % signs is matched once, at its first place, so none takes long."""
    first, *rest = (".".join(map(re.escape, part.split("_"))) for part in like.split("%"))
    later = [*(f"(?>.*?{part})" for part in rest[:-1]), *(f".*{part}" for part in rest[-1:])]
    return re.compile(first + "".join(later), re.DOTALL | (re.IGNORECASE if any_case else 0))


def look_up(vocabularies: list[Vocabulary], test: TextTest) -> tuple[str | None, list[str]]:
    """Return a value that passes the test, if any does, and its other spellings or else the values that are near."""
    folded = fold_all([test.literal])[0]
    if test.operator == "=":
        same = [value for vocabulary in vocabularies for value in _spellings(vocabulary, folded.strip())]
    else:
        pattern = folded.replace("\\", "\\\\")
        matching = (each.values.filter(pc.match_like(each.folded, pattern)) for each in vocabularies)
        same = [value for values in matching for value in values[:_MOST_COMPARED].to_pylist()]
    if same:
        return next(filter(test.passes, same), None), list(dict.fromkeys(same))
    wanted = folded if test.operator == "=" else folded.strip(" %")
    near = list(dict.fromkeys(value for each in vocabularies for value in _near(each, wanted)))
    padded = next(filter(test.passes, near), None)  # a cell that passes under trim()
    return padded, [] if padded else near


def spelling_groups(vocabularies: list[Vocabulary]) -> list[list[str]]:
    """Return the spellings of each value that has several: they differ in case, accents, spacing or punctuation.

    >>> spelling_groups([Vocabulary(pa.array(["Acme Ltd.", "A-", "A", "1.5", "15", "ACME LTD"]))])
    [['Acme Ltd.', 'ACME LTD']]
    """
    values, keys = (pa.concat_arrays([getattr(each, part) for each in vocabularies]) for part in ("values", "loose"))
    if len(keys.unique()) == len(keys):
        return []
    distinct = pa.table({"value": values, "key": keys}).group_by(["key", "value"], use_threads=False).aggregate([])
    counts = distinct["key"].value_counts()
    shared = counts.field("values").filter(pc.greater(counts.field("counts"), 1))[:_CANDIDATES]
    groups: dict[object, list[str]] = {}
    for row in distinct.filter(pc.is_in(distinct["key"], shared)).to_pylist():
        if row["key"]:
            groups.setdefault((row["key"], *_SIGNIFICANT.findall(row["value"])), []).append(row["value"])
    return [group for group in groups.values() if len(group) > 1]


def fuller_names(wanted: list[str], held: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each of `wanted` that is a fuller or shorter name for exactly one of `held`, with that one.

    >>> list(fuller_names(["Acme", "Bolt", "ST-0101", "A-12"], ["Acme Ltd", "Bolt UK", "Bolt US", "101", "A-120"]))
    [('Acme', 'Acme Ltd'), ('ST-0101', '101')]
    """
    others = [(value, words, "".join(words)) for value, words in zip(held, map(_words, fold_all(held)), strict=True)]
    for value, words in zip(wanted, map(_words, fold_all(wanted)), strict=True):
        text = "".join(words)
        found = [other for other, its, joined in others if (text in joined or joined in text) and _is_near(words, its)]
        if len(found) == 1:
            yield value, found[0]


def _spellings(vocabulary: Vocabulary, folded: str) -> list[str]:
    """Return the values that differ from a folded one in case, accents, spacing or punctuation at most."""
    found = vocabulary.equal_to(folded)
    if vocabulary.is_short and (key := _loose(folded)):
        alike = vocabulary.values.filter(pc.equal(vocabulary.loose, key)).unique().to_pylist()
        found += [value for value in alike if _SIGNIFICANT.findall(value) == _SIGNIFICANT.findall(folded)]
    return found


@lru_cache(maxsize=256)
def _loose(folded: str) -> str:
    return str(without_punctuation(pa.array([folded]))[0].as_py())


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
