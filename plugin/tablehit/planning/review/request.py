"""What a review asks of the model, and the form of its reply."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from tablehit.planning.calls.purpose import Messages, Purpose
from tablehit.render.templates import render
from tablehit.settings import Settings


class ReviewedRow(BaseModel):
    row: int
    role: Literal["data", "total", "subtotal", "result", "of_which", "ratio", "section", "footnote", "header", "title"]


class ReviewedTable(BaseModel):
    header_rows: list[int]
    first_row: int
    last_row: int
    columns: str | None = None
    rows: list[ReviewedRow] = []
    """Those whose role is not the one that was shown."""


class ReviewReply(BaseModel):
    reasoning: str = ""
    tables: list[ReviewedTable]


REVIEW = Purpose("layout_review", ReviewReply)


def review_messages(settings: Settings, view: str, rejected: Sequence[tuple[str, str]] = ()) -> Messages:
    """Return the messages for one sheet, then each earlier reply with its fault. They name no file or path."""
    messages = [
        {"role": "system", "content": render(settings.prompts_dir, "review/system.j2")},
        {"role": "user", "content": render(settings.prompts_dir, "review/sheet.j2", lines=view.split("\n"))},
    ]
    for reply, fault in rejected:
        messages.append({"role": "assistant", "content": reply or "(no reply)"})
        messages.append({"role": "user", "content": render(settings.prompts_dir, "review/retry.j2", fault=fault)})
    return messages
