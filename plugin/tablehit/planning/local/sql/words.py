"""Which words of a question carry meaning, and their stems."""

import re

from tablehit.common.name_words import words

_PLURAL = re.compile(r"(?<=[a-z]{2})(ies|es|(?<!s)s|y|e)$")
_PREFIX = 5
FILLERS = frozenset(
    """a about all also an and any are as at be been both but by can did do does each either every find for from give
    had has have her his how i if in is it its list me my no not of on one or our out per please return show tell than
    that the their them there these they this those to us was we were what when where which who whom whose with
    you""".split()  # noqa: SIM905
)


def stems(text: str) -> set[str]:
    """Cut short, so that most forms of an English word agree.

    >>> stems("the cities visited") == stems("CityVisitors")
    True
    """
    return {_PLURAL.sub("", word)[:_PREFIX] if word.isascii() else word for word in words(text) if word not in FILLERS}


ASKING = stems(
    """above after alphabetical altogether among ascending average before below between biggest bottom combined common
    compute contain corresponding count data day decreasing descending different distinct earliest empty entries
    equal exactly exceed except fewer fewest file first frequent greater greatest high higher highest include
    increasing information just larger largest last latest least less letter long longest low lower lowest many max
    maximum mean median min minimum missing month monthly more most much name named never number often only order
    ordered other over overall percentage popular quarter rank recent record row same share sheet smaller smallest some
    sort sorted substring sum table time top total under unique use used using value week without word year yearly
    hello hey hi quick thanks"""
)
"""Words that say how to compute, not what about."""


_CHINESE_ASKING = re.compile(
    "一共|总共|合计|总计|平均|分别|多少|哪些|哪个|哪种|哪家|哪|什么|请问|请|列出|统计|所有|超过|大于|小于|高于|低于|至少|不同"
    "|最[多少高低大小好差贵早晚]|[一二三四五六七八九十两]"
    "|[的了是有在和与或各每按个家笔条种次份总共额数量吗呢为从到中年月日季度前第不没]"
)


def chinese_remainder(text: str, known: list[str]) -> list[str]:
    """The runs of Chinese that are neither part of asking nor of a `known` name or value.

    >>> chinese_remainder("各门店的租金是多少？", ["门店"])
    ['租金']
    """
    pairs = [name[at : at + 2] for name in known for at in range(len(name) - 1)]
    covered = {at + step for at in range(len(text) - 1) if text[at : at + 2] in pairs for step in (0, 1)}
    rest = "".join(" " if at in covered else character for at, character in enumerate(text))
    return re.findall("[\u3400-\u9fff]{2,}", _CHINESE_ASKING.sub(" ", rest))


def plain_names(names: list[str]) -> list[str]:
    """Distinct lower-case names that need no quotes: a small model copies those best.

    >>> plain_names(["Unit Price ($)", "unitPrice", "2024", "%"])
    ['unit_price', 'unit_price_2', 'col_2024', 'col']
    """
    taken: dict[str, None] = {}
    for name in names:
        base = "_".join(words(name))[:40]
        plain = base = base if base[:1].isalpha() else f"col_{base}".rstrip("_")
        number = 1
        while plain in taken:
            number += 1
            plain = f"{base}_{number}"
        taken[plain] = None
    return list(taken)
