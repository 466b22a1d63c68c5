"""Finds, among thousands of short texts, those that share words with a question."""

import math
from collections.abc import Iterable

from tablehit.collection.search.query import content_terms


class WordIndex:
    """Texts under keys. A key may have several, as a term has several names."""

    def __init__(self, texts: Iterable[tuple[str, str]]) -> None:
        self._keys: list[str] = []
        self._texts_with: dict[str, list[int]] = {}
        for at, (key, text) in enumerate(texts):
            self._keys.append(key)
            for term in content_terms(text):
                self._texts_with.setdefault(term, []).append(at)
        self._sizes = [0.0] * len(self._keys)
        for term, texts_with in self._texts_with.items():
            weight = self._weight(term)
            for at in texts_with:
                self._sizes[at] += weight

    def find(self, query: str, *, least: float = 0.0, of_query: bool = False) -> list[tuple[str, float]]:
        """Return keys, best first, with the share of their text that the query has; rare words count for more.

        With `of_query`, it is the share of the query that their text has.

        >>> WordIndex([("a", "net revenue"), ("b", "revenues"), ("c", "cost")]).find("Total revenue?", least=0.5)
        [('b', 1.0)]
        """
        shared: dict[int, float] = {}
        terms = content_terms(query)
        for term in terms:
            weight = self._weight(term)
            for at in self._texts_with.get(term, ()):
                shared[at] = shared.get(at, 0) + weight
        asked = sum(map(self._weight, terms))
        shares = {at: round(size / (asked if of_query else self._sizes[at]), 6) for at, size in shared.items()}
        best: dict[str, float] = {}
        for at in sorted((at for at in shares if shares[at] >= least), key=lambda at: (-shares[at], -shared[at], at)):
            best.setdefault(self._keys[at], shares[at])
        return list(best.items())

    def _weight(self, term: str) -> float:
        return math.log(1 + len(self._keys) / (len(self._texts_with.get(term, ())) or 1))
