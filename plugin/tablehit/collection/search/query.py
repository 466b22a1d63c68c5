"""Picks the words of a question that say what it is about."""

import re
from dataclasses import dataclass
from typing import Self

from tablehit.collection.search.terms import other_forms_of, stems_of, words_of

_MOST_CHARS = 4000
_MOST_WORDS = 48

_FUNCTION_WORDS = frozenset(
    """
    about after all also am an and any are as at be been before being between both but by can could did do does don
    during each for from had has have he her here him his how if in into is it its ll many me much my no not of on
    or our out over per please re she should show so some tell than that the their them then there these they this
    those to up us ve was we were what when where which while who whom whose why will with would you your
    aber alle als auf aus bei das dem den der des die ein eine einem einen einer es fur hat haben hoch ich im ist
    mit nach oder sind und viel viele vom von war waren welche welcher wer wie wir wurde wurden zu zum zur
    au aux avec ce combien dans de du en est et la le les nous ont ou par pour que quel quelle quelles quels qui
    sont sur un une como con cual cuales cuanto cuantos cuantas del el fue las los para por una da dos em foi os
    qual quantos
    """.split()  # noqa: SIM905 - a list would take a line for each word
)
_CHINESE_FUNCTION_WORDS = re.compile("是多少|有多少|多少|什么|哪些|哪个|哪家|我们|请问|一共|总共|分别|[的了吗呢]")
_ASKS_FOR_A_FIGURE = re.compile(
    r"\b(how (many|much)|total|sum|adds? up|average|mean|median|count|number of|percent\w*|share|top \d+|most|fewest"
    r"|(high|low|larg|small|bigg)est|wie ?viele?|wie hoch|combien|cu[aá]nt[oa]s?|quant[oaie]s?|сколько)\b"
    r"|多少|合计|总计|总额|平均|最[高低多少大小]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class QueryWord:
    term: str
    other_forms: str
    """What finds the forms that English stemming misses. It may be empty."""
    is_number: bool


@dataclass(frozen=True)
class SearchQuery:
    words: list[QueryWord]
    asks_for_a_figure: bool

    @classmethod
    def of(cls, text: str) -> Self:
        """Return a text's words, less those that only hold a sentence together.

        >>> [word.term for word in SearchQuery.of("How many of the hotels were booked in 2026?").words]
        ['hotel', 'book', '2026']
        """
        text = text[:_MOST_CHARS]
        words = _content_words(text)[:_MOST_WORDS]
        by_term = {
            term: QueryWord(term, other_forms_of(word), word.isdigit())
            for word, term in zip(words, stems_of(words), strict=True)
        }
        return cls(list(by_term.values()), bool(_ASKS_FOR_A_FIGURE.search(text)))

    def is_met_by(self, matched: list[QueryWord]) -> bool:
        """Return whether a table that has these of the words may well hold the answer.

        A question that asks for a figure needs one word; any other, half of them. Numbers do not count.
        """
        wanted, found = (sum(not word.is_number for word in words) for words in (self.words, matched))
        return found > 0 and (self.asks_for_a_figure or 2 * found >= wanted)


def content_terms(text: str) -> list[str]:
    """Return the distinct terms of the words that say what a text is about; of all its words, if it has no such."""
    return list(dict.fromkeys(stems_of(_content_words(text) or words_of(text))))


def _content_words(text: str) -> list[str]:
    return [word for word in words_of(_CHINESE_FUNCTION_WORDS.sub(" ", text)) if word not in _FUNCTION_WORDS]
