"""The command `eval`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from tablehit.batch.scoring.confirmed import ConfirmedCounts
from tablehit.batch.scoring.score import Miss, Score, evaluate
from tablehit.cli.flags import AsJson, ModelFlags, ReadFlags
from tablehit.cli.runs import MoreFiles, QuestionList, RunFlags, running, summary_lines
from tablehit.common.text import one_line

_ROWS_SHOWN = 5


def eval_command(
    questions: QuestionList,
    flags: RunFlags,
    settings: ModelFlags,
    reading: ReadFlags,
    more_files: MoreFiles = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Keep the answers in this JSONL file, and go on from it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score the answers to a list of questions against its gold answers, or replay a knowledge file."""
    if output is None and (flags.export_requests or flags.import_responses):
        output = questions.with_suffix(".answers.jsonl")
        print(one_line(f"The answers are kept in {output} between rounds."), file=sys.stderr)
    with running(settings, flags, reading, more_files) as (analyst, options):
        score = evaluate(analyst, questions, output, **options)
    if as_json:
        print(score.model_dump_json())
    else:
        for miss in score.misses:
            print(*map(one_line, _miss_lines(miss)), "", sep="\n")
        if score.confirmed:
            print(*map(one_line, _confirmed_lines(score.confirmed)), sep="\n")
        if score.questions:
            print(*_score_lines(score), *summary_lines(score.run), sep="\n")
    raise typer.Exit(bool(score.confirmed and score.confirmed.stale))


def _confirmed_lines(counts: ConfirmedCounts) -> Iterator[str]:
    yield from (f"{question}: {cause}" for question, cause in counts.stale.items())
    examples = f"; {counts.examples:,} more are only examples" if counts.examples else ""
    yield f"Confirmed queries that still fit: {counts.fit:,} of {counts.fit + len(counts.stale):,}{examples}"


def _score_lines(score: Score) -> Iterator[str]:
    if score.interval is None:
        yield "Accuracy: no question is scored yet"
        return
    low, high = score.interval
    yield f"Accuracy: {score.accuracy:.1%} ({score.right:,} of {score.scored:,}); 95% interval {low:.1%} to {high:.1%}"
    yield f"Wrong results: {score.wrong:,}; no result: {score.scored - score.right - score.wrong:,}"
    for kind, tally in score.by_kind.items():
        yield one_line(f"  {kind}: {tally.right:,} of {tally.scored:,}, {tally.wrong:,} wrong")
    if set(score.by_expect) != {"answered"}:
        yield from (f"  expected {kind}: {t.right:,} of {t.scored:,}" for kind, t in score.by_expect.items())
    seconds = score.run.usage.seconds / score.scored
    yield f"With one call: {score.one_call:,} of {score.scored:,}; {seconds:.2f} s a question"


def _miss_lines(miss: Miss) -> Iterator[str]:
    yield f"{miss.id}: {miss.question}"
    yield f"  expected: {miss.expect if miss.expected is None else _rows(miss.expected, len(miss.expected))}"
    if miss.rows is not None:
        yield f"  got:      {_rows(miss.rows, miss.result_rows or 0)}"
    if miss.error or miss.rows is None:
        yield f"  got:      {f'{miss.error.code}: {miss.error.message}' if miss.error else miss.status}"
    if miss.sql:
        yield f"  SQL:      {miss.sql}"


def _rows(rows: list[list[str | None]], total: int) -> str:
    return json.dumps(rows[:_ROWS_SHOWN], ensure_ascii=False) + (f" of {total:,} rows" if total > _ROWS_SHOWN else "")
