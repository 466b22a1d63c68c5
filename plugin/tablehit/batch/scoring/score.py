"""Asks a list of questions, and scores the run against their gold answers."""

import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import NormalDist
from tempfile import TemporaryDirectory
from typing import Any

from tablehit.analyst import Analyst
from tablehit.batch.inputs.items import Id, Item
from tablehit.batch.inputs.sources import read_items
from tablehit.batch.options import PathLike, Questions, RunOptions
from tablehit.batch.run import finished_run
from tablehit.batch.scoring.compare import Rows
from tablehit.batch.scoring.confirmed import ConfirmedCounts, is_knowledge_file, replay_confirmed, without_confirmed
from tablehit.batch.scoring.gold import Gold
from tablehit.batch.state.answers import Answer
from tablehit.batch.summary import Summary
from tablehit.collection.collection import FilesOrCollection
from tablehit.errors import TablehitError
from tablehit.results import Failure, Result, SqlResult

_ROWS_SHOWN = 20
_WHOLE_RESULT_BYTES = 256 << 20


class Miss(Result):
    """A question that was not answered rightly, with what was expected and what came."""

    id: Id
    question: str
    expect: str
    expected: list[list[str | None]] | None
    status: str
    sql: str | None
    rows: list[list[str | None]] | None
    """The first 20 of `result_rows`."""
    result_rows: int | None
    error: Failure | None


class Tally(Result):
    """How many questions were scored, and how many of them were right or wrong."""

    right: int = 0
    wrong: int = 0
    """Those that got a result, and not the right one. The rest got none: they failed, or tablehit stayed out."""
    scored: int = 0


class Score(Tally):
    """The outcome of `evaluate`. A failed question counts as not right, and a pending one is not scored yet."""

    questions: int
    pending: int
    accuracy: float | None = None
    interval: tuple[float, float] | None = None
    """Wilson's, at 95%."""
    by_expect: dict[str, Tally] = {}
    by_kind: dict[str, Tally] = {}
    """By the lines' own `kind`."""
    one_call: int = 0
    """Questions that took exactly one model call."""
    run: Summary
    misses: list[Miss] = []
    confirmed: ConfirmedCounts | None = None
    """Set if the questions were those of a knowledge file."""


def evaluate(analyst: Analyst, questions: Questions, output: PathLike | None = None, **options: Any) -> Score:
    """Ask and score the questions. With an `output`, the answers are kept and the run goes on as `run_batch` does."""
    chosen = RunOptions(**options)
    if chosen.offline and output is None:
        raise TablehitError("invalid_argument", "Exports and imports need an output, to go on from in the next round.")
    analyst = analyst.with_options(plan_cache=False)
    with ExitStack() as stack:
        path = Path(output) if output else Path(stack.enter_context(TemporaryDirectory()), "answers.jsonl")
        counts = None
        if is_knowledge_file(questions):
            analyst = analyst.with_options(knowledge_file=questions)
            replayed = replay_confirmed(analyst, chosen)
            questions, counts = replayed.lines, replayed.counts
            if not replayed.lines or not (analyst.settings.model or chosen.offline or chosen.scheduler):
                return Score(questions=0, pending=0, run=Summary(), confirmed=counts)
            analyst = without_confirmed(analyst, Path(stack.enter_context(TemporaryDirectory())))
        items = _scorable(read_items(analyst, questions, chosen))
        summary, state = stack.enter_context(finished_run(analyst, items, path, chosen))
        score = Score(questions=summary.questions, pending=summary.pending, run=summary, confirmed=counts)
        for item, answer in state.results():
            if answer:
                _score_answer(
                    score, analyst.for_user(item.asked.user), item, item.asked.files_in(chosen.collections), answer
                )
    if score.scored:
        score.accuracy, score.interval = score.right / score.scored, wilson(score.right, score.scored)
    return score


def wilson(right: int, total: int) -> tuple[float, float]:
    """Return the 95% Wilson interval of a share."""
    z = NormalDist().inv_cdf(0.975)
    centre, spread = right + z * z / 2, z * math.sqrt(right * (total - right) / total + z * z / 4)
    return max((centre - spread) / (total + z * z), 0), min((centre + spread) / (total + z * z), 1)


def _scorable(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items without their SQL, which is gold too.

    A line that cannot be scored would bend the figure, so it raises before any call.
    """
    seen: dict[str, int] = {}
    for item in items:
        if item.fault:
            raise TablehitError(item.fault.code, item.fault.message)
        if item.named and (first := seen.setdefault(str(item.id), item.line)) != item.line:
            raise TablehitError("invalid_argument", f"Line {item.line}: its id is already used on line {first}.")
        Gold.of(item)
        item.asked.sql = None
        yield item


def _score_answer(score: Score, analyst: Analyst, item: Item, files: FilesOrCollection, answer: Answer) -> None:
    gold, result = Gold.of(item), answer.result
    if result and gold.expect == "answered":
        try:
            fits = any(len(rows) == result.result_rows for rows in gold.accepted)
            right = fits and gold.accepts(_all_rows(analyst, files, answer, result), result.scales)
        except TablehitError as error:
            right, answer.error = False, Failure(code=error.code, message=f"Fetching the whole result: {error}")
    else:
        right = gold.expect == (answer.error.code if answer.error else answer.status)
    of_kind = [] if gold.kind is None else [score.by_kind.setdefault(str(gold.kind), Tally())]
    for tally in (score, score.by_expect.setdefault(gold.expect, Tally()), *of_kind):
        tally.scored += 1
        tally.right += right
        tally.wrong += not right and result is not None
    score.one_call += answer.usage.model_calls == 1
    if not right:
        score.misses.append(_miss(answer, gold))


def _all_rows(analyst: Analyst, files: FilesOrCollection, answer: Answer, result: SqlResult) -> Rows:
    """Return the whole result, of which an answer holds only the first page."""
    if len(result.rows) == result.result_rows:
        return result.rows
    roomy = analyst.with_options(as_of=answer.as_of, max_result_bytes=_WHOLE_RESULT_BYTES)
    return roomy.sql(result.sql, files, limit=result.result_rows).rows


def _miss(answer: Answer, gold: Gold) -> Miss:
    result = answer.result
    return Miss(
        id=answer.id,
        question=answer.question,
        expect=gold.expect,
        expected=gold.answer,
        status=answer.status,
        sql=answer.sql,
        rows=result.rows[:_ROWS_SHOWN] if result else None,
        result_rows=result.result_rows if result else None,
        error=answer.error,
    )
