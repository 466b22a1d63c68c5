"""Reads a query's calls of `ai_filter` and `ai_classify`, and turns each into a look-up among the host's labels."""

import re
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

import pyarrow as pa

from tablehit.common.protocol.query import JUDGING_FUNCTIONS, LabelledTexts
from tablehit.errors import TablehitError
from tablehit.worker.engine.column_names import ColumnNames
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, QueryNode, build
from tablehit.worker.engine.tree.serialize import dump

MOST_LABELS = 50
YES_OR_NO = ("yes", "no")
_LOOK_UP = "tablehit_label_"
_USAGE = (
    "Write ai_filter(text, 'a yes-or-no question') or ai_classify(text, ['label', ...], 'an optional instruction'), "
    f"with 2 to {MOST_LABELS} different labels, and with the labels and the question as constants."
)


class Criterion(NamedTuple):
    """What the model is asked about each text."""

    instruction: str
    labels: tuple[str, ...]
    is_test: bool
    """Whether it is a yes-or-no question, to which one of the labels must be the answer."""

    def is_for(self, labelled: LabelledTexts) -> bool:
        return self == (labelled["instruction"], tuple(labelled["labels"]), labelled["is_test"])


def with_look_ups(tree: QueryNode, supplied: Sequence[LabelledTexts], session: Session) -> tuple[str, list[Criterion]]:
    """Return a query's SQL with a look-up in place of each call, and the criteria by the look-ups' numbers."""
    criteria = _replace_calls(tree, session)
    _define_look_ups(criteria, supplied, session)
    return session.to_sql(dump(tree)), criteria


def _replace_calls(tree: QueryNode, session: Session) -> list[Criterion]:
    expressions = [node for node in tree.descendants() if isinstance(node, Expression)]
    calls = [node for node in expressions if node.kind == "call" and node.function in JUDGING_FUNCTIONS]
    names = ColumnNames(tree, session)
    criteria = {call: _criterion(call) for call in calls}
    distinct = list(dict.fromkeys(criteria.values()))
    for node in expressions:
        _check_compared_labels(node, criteria)
    for call, criterion in criteria.items():
        place = build.call(f"{_LOOK_UP}{distinct.index(criterion)}", call.arguments[0])
        labels = build.call("list_value", *map(build.text, criterion.labels))
        call.become(
            build.compare(place, "=", build.number(1))
            if criterion.is_test
            else build.call("list_extract", labels, place)
        )
    names.restore_all()
    return distinct


def look_up_number(node: Expression) -> int | None:
    """Return which criterion a look-up is for, or `None` for any other expression."""
    found = re.fullmatch(rf"{_LOOK_UP}(\d+)", node.function)
    return int(found[1]) if found else None


def labels_for(criterion: Criterion, supplied: Sequence[LabelledTexts]) -> LabelledTexts | None:
    """Return the host's labels for a criterion, if it gave any."""
    return next(filter(criterion.is_for, supplied), None)


def _define_look_ups(criteria: list[Criterion], supplied: Sequence[LabelledTexts], session: Session) -> None:
    """Define each look-up, which gives the number of a text's label, from 1, or null if the text has none."""
    for number, criterion in enumerate(criteria):
        labelled = labels_for(criterion, supplied)
        places = {label: place for place, label in enumerate(criterion.labels, 1)}
        found = {text: places[label] for text, label in labelled["found"].items() if label} if labelled else {}
        session.define_look_up(f"{_LOOK_UP}{number}", pa.array(list(found), pa.string()), list(found.values()))


def _criterion(call: Expression) -> Criterion:
    _, *constants = call.arguments or [call]
    if call.receiver or not constants:
        _misused(_USAGE)
    if call.function == "ai_filter":
        question = (constants[0].text or "").strip() if len(constants) == 1 else ""
        return Criterion(question, YES_OR_NO, is_test=True) if question else _misused(_USAGE)
    listed, *rest = constants
    is_list = listed.function == "list_value" or listed.kind == "array"
    labels = tuple(label.text or "" for label in listed.operands) if is_list else ()
    different = {label.strip().casefold() for label in labels} - {""}
    if not 2 <= len(different) == len(labels) <= MOST_LABELS or rest[1:] or (rest and rest[0].text is None):
        _misused(_USAGE)
    return Criterion((rest[0].text or "").strip() if rest else "", labels, is_test=False)


def _check_compared_labels(node: Expression, criteria: dict[Expression, Criterion]) -> None:
    """Refuse a comparison with a label that is not in the list, which would match nothing after all the calls."""
    sides = node.operands if node.comparison in ("=", "<>", "in") else []
    for criterion in (criteria[side] for side in sides if side in criteria and not criteria[side].is_test):
        for side in sides:
            if side.text is not None and side.text not in criterion.labels:
                _misused(f"'{side.text}' is not one of the labels of the ai_classify that it is compared with.")


def _misused(message: str) -> NoReturn:
    raise TablehitError("sql_error", message)
