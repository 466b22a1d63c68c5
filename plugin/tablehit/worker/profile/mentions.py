"""The cell values that a question refers to."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from tablehit.common.name_words import split_camel_case
from tablehit.worker.profile.value_index import UNSPACED, Vocabulary, fold_all

_WORD = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+")
_WITH_SIGNS = re.compile(r"[a-z0-9]+(?:&[a-z0-9]+|[+#]+)")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_FILLERS = frozenset(
    """a about all also an and any are as at average be been before by can count did do does each find for from give
    had has have how if in is it its list many me more most much name names no not number of on only or other our out
    per show sum tell than that the their them there these they this those to total was we were what when where which
    who whose with""".split()  # noqa: SIM905
)
_MOST_TERMS = 60
_HITS = 12
"""A term with this many hits in one column is common there, so the search narrows to longer phrases."""
_KEPT = 5


@dataclass(frozen=True)
class _Term:
    text: str
    start: int


class Mentions:
    """The search terms of one question: its words, and each pair of characters in a script without spaces."""

    def __init__(self, question: str) -> None:
        self._question = " ".join(fold_all([question])[0].split())
        self._terms = [_Term(word[0], word.start()) for word in _WITH_SIGNS.finditer(self._question)]
        capitals = {word.lower() for word in re.findall(r"\b[A-Z]{2,}\b", question)}  # IT, US
        self._ends: list[int] = []
        for word in _WORD.finditer(self._question):
            text, start = word[0], word.start()
            if _IS_UNSPACED.match(text):
                self._terms += [_Term(text[at : at + 2], start + at) for at in range(max(1, len(text) - 1))]
                self._ends += range(start + 1, word.end() + 1)
            else:
                self._ends.append(word.end())
                if (text not in _FILLERS or text in capitals) and len(text) > 1:
                    self._terms.append(_Term(text, start))
        del self._terms[_MOST_TERMS:]
        self._stems = {_stem(term.text) for term in self._terms}

    def share_of(self, names: list[str]) -> list[float]:
        """Return for each table or column name how much of it the question uses, from 0 to 1."""
        return [self._share(name) for name in fold_all(list(map(split_camel_case, names)))]

    def found_in(self, vocabulary: Vocabulary) -> list[tuple[float, str]]:
        """Return the values that best match the question, with their scores: 1 or more if it holds a value whole."""
        scores: dict[str, float] = {}
        for term in self._terms:
            hits = self._hits(vocabulary, term)
            for value, folded in hits:
                if value not in scores and (score := self._score(folded, _stem(term.text), rare=len(hits) < _HITS)):
                    scores[value] = score
        ranked = sorted(((score, value) for value, score in scores.items()), key=lambda match: -match[0])
        return [match for match in ranked[:_KEPT] if match[0] >= ranked[0][0] / 2]

    def _hits(self, vocabulary: Vocabulary, term: _Term) -> list[tuple[str, str]]:
        """Return values that hold the term, or a longer phrase if it is common, each with its folded form."""
        hits = list(islice(vocabulary.containing(_stem(term.text)), _HITS))
        if len(hits) < _HITS:
            return hits
        phrase = term.text
        for end in (end for end in self._ends if end > term.start + len(term.text)):
            longer = list(islice(vocabulary.containing(self._question[term.start : end]), _HITS))
            if not longer:
                break
            phrase, hits = self._question[term.start : end], longer + hits
        if len(vocabulary.values) > _HITS:  # the phrase itself may be a value, behind many that contain it
            hits += [(value, phrase) for value in vocabulary.equal_to(phrase)]
        return hits

    def _score(self, value: str, term: str, *, rare: bool) -> float:
        if _holds(self._question, value):
            return 1 + min(len(value), 40) / 40
        words = _WORD.findall(value)
        if not (_IS_UNSPACED.match(term) or any(_begins(word, term) for word in words)):
            return 0
        share = self._share(value)
        return max(share, 0.1) if rare or share >= 0.5 else 0

    def _share(self, folded: str) -> float:
        """Return the share of the text's letters that are in words of the question."""
        parts = [
            part
            for word in _WORD.findall(folded)
            for part in (
                [word[at : at + 2] for at in range(max(1, len(word) - 1))] if _IS_UNSPACED.match(word) else [word]
            )
        ]
        used = [part for part in parts if _stem(part) in self._stems or _holds(self._question, part)]
        return len("".join(used)) / len("".join(parts)) if parts else 0


@lru_cache(maxsize=1 << 14)
def _stem(word: str) -> str:
    """Return enough of an English plural to find its singular."""
    return re.sub(r"(?<=[a-z]{3})(ies|(?<=[sxh])es|(?<!s)s|y)$", "", word)


def _begins(word: str, term: str) -> bool:
    return _stem(word) == term or (len(term) > 3 and word.startswith(term)) or word.lstrip("0") == term


def _holds(text: str, part: str) -> bool:
    """Return whether `part` stands in `text` as whole words."""
    at = text.find(part)
    while at >= 0:
        end = at + len(part)
        if not _joined(text[max(at - 1, 0) : at], part[:1]) and not _joined(part[-1:], text[end : end + 1]):
            return True
        at = text.find(part, at + 1)
    return False


def _joined(left: str, right: str) -> bool:
    return left.isalnum() and right.isalnum() and not _IS_UNSPACED.search(left + right)
