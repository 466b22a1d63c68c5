"""Ranks tables for a query by BM25F, from the lists of tables that FTS5 has for each term.

FTS5's own ranking would count each file of a series, and files that the asker may not see, in how rare a word is.
"""

import heapq
import math
from collections.abc import Callable, Sequence
from statistics import fmean

from tablehit.collection.records import FIELDS, IndexedTable
from tablehit.collection.search.query import QueryWord, SearchQuery

_WEIGHTS = {"path": 3.0, "title": 2.0, "columns": 2.0, "cells": 1.0}
_SATURATION = 0.6
_LENGTH_EFFECT = 0.5
"""BM25's k1 and b."""
_OTHER_FORM = 0.4
"""What a word that only begins alike counts for."""
_COMMON = 1000
"""A word that more tables have only adds to the scores of those that rarer words found, once there are enough."""

_MOST_KEPT = 100

Find = Callable[[str, str], Sequence[tuple[list[int], list[int]]]]
"""Given a term and its other forms, returns for each of `FIELDS` the ids of the tables with the one and the other."""


class Ranker:
    """Scores documents, each of which is a table or all the tables of a series. Other tables count for nothing."""

    def __init__(self, documents: Sequence[Sequence[IndexedTable]], find: Find) -> None:
        self._count, self._find = len(documents), find
        self._common: dict[QueryWord, dict[int, float]] = {}
        """The scores of common words, which take longest to work out and come up again."""
        self._document_of = {
            table.id: at for at, tables in enumerate(documents) for table in tables if not table.own_terms
        }
        self._seen_in_part: dict[tuple[int, str], set[int]] = {}
        """The documents with each field and term, of the tables whose terms in the index may not be used."""
        for at, tables in enumerate(documents):
            for table in tables:
                for field, terms in enumerate(table.own_terms or ()):
                    for term in terms.split():
                        self._seen_in_part.setdefault((field, term), set()).add(at)
        self._weights = [
            _weights_by_length(_WEIGHTS[field], [max(table.lengths[at] for table in tables) for tables in documents])
            for at, field in enumerate(FIELDS)
        ]

    def rank(self, query: SearchQuery, limit: int) -> list[tuple[int, float, bool]]:
        """Return the best documents: each one's position, its score, and whether it meets the query. It blocks."""
        by_word = {word: self._scores_for(word) for word in query.words}
        scores: dict[int, float] = {}
        for own in sorted(by_word.values(), key=len):
            for at in own.keys() & scores.keys() if len(own) > _COMMON and len(scores) >= limit else own:
                scores[at] = scores.get(at, 0) + own[at]
        return [
            (at, scores[at], query.is_met_by([word for word, own in by_word.items() if at in own]))
            for at in heapq.nlargest(limit, sorted(scores), key=scores.__getitem__)
        ]

    def _scores_for(self, word: QueryWord) -> dict[int, float]:
        """Return what a word adds to the score of each document that has it."""
        if (known := self._common.get(word)) is not None:
            return known
        frequencies: dict[int, float] = {}
        for field, (exact_ids, alike_ids) in enumerate(self._find(word.term, word.other_forms)):
            exact = self._documents(exact_ids) | self._seen_in_part.get((field, word.term), set())
            for share, documents in ((1, exact), (_OTHER_FORM, self._documents(alike_ids) - exact)):
                for at in documents:
                    frequencies[at] = frequencies.get(at, 0) + share * self._weights[field][at]
        rarity = math.log(1 + (self._count - len(frequencies) + 0.5) / (len(frequencies) + 0.5))
        scores = {at: rarity * frequency / (frequency + _SATURATION) for at, frequency in frequencies.items()}
        if len(scores) > _COMMON and len(self._common) < _MOST_KEPT:
            self._common[word] = scores
        return scores

    def _documents(self, ids: Sequence[int]) -> set[int]:
        return set(map(self._document_of.__getitem__, filter(self._document_of.__contains__, ids)))


def _weights_by_length(weight: float, lengths: list[int]) -> list[float]:
    """Return what a word in one field counts for in each document: less where the field is long."""
    usual = fmean([length for length in lengths if length] or [1])
    return [weight / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / usual) for length in lengths]
