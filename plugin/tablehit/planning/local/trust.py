"""Decides whether there are grounds to trust the embedded model's query. None of it depends on a language."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import permutations

from tablehit.planning.candidate import Candidate
from tablehit.results import SqlResult

SURE = 0.5
"""The probability that the model must give its whole reply, for that reply to be trusted alone."""
_SPARE_COLUMNS = 1

_NUMBER = re.compile(r"(?<![a-zA-Z\d.])\d+(?:,\d{3})*(?:\.\d+)?")
_TEXT = re.compile(r"""(?:"[^"]*")|'((?:[^']|'')*)'""")


def trusted(tries: Sequence[Candidate], question: str) -> Candidate | None:
    """Return a sound try that the model is sure of, or whose result an independent try also gave."""
    sound = [each for each in tries if flaw(each, question) is None]
    for one, other in permutations(sound, 2):
        if _is_within(one.results[0], other.results[0]):
            return one
    return next((each for each in sound if each.likelihood >= SURE), None)


def flaw(candidate: Candidate, question: str) -> str | None:
    """Return what speaks against a try, as a clause that quotes no cell, or None if it is sound."""
    if candidate.error:
        return "its query did not run"
    if not candidate.results:
        return "it wrote no query"
    if candidate.findings:
        return "a check found fault with its query"
    result = candidate.results[0]
    if result.evidence.matched_rows == 0 and result.types != ["boolean"]:
        return "its query matched no row"
    if all(cell is None for row in result.rows for cell in row):
        return "its query found nothing"
    given = numbers_in(question)
    titles = " ".join(f"{source.file} {source.title or ''}" for source in result.sources)
    if given - numbers_in(f"{result.sql} {titles}"):
        return "its query left out a number that the question gives"
    for text in _TEXT.findall(result.sql):
        if text.lower() not in question.lower() and numbers_in(text) and given.isdisjoint(numbers_in(text)):
            return "its query filters on a date or code that the question does not give"
    return None


def numbers_in(text: str) -> set[float]:
    """Return the numbers that are written in digits, other than at the end of a word.

    >>> sorted(numbers_in("Top 3 of Q4 over 1,500.5 since 2021-03"))
    [3.0, 1500.5, 2021.0]
    """
    return {float(digits.replace(",", "")) for digits in _NUMBER.findall(text)}


def _is_within(result: SqlResult, other: SqlResult) -> bool:
    """Return whether `other` has the same rows, in any order of rows and columns, with at most a column to spare."""
    if result.result_rows != other.result_rows or not 0 <= len(other.columns) - len(result.columns) <= _SPARE_COLUMNS:
        return False
    theirs = [Counter(row) for row in other.rows]
    for row in map(Counter, result.rows):
        if (match := next((at for at, each in enumerate(theirs) if row <= each), None)) is None:
            return False
        del theirs[match]
    return True
