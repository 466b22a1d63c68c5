"""The command `audit`."""

import json
import sys
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, cast

import typer

from tablehit.audit.log import AuditLog
from tablehit.audit.record import AuditRecord, RecordSummary, Status, Step
from tablehit.audit.reruns import Rerun, rerun
from tablehit.cli import display
from tablehit.cli.flags import AsJson, ModelFlags, ReadFlags
from tablehit.common.text import counted, listing, one_line, printable

_FILES_SHOWN = 20
_QUESTION_CHARS = 80


class StatusChoice(StrEnum):
    ANSWERED = "answered"
    NOT_NEEDED = "not_needed"
    FAILED = "failed"
    CANCELLED = "cancelled"


def _day(text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=text)
    return option


@dataclass
class ListFlags:
    """Which records to list."""

    asked_by: Annotated[str | None, typer.Option(metavar="USER", help="List this user's, by any field.")] = None
    text: Annotated[str | None, typer.Option(help="List the questions that hold this text.")] = None
    status: Annotated[StatusChoice | None, typer.Option(help="List those that ended so.")] = None
    since: Annotated[datetime | None, _day("List from this day on, in UTC.")] = None
    until: Annotated[datetime | None, _day("List up to and with this day.")] = None
    limit: Annotated[int, typer.Option(min=1, help="How many to list, newest first.")] = 20

    def summaries(self, log: AuditLog) -> list[RecordSummary]:
        return log.list(
            user=self.asked_by,
            text=self.text,
            status=cast("Status | None", self.status),
            since=self.since.date() if self.since else None,
            until=self.until.date() if self.until else None,
            limit=self.limit,
        )


def audit_command(
    settings: ModelFlags,
    which: ListFlags,
    answer_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="An answer's id. Without it, list.")] = None,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="Run again on these files, or this folder.")
    ] = None,
    audit_dir: Annotated[Path | None, typer.Option(help="The folder of records.")] = None,
    requests: Annotated[
        bool, typer.Option("--requests", help="Show each request to the model, and its reply.")
    ] = False,
    again: Annotated[bool, typer.Option("--rerun", help="Run the answer's SQL again, and say what changed.")] = False,
    ask: Annotated[bool, typer.Option("--ask", help="Ask its question again, and say what changed.")] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Remove the records older than audit_days.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the recorded answers, show one, or run one again. Running again exits with 1 if its rows have changed."""
    if ((again or ask or requests) and not answer_id) or (paths and not (again or ask)):
        raise typer.BadParameter("Give an ID with --rerun, --ask or --requests, and files only to run it again.")
    with settings.analyst(None, **({"audit_dir": audit_dir} if audit_dir else {})) as analyst:
        log = AuditLog.of(analyst.settings)
        if prune and not answer_id:
            print(f"Removed {counted(log.prune(analyst.settings.audit_days), 'record')}.")
        elif not answer_id:
            _show_list(which.summaries(log), as_json)
        elif again or ask:
            outcome = rerun(analyst, answer_id, ReadFlags().files_or_collection(paths) if paths else None, ask=ask)
            _show_rerun(outcome, as_json)
            raise typer.Exit(int(not outcome.same))
        elif as_json:
            print(log.get(answer_id).model_dump_json())
        else:
            _show_record(log.get(answer_id), requests)


def _user_text(user: object) -> str:
    return "" if user is None else user if isinstance(user, str) else json.dumps(user, ensure_ascii=False)


def _show_list(summaries: list[RecordSummary], as_json: bool) -> None:
    if as_json:
        print(json.dumps([summary.model_dump(mode="json") for summary in summaries], ensure_ascii=False))
    elif not summaries:
        print("No record matches.", file=sys.stderr)
    for each in () if as_json else summaries:  # not a table, which would fold the ids that are to be copied
        user = each.user.get("id", each.user) if isinstance(each.user, dict) else each.user
        question = each.question[:_QUESTION_CHARS] + "…" * (len(each.question) > _QUESTION_CHARS)
        print(one_line("  ".join(filter(None, [each.id, f"{each.status:10}", _user_text(user), question]))))


def _show_record(record: AuditRecord, with_requests: bool) -> None:
    usage, answer = record.usage, record.answer
    asker = f" by {_user_text(record.user)}" * (record.user is not None)
    print(one_line(f"Asked on {record.time:%Y-%m-%d at %H:%M:%S} UTC{asker}: {record.question}"))
    files = [f"{file.name} ({(file.sha256 or 'unread')[:12]})" for file in record.files]
    print(one_line(f"Files: {listing(files, _FILES_SHOWN) or 'none'}"))
    calls = counted(usage.model_calls, "call") + (f" to {answer.model}" if answer and answer.model else "")
    print(
        one_line(
            f"{calls}, {usage.prompt_tokens:,} tokens in and {usage.completion_tokens:,} out, {usage.seconds:.2f} s\n"
        )
    )
    for step in record.steps:
        _show_step(step, with_requests)
    print()
    if answer is None:
        print("The question was cancelled.")
    elif answer.error:
        print(one_line(f"It failed ({answer.error.code}): {answer.error.message}"))
    else:
        display.show_answer(answer)


def _show_step(step: Step, with_requests: bool) -> None:
    ending = f"[{step.error}] {step.message or ''}" if step.error else ""
    about = " ".join(filter(None, [step.purpose, step.sql, ending]))
    print(one_line(f"{step.start:7.2f} s  {step.stage:8} {step.seconds:6.2f} s  {about}").rstrip())
    if with_requests and step.request:
        replies = [choice.get("message") or {} for choice in (step.reply or {}).get("choices") or ()]
        for message in [*step.request.get("messages", ()), *replies]:
            print(printable(f"\n--- {message.get('role', 'assistant')}\n{message.get('content')}\n"))


def _show_rerun(outcome: Rerun, as_json: bool) -> None:
    if as_json:
        print(outcome.model_dump_json())
        return
    print("The rows are the same." if outcome.same else "The answer has changed.")
    for change in outcome.changes:
        print(one_line(change))
    for result in () if outcome.same else outcome.results:
        display.show_result(result)
