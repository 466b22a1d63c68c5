"""Finds the sentences of retrieved passages that an answer rests on."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from difflib import SequenceMatcher

from tablehit.planning.question import Passage
from tablehit.results import Citation

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z\d])|(?<=[。！？；])|\s*\n\s*")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_OPERAND = re.compile(r"(?:[<>=*/+-]|\b(?:BETWEEN|AND|THEN|ELSE|INTERVAL)\b)[\s(]*(\d+(?:\.\d+)?)\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_UNTELLING = frozenset(map(Decimal, [0, 1, 100, *range(1900, 2101)]))
"""Numbers that queries hold for their own reasons."""
_LEAST_LIKENESS = 0.6
_MOST_CITATIONS = 4


def citations(passages: Sequence[Passage], quotes: Sequence[str], sql: str, question: str) -> list[Citation]:
    """Find the sentences that a query rests on. Their words are the passage's own, never the model's.

    They are the ones that the model quotes or, failing that, that hold a number which the query uses and the
    question lacks.

    >>> policy = [Passage("Fly economy. Rooms are capped at £140 a night.", "travel.md")]
    >>> citations(policy, [], "SELECT count(*) FROM claims WHERE amount > 140", "How many are over the cap?")
    [Citation(source='travel.md', text='Rooms are capped at £140 a night.')]
    """
    sentences = [
        Citation(source=passage.source, text=text.strip())
        for passage in passages
        for text in _SENTENCE_END.split(passage.text)
        if text.strip()
    ]
    found = list(_quoted(sentences, quotes)) or list(_with_operands(sentences, sql, question))
    return [each for at, each in enumerate(found) if each not in found[:at]][:_MOST_CITATIONS]


def _quoted(sentences: list[Citation], quotes: Sequence[str]) -> Iterator[Citation]:
    """Yield the sentence that is most like each sentence of the quotes, where one is like it at all."""
    for quote in filter(str.strip, _SENTENCE_END.split("\n".join(quotes[:_MOST_CITATIONS]))):
        matcher = SequenceMatcher(b=quote.casefold(), autojunk=False)
        likeness = []
        for sentence in sentences:
            matcher.set_seq1(sentence.text.casefold())
            shared = sum(block.size for block in matcher.get_matching_blocks() if block.size > 2)
            likeness.append(shared / len(quote))
        if max(likeness, default=0) >= _LEAST_LIKENESS:
            yield sentences[likeness.index(max(likeness))]


def _with_operands(sentences: list[Citation], sql: str, question: str) -> Iterator[Citation]:
    """Yield the first sentence that states each number which the query compares or computes with."""
    known = _UNTELLING | _numbers_in(question)
    for number in map(Decimal, _OPERAND.findall(_QUOTED.sub("x", sql))):
        if number not in known:
            yield from [sentence for sentence in sentences if number in _numbers_in(sentence.text)][:1]


def _numbers_in(text: str) -> set[Decimal]:
    """Return each number in a text, read with either decimal mark, and percentages also as fractions.

    >>> sorted(map(str, _numbers_in("2,5 %")))
    ['0.025', '0.25', '2.5', '25']
    """
    numbers: set[Decimal] = set()
    for found in _NUMBER.finditer(text):
        readings = found[0].replace(",", ""), found[0].replace(".", "").replace(",", ".")
        values = {Decimal(reading) for reading in readings if reading.count(".") <= 1}
        is_percent = text[found.end() :].lstrip().startswith(("%", "％"))
        numbers |= values | {value / 100 for value in values if is_percent}
    return numbers
