"""Turns a knowledge file's confirmed questions into a regression test."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from tablehit.analyst import Analyst
from tablehit.batch.inputs.items import item_of
from tablehit.batch.options import RunOptions
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.results import Result
from tablehit.storage.cache import digest

_MOST_ROWS = 100_000


class ConfirmedCounts(Result):
    """What became of the confirmed questions when their own queries ran on today's data."""

    fit: int = 0
    stale: dict[str, str] = {}
    """Why each of the others gives no answer, by its question."""
    examples: int = 0
    """Those that were left out, as they depend on the day, the asker or earlier turns."""


@dataclass
class ConfirmedSet:
    lines: list[Json] = field(default_factory=list)
    """A question for each entry that fits, with today's result as its gold answer."""
    counts: ConfirmedCounts = field(default_factory=ConfirmedCounts)


def is_knowledge_file(questions: object) -> bool:
    return isinstance(questions, str | Path) and Path(questions).suffix.lower() in (".yaml", ".yml")


def replay_confirmed(analyst: Analyst, options: RunOptions) -> ConfirmedSet:
    """Answer each confirmed question by its own query, on the run's files and with no model."""
    confirmed, replayed = analyst.knowledge_file.load().confirmed, ConfirmedSet()
    if not confirmed:
        raise TablehitError("invalid_argument", f"{analyst.knowledge_file.path.name}: it holds no confirmed question.")
    if (item := item_of(1, {"question": "?"}, Path(), options)).fault:
        raise TablehitError("invalid_argument", "Confirmed questions need their files. Pass --collection or --files.")
    files = item.asked.files_in(options.collections)
    if item.asked.collection:
        analyst.index(options.collections[item.asked.collection])
    alone = analyst.with_options(answer_rows=_MOST_ROWS, audit_dir=None)
    alone.settings = alone.settings.model_copy(update={"model": None})
    for entry in confirmed:
        if entry.example_only:
            replayed.counts.examples += 1
            continue
        answer = alone.ask(entry.question, files)
        if answer.confirmed and answer.result:
            replayed.counts.fit += 1
            name = f"c-{digest(entry.question)[:8]}"
            replayed.lines.append({"id": name, "question": entry.question, "answer": answer.result.rows})
        else:
            failure = answer.error.message if answer.error and answer.error.code != "no_model" else None
            cause = " ".join(answer.stale_knowledge) or failure or "Its tables are not among the files."
            replayed.counts.stale[entry.question] = cause
    return replayed


def without_confirmed(analyst: Analyst, folder: Path) -> Analyst:
    """Return an Analyst with all the knowledge but the confirmed questions, which would give the answers away."""
    entries = analyst.knowledge_file.load().entries
    kept = entries.model_dump(mode="json", exclude={"confirmed"}, exclude_defaults=True)
    (path := folder / "knowledge.yaml").write_text(json.dumps(kept, ensure_ascii=False, indent=1), encoding="utf-8")
    return analyst.with_options(knowledge_file=path)
