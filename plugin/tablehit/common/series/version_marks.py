"""The marks that people put in a name to tell one version of a file from another."""

import re
from datetime import date
from functools import reduce
from typing import NamedTuple

from tablehit.common.series.vocabulary import END, START, folded

_GAP = r"[\s_.-]?"
_CORRECTED = 1
_STAGES = (
    # The stage, words that mean it wherever they stand, and words that do only at the end of a name or in capitals.
    (-2, "superseded|obsolete|do not use|deprecated|veraltet|作废", "void|wrong|incomplete|partial"),
    (
        -1,
        "entwurf|brouillon|borrador|bozza|rascunho|черновик|草稿|初稿|草案|下書き",
        "drafts?|wip|prelim|preliminary|provisional|vorlaufig|provisoire",
    ),
    (
        _CORRECTED,
        rf"re{_GAP}(?:export(?:ed)?|run|issued?|sent|upload(?:ed)?)|corrected|revised|restated|amended|korrigiert"
        "|corrigee?|corregido|corrigido|corretto|修订版?|修正版?|更正版?|重新导出",
        "fixed|fix|updated|redo|korr",
    ),
    (
        2,
        "endgultig|definitif|definitivo|definitief|最终版?|终版|终稿|定稿|最終版?|確定版",
        "final|finale|approved|signed",
    ),
)
_OLDER = (
    "old|older|archived?|archives|backups?|bak|previous|prev|original|orig|alt|archiv|ancien|antiguo|旧版?|备份|归档"
)
_NEWER = "new|newer|latest|current|neu|aktuell|nouveau|nuevo|新版|最新版?"
_COPY = "copy|kopie|copie|copia|kopia|копия|副本|のコピー|コピー|복사본"
_COPY_OF = rf"^\s*(?:(?:{_COPY}) (?:\(\d+\) )?(?:of|von|de|di|van|av) )+"

_ANYWHERE = re.compile(
    "|".join(rf"{START}(?P<stage{at}>{sure}){END}" for at, (_, sure, _) in enumerate(_STAGES))
    + rf"|{START}(?:v|(?:ver|version|rev|revision){_GAP})(?P<number>\d{{1,3}}(?:\.\d+)?)(?!\d)"
    + rf"|\((?P<counter>\d{{1,3}})\)|{_COPY_OF}|\([^()]*conflicted copy[^()]*\)"
)
_AT_THE_END = re.compile(
    rf"{START}(?:"
    + "|".join(rf"(?P<stage{at}>{likely})" for at, (_, _, likely) in enumerate(_STAGES))
    + rf"|(?P<older>{_OLDER})|(?P<newer>{_NEWER})|{_COPY})(?:{_GAP}(?P<counter>\d\d?))?{END}"
)


class Version(NamedTuple):
    """How late a version is by its name. Of two, the greater is the later."""

    stage: int = 0
    """Below 0 for a draft, above for a correction or a final version."""
    number: float = 0
    stamp: date = date.min
    age: int = 0
    """-1 for `old`, and 1 for `new`."""
    counter: int = 0
    """The 2 of `(2)`, which a browser or a file manager adds."""

    @property
    def is_explicit(self) -> bool:
        """Whether the name says that it is a version. `new` and `(2)` may as well be on a file of other rows."""
        return bool(self.stage or self.number)

    def with_marks_of(self, other: "Version") -> "Version":
        """Return this version, with each mark that `other` has in its place. A draft stays a draft."""
        stage = min(self.stage, other.stage) if min(self.stage, other.stage) < 0 else max(self.stage, other.stage)
        number, stamp = other.number or self.number, max(self.stamp, other.stamp)
        return Version(stage, number, stamp, other.age or self.age, other.counter or self.counter)


def find_version(text: str, *, is_title: bool = False) -> tuple[Version, str]:
    """Return the version that a name or title gives, and the text with its marks blanked out.

    >>> [find_version(name)[1].strip(" _") for name in ("Copy of pay_v2_final", "Final assembly", "New York old")]
    ['pay', 'Final assembly', 'New York']
    """
    marks = []
    for pattern in (_ANYWHERE, _AT_THE_END):
        for match in reversed(list(pattern.finditer(folded(text)))):
            start, end = match.span()
            is_last = not any(map(str.isalnum, text[end:]))
            is_set_off = text[start:end].isupper() or (is_title and text[:start].rstrip().endswith(("-", "–", "(")))
            if pattern is _ANYWHERE or is_last or (is_set_off and (match.lastgroup or "").startswith("stage")):
                marks.append(_version(match))
                text = text[:start] + " " * (end - start) + text[end:]
    if is_title and any(mark.stage == _CORRECTED for mark in marks):  # what it calls void or a draft, it replaces
        marks = [mark for mark in marks if mark.stage >= 0 and not mark.age]
    return reduce(Version.with_marks_of, marks, Version()), text


def without_copy_of(name: str) -> str:
    """Return a name without a `Copy of` before it."""
    prefix = re.match(_COPY_OF, folded(name))
    return name[prefix.end() :] if prefix else name


def _version(match: re.Match[str]) -> Version:
    marks = {name: text for name, text in match.groupdict().items() if text}
    stage = sum(stage for at, (stage, _, _) in enumerate(_STAGES) if f"stage{at}" in marks)
    age = ("newer" in marks) - ("older" in marks)
    return Version(stage, float(marks.get("number", 0)), age=age, counter=int(marks.get("counter", 0)))
