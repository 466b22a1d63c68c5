"""What a question's wording gives grounds for. Left free, a small model invents filters that nobody asked for."""

import re
from decimal import Decimal

from tablehit.common.name_words import words
from tablehit.planning.local.sql.words import FILLERS, stems

_CUES = {
    "negation": r"\b(not?|never|none|neither|nor|without|except|excluding|other than|outside|non)\b|n't|[不没未无非除]",
    "denial": r"\b(not?|never|without)\b(?! (more|less|fewer|later|earlier|greater|higher|lower|\d)|\.)|n't",
    "blank": r"\b(missing|blank|empty|null|unknown|recorded|filled)\b|[空缺]",
    "either": r"\b(or|either)\b|或",
    "extreme": r"\b(\w{2,}est|most|top|bottom|worst|first(?! name| and)|last(?! name)|max\w*|min\w*)\b(?<!at least)"
    r"(?<!at most)|[最前]|第一",
    "grouping": r"\b(each|(for|in|of) every|per|by|breakdown|monthly|yearly"
    r"|annual|quarterly|daily|respective\w*|corresponding)\b"
    r"|[各每按]|分别",
    "the_most": r"\bthe (\w{2,}est|most|least)\b|最",
    "ranking": r"\b(?<!at )(\w{2,}est|most|least) (total |average |number of |amount of )?",
    "count": r"\b(how many|number of|count( the)?)\b|多少[个家笔条位名种次]|几[个家笔条位名种次]",
    "distinct": r"\b(distinct|different|unique|possible|kinds)\b|不同|哪些",
    "both": r"\bboth\b|同时|既",
    "sorting": r"\b(ordered(?! the)|order (by|of|the)|in (\w+ )?order|sort\w*|rank\w*"
    r"|ascending|descending|alphabetic\w*)\b|[排序]",
    "against_total": r"\b(than|above|below|over|under|exceed\w*)\b.*\b(average|mean|median|any|all|every|\w{2,}est"
    r"|max\w*|min\w*)\b|[于过]平均",
    "comparison": r"\b(than|above|below|over|under|exceed\w*|before|after|same|equal\w*)\b|[于过]",
    "share": r"\b(percent\w*|share|proportion|fraction|ratio|rate)\b|[%比率]",
    "part": r"\b(contain\w*|includ\w*|substring|letters?|words?|start\w*|begin\w*|end\w*|like|mention\w*)\b"
    r"|[含姓]|开头",
    "subject": r"\b(which|each|per|by) |哪[个种家些]?|各个?|每[个种家]?|按",
    "product": r"\b(times|multipl\w+|product of|weighted)\b|[*×乘]",
    "writing": r"^(please )?(write|draft|translate|summari[sz]e|explain|rewrite|how (do|can) i)\b|^请?(写|翻译|解释)",
    "amount": r"\b(how much|spen[dt])\b|多少钱",
}
_SPELLED = {
    **dict(zip("zero one two three four five six seven eight nine ten".split(), map(str, range(11)), strict=True)),  # noqa: SIM905
    **dict(zip("一二三四五六七八九十", map(str, range(1, 11)), strict=True)),
    "once": "1",
    "twice": "2",
    "两": "2",
    "negative": "0",
    "positive": "0",
    "twelve": "12",
    "twenty": "20",
}
_PRONOUN = re.compile(
    r"(?<!than)(?<!least)(?<!most)(?<!exactly)(?<!only)(?<!between) one\b|一[共下些]|[哪每第]一", re.IGNORECASE
)
_SCALES = {"k": 3, "thousand": 3, "千": 3, "万": 4, "m": 6, "million": 6, "亿": 8, "bn": 9, "billion": 9, "%": -2}
_NUMBER = re.compile(
    r"(?<![A-Za-z\d.])(\d+(?:,\d{3})*(?:\.\d+)?) ?((?:k|thousand|m|million|bn|billion)\b|[千万亿%])?", re.IGNORECASE
)
_QUOTED = re.compile(r"""(?<![A-Za-z])['"‘“「]([^'"‘’“”「」\n]{1,80})['"’”」]""")
_CAPITALISED = re.compile(r"(?<=[^\s.?!] )[A-Z][\w-]*(?: [A-Z][\w-]*)*")
_INTRODUCED = re.compile(
    r"\b(?:in|from|named|called|substring|letter|word|contains?|containing|with) (?=(?:the )?([\w-]+))", re.IGNORECASE
)
_MEASURED = re.compile(
    r"\b(?:average|mean|median|total|sum of|maximum|minimum|highest|lowest|by|per|each|which|what (?:is|was) the) "
    r"(?=(?:the )?([a-z]+))",
    re.IGNORECASE,
)
_TOTALS = {"SUM": r"\b(?:total|sum of)", "AVG": r"\b(?:average|mean)", "MEDIAN": r"\bmedian"}
_COMPARISONS = {
    ">": r"(?:(?:more|greater|higher|larger|bigger|longer|later) than|over|above|after|exceed\w*) (?:the year )?{}"
    "|(?:超过|大于|高于|多于){}",
    "<": r"(?:(?:less|fewer|lower|smaller|shorter|earlier) than|under|below|before) (?:the year )?{}"
    "|(?:小于|低于|少于){}",
    ">=": r"(?:at least|since) {}|{} or (?:more|above|higher|later)|至少{}",
    "<=": r"(?:at most|up to) {}|{} or (?:less|fewer|below|lower|earlier)|至多{}",
}
_BEYOND = re.compile(
    r"\b(gr[eo]w(th|n)?|changed?|increased?|decreased?|difference|cumulative|running total|moving average|trend"
    r"|correlat\w+|deviation|variance|percentile|forecast"
    r"|predict\w*|(second|third)[ -](\w+est|most))\b|增长|环比|同比|累计|趋势",
    re.IGNORECASE,
)
_FOLLOW_UP = re.compile(
    r"^(and|what about|how about|only|just|now)\b|\b(those|these|them|same)\b|呢|^那", re.IGNORECASE
)
_STATE = re.compile(r"\b[a-z]{3,}(?:ed|ing)\b", re.IGNORECASE)
_CHINESE = re.compile("[\u3400-\u9fff]")


def cues(question: str) -> set[str]:
    """The kinds of cue present. In a language with no patterns here, nothing is ruled out.

    >>> sorted(cues("Count the books of both authors"))
    ['both', 'count']
    """
    if not _CHINESE.search(question) and len(words(question)) > 3 and not FILLERS.intersection(words(question)):
        return set(_CUES) - {"amount", "denial", "writing", "the_most", "count", "distinct", "both", "part"}
    return {cue for cue, pattern in _CUES.items() if re.search(pattern, question, re.IGNORECASE)}


def numbers(question: str) -> list[str]:
    """
    >>> numbers("More than two orders of 1,500 or 2.5 million")
    ['1500', '2500000', '2']
    """
    found = []
    for digits, scale in _NUMBER.findall(question):
        number = Decimal(digits.replace(",", ""))
        found += [str(number)] if scale == "%" else []
        found.append(format(number.scaleb(_SCALES.get(scale.lower(), 0)), "f"))
    spelled = _PRONOUN.sub(" ", question)
    found += [_SPELLED[word] for word in [*words(spelled), *spelled] if word in _SPELLED]
    return list(dict.fromkeys(found))


def counted(question: str) -> list[tuple[str, str]]:
    """Each number, with the text that follows it.

    >>> counted("two orders"), counted("more than once")
    ([('2', 'orders')], [('1', 'times')])
    """
    found = re.findall(r"\b(\w+)\b ?(?=(?:(?:and|to|or) \w+ )?(.{0,60}))", _PRONOUN.sub(" ", question).lower())
    return [(numbers(w)[0], "times" if w in ("once", "twice") else rest) for w, rest in found if len(numbers(w)) == 1]


def top_few(question: str) -> list[str]:
    found = re.findall(r"\b(?:top|bottom|first|last|which|the) \w+\b(?! ?%)|前\w\d*", question, re.IGNORECASE)
    return [number for number in numbers(" ".join(found)) if len(number) < 3] if "extreme" in cues(question) else []


def comparisons(question: str) -> dict[str, str]:
    """The operator that the wording puts to each number, where it leaves no doubt.

    >>> comparisons("Over 5, at most ten, not under 7")
    {'5': '>', '10': '<='}
    """
    said: dict[str, set[str]] = {}
    for operator, pattern in _COMPARISONS.items():
        unnegated = (
            r"(?<!not )(?<!no )(?<!to or )(?<!不)(?<![a-z])(?:" + pattern.replace("{}", r"[$€£¥]?([\w.,]+)") + ")"
        )
        for found in re.finditer(unnegated, question, re.IGNORECASE):
            for number in numbers("".join(found.groups("")))[:1]:
                said.setdefault(number, set()).add(operator)
    return {number: operators.pop() for number, operators in said.items() if len(operators) == 1}


def totals(question: str) -> list[tuple[str, str]]:
    """Each aggregate function that is asked for, with the text that follows its word."""
    return [
        (function, question[found.end() :])
        for function, pattern in _TOTALS.items()
        for found in re.finditer(rf"(?<!than the )(?<!above )(?<!below ){pattern} ", question, re.IGNORECASE)
    ]


def after(cue: str, question: str) -> list[str]:
    return [question[found.end() :] for found in re.finditer(_CUES[cue], question, re.IGNORECASE)]


def beyond(question: str) -> list[str]:
    """Words for computations that the grammar cannot express."""
    return [found[0] for found in _BEYOND.finditer(question)]


def excludes(question: str, text: str) -> bool:
    return bool(re.search(rf"(not in|except|excluding|outside)( of| in)? {re.escape(text)}", question))


def follows_up(question: str) -> bool:
    """Whether it leans on the question before it. If not, that one's values would only become stray filters."""
    return len(question) < 60 and bool(_FOLLOW_UP.search(question))


def relevant_lines(glossary: str, question: str) -> list[str]:
    """The first few of a glossary's sentences that begin with a term of the question."""
    lines = [line.strip()[:200] for line in re.split(r"\n|(?<=[.。;；])\s", glossary) if words(line)]
    asked = stems(question)
    return [x for x in lines if stems(" ".join(words(x)[:2])) & asked or (_CHINESE.match(x) and x[:2] in question)][:3]


def possible_states(question: str) -> list[str]:
    """Words shaped like the value of a status."""
    return _STATE.findall(question)


def quoted(question: str) -> list[str]:
    return _QUOTED.findall(question)


def possible_values(question: str) -> list[str]:
    """Words placed or written as a value would be."""
    return _CAPITALISED.findall(question) + _INTRODUCED.findall(question)


def possible_columns(question: str) -> list[str]:
    """Words placed as a column's name would be."""
    return [word.lower() for word in _MEASURED.findall(question)]
