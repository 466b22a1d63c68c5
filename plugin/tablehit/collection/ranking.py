"""Ranks tables for a query by BM25F, from the lists of tables that FTS5 has for each term.

FTS5's own ranking would count each file of a series, and files that the asker may not see, in how rare a word is.
"""

import heapq
import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from tablehit.collection.query import QueryWord, SearchQuery
from tablehit.collection.records import FIELDS, IndexedTable

_WEIGHTS = {"path": 3.0, "title": 2.0, "columns": 2.0, "cells": 1.0}
_SATURATION = 0.6
_LENGTH_EFFECT = 0.5
"""BM25's k1 and b."""
_OTHER_FORM = 0.4
"""What a word that only begins alike counts for."""
_COMMON = 1000
"""A word that more tables have only adds to the scores of those that rarer words found, once there are enough."""

Postings = Mapping[str, Sequence[Sequence[int]]]
"""For each term and each of `FIELDS`, the ids of the tables that have it."""


class Ranker:
    """Scores documents, each of which is a table or all the tables of a series. Other tables count for nothing."""

    def __init__(self, documents: Sequence[Sequence[IndexedTable]]) -> None:
        self._count = len(documents)
        self._document_of = {table.id: at for at, tables in enumerate(documents) for table in tables}
        self._weights = [
            _weights_by_length(_WEIGHTS[field], [max(table.lengths[at] for table in tables) for tables in documents])
            for at, field in enumerate(FIELDS)
        ]

    def rank(self, query: SearchQuery, postings: Postings, limit: int) -> list[tuple[int, float, bool]]:
        """Return the best documents: each one's position, its score, and whether it meets the query."""
        found = [(word, *self._documents_with(word, postings)) for word in query.words]
        scores: dict[int, float] = {}
        for _, by_field, anywhere in sorted(found, key=lambda each: len(each[2])):
            is_common = len(anywhere) > _COMMON and len(scores) >= limit
            frequencies = dict.fromkeys(anywhere & scores.keys() if is_common else anywhere, 0.0)
            for (exact, alike), weights in zip(by_field, self._weights, strict=True):
                for share, documents in ((1, exact), (_OTHER_FORM, alike)):
                    for at in documents & frequencies.keys():
                        frequencies[at] += share * weights[at]
            rarity = math.log(1 + (self._count - len(anywhere) + 0.5) / (len(anywhere) + 0.5))
            for at, frequency in frequencies.items():
                scores[at] = scores.get(at, 0) + rarity * frequency / (frequency + _SATURATION)
        return [
            (at, scores[at], query.is_met_by([word for word, _, anywhere in found if at in anywhere]))
            for at in heapq.nlargest(limit, sorted(scores), key=scores.__getitem__)
        ]

    def _documents_with(self, word: QueryWord, postings: Postings) -> tuple[list[tuple[set[int], set[int]]], set[int]]:
        """Return, by field, the documents with the word and those with only another form of it; then all of them."""
        by_field, anywhere = [], set[int]()
        for at, ids in enumerate(postings[word.term]):
            wider = postings[word.other_forms][at] if word.other_forms else ids
            exact = self._documents(ids)
            alike = set() if wider == ids else self._documents(wider) - exact
            by_field.append((exact, alike))
            anywhere.update(exact, alike)
        return by_field, anywhere

    def _documents(self, ids: Sequence[int]) -> set[int]:
        return set(map(self._document_of.__getitem__, filter(self._document_of.__contains__, ids)))


def _weights_by_length(weight: float, lengths: list[int]) -> list[float]:
    """Return what a word in one field counts for in each document: less where the field is long."""
    usual = fmean([length for length in lengths if length] or [1])
    return [weight / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / usual) for length in lengths]
