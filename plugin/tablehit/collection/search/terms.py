"""Turns text into search terms, in the same way for what is indexed and for what is asked."""

import re
import unicodedata

from snowballstemmer import stemmer

from tablehit.common.name_words import split_camel_case

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
"""Thai, Lao, kana, Han and Hangul, whose words are not set apart or carry their particles."""
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(r"[^\W\d_]{3,}|\d{4,}|[^\W_]{2,}|\d")
_ACCENTS = re.compile("[\u0300-\u036f]")

_LANGUAGES = ("english", "german", "french", "spanish", "portuguese", "italian", "dutch", "swedish", "russian")
_SHORTEST_PREFIX = 5


def words_of(text: str) -> list[str]:
    """Return the distinct words of a text, without case or accents, and pairs of characters where it has no spaces.

    >>> words_of("Café_netSales2026 销售额")
    ['cafe', 'netsales', '2026', 'net', 'sales', '销售', '售额']
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    spaced = _UNSPACED_RUN.sub(" ", text)
    words = _WORD.findall(spaced.casefold())
    if len(apart := split_camel_case(spaced)) > len(spaced):
        words += _WORD.findall(apart.casefold())
    pairs = [run[at : at + 2] for run in _UNSPACED_RUN.findall(text) for at in range(max(len(run) - 1, 1))]
    return list(dict.fromkeys(words + pairs))


def stems_of(words: list[str]) -> list[str]:
    """Return each word's English stem, which is the term that the index holds for it."""
    stems: list[str] = stemmer("english").stemWords(words)
    return stems


def terms_of(text: str) -> str:
    """Return a text's distinct terms, with spaces between them.

    >>> terms_of("Delivered deliveries, by carrier")
    'deliv deliveri by carrier'
    """
    return " ".join(dict.fromkeys(stems_of(words_of(text))))


def other_forms_of(word: str) -> str:
    """Return terms, or prefixes with a `*`, that find the word's other forms in whichever language it is.

    >>> other_forms_of("retouren"), other_forms_of("продажи"), other_forms_of("mengen"), other_forms_of("cost")
    ('retour*', 'продаж*', 'meng mengen*', '')
    """
    if not word.isalpha():
        return ""
    if _UNSPACED_RUN.match(word):
        return f"{word}*" if len(word) == 1 else ""
    stems = {stemmer(language).stemWord(word) for language in _LANGUAGES}
    starts = sorted((stem for stem in stems | {word} if word.startswith(stem)), key=len)
    whole = [stem for stem in starts if len(stem) == _SHORTEST_PREFIX - 1 and stem != word]
    return " ".join(whole + [f"{stem}*" for stem in starts if len(stem) >= _SHORTEST_PREFIX][:1])
