"""Fits what is known about the tables into a prompt: what matters least to the question goes first."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from tablehit.errors import TablehitError
from tablehit.planning.calls.purpose import Messages
from tablehit.planning.prompt.context import Context, TableView
from tablehit.planning.prompt.rows import is_tiny, needs_all_rows, summarised, without_rows

_ROWS_SHARE_IN_COLLECTION = 0.2
"""Most of the tables that are proposed from a collection go unused."""
_WIDE = 40
_LEAST_COLUMNS = 12
_KEY_COLUMNS = 3
_REPEATS_IN_FULL = 2
_TOKENS_A_COLUMN = 4
"""What a line about a column costs, besides its name and values."""


def tokens(text: str) -> int:
    """Estimate a text's tokens, on the high side for any tokenizer: one for three bytes, and more for figures."""
    data = text.encode(errors="replace")
    return (len(data) + len(data) - len(data.translate(None, b"0123456789,"))) // 3


def first_within(texts: list[tuple[str, str]], room: int) -> list[tuple[str, str]]:
    """Return the first labelled texts that fit in `room` tokens. The first is cut to fit, if it must be."""
    kept: list[tuple[str, str]] = []
    for label, text in texts:
        if tokens(label + text) > room:
            return kept or [(label, cut_to(text, room))]
        room -= tokens(label + text)
        kept.append((label, text))
    return kept


def cut_to(text: str, room: int) -> str:
    """Return the start of a text that fits in `room` tokens."""
    kept = text
    while kept and (size := tokens(kept)) > room:
        kept = kept[: len(kept) * room // size]
    return kept if kept == text else kept + "…"


def fit(context: Context, allowed: int, render: Callable[[Context], Messages]) -> tuple[Context, Messages]:
    """Return the richest draft of the context whose messages stay within `allowed` tokens, and those messages."""
    tried = None
    for draft in _drafts(context, allowed):
        size = _least_tokens(draft)
        if size <= allowed and size != tried:
            tried, messages = size, render(draft)
            if sum(tokens(message["content"]) for message in messages) <= allowed:
                return draft, messages
    message = "The question, its hints and one table do not fit in the prompt. Raise prompt_tokens."
    raise TablehitError("limit_exceeded", message)


def _least_tokens(context: Context) -> int:
    """Return a lower bound on a draft's tokens, which is far quicker to find than by rendering it."""
    texts = [cell for table in context.tables if not table.grid for row in table.rows for cell in row if cell]
    columns = 0
    for table in context.tables:
        columns += len(table.columns)
        texts += [column.name for column in table.columns]
        for column in table.columns if not (table.whole or table.grid) else ():
            texts += column.labels or column.range or [value[:60] for value in column.values[:3]]
    return tokens(",".join([*texts, *context.others])) + _TOKENS_A_COLUMN * columns + context.values_shown


def _drafts(context: Context, allowed: int) -> Iterator[Context]:
    """Yield ever shorter views of the tables."""
    most_share = _ROWS_SHARE_IN_COLLECTION if context.others else 0.9
    context = _with_rows(context, int(allowed * most_share), tiny_too=True)
    yield context
    context = _with_repeats_named(context)
    for share in (0.9, 0.7, 0.5, 0.25, 0.1, 0):
        context = _with_rows(context, int(allowed * share))
        yield context
    yield replace(context, values_shown=8)
    context = _with_fewer_others(context)
    yield replace(context, values_shown=8)
    context = replace(context, values_shown=3, tables=list(map(without_rows, context.tables)))
    yield context
    yield _with_values(context, _WIDE)
    context = _with_values(context, _LEAST_COLUMNS)
    yield context
    total = min(sum(len(table.columns) for table in context.tables), allowed // _TOKENS_A_COLUMN)
    while total > 1 or context.others:
        total, context = max(1, total * 3 // 4), _with_fewer_others(context)
        yield _with_columns(context, total)


def _with_rows(context: Context, room: int, *, tiny_too: bool = False) -> Context:
    """Keep whole the tables that need it, the most relevant first, while there is room. Summarise the others."""
    kept: dict[str, TableView] = {}
    grids: set[tuple[str, str | None]] = set()
    for table in sorted(context.tables, key=lambda table: -table.relevance):
        sheet = table.file, table.sheet
        cost = tokens(",".join(cell or "" for row in table.grid or table.rows for cell in row))
        if table.grid and sheet in grids:
            kept[table.name] = table
        elif needs_all_rows(table, cost) and (cost <= room or (tiny_too and is_tiny(table))):
            room -= cost
            kept[table.name] = table
            if table.grid:
                grids.add(sheet)
        else:
            kept[table.name] = summarised(table)
    return replace(context, tables=[kept[table.name] for table in context.tables])


def _with_fewer_others(context: Context) -> Context:
    """List only half of the collection's other tables. A search still finds the rest."""
    if not context.others:
        return context
    return replace(context, others=context.others[: len(context.others) // 2], has_unlisted=True)


def _with_repeats_named(context: Context) -> Context:
    """Of tables with the same columns, describe the most relevant. The others keep only the values asked about."""
    tables = {table.name: table for table in context.tables}
    for combined in context.combined:
        members = sorted((tables[name] for name in combined.tables), key=lambda table: -table.relevance)
        for table in members[_REPEATS_IN_FULL:]:
            asked = [replace(c, values=[], range=None, labels=[]) for c in table.columns if c.match_score >= 1]
            new = [c for c in asked if all(c.matches[0] not in each.matches for each in members[0].columns)]
            bare = replace(
                table, rows=[], grid=[], aside=[], aside_labels=[], captions=[], aside_count=0, notes=table.notes[:1]
            )
            tables[table.name] = replace(bare, columns=new, same_as=members[0].name)
    return replace(context, tables=list(tables.values()))


def _ranked_columns(context: Context) -> list[tuple[str, str]]:
    """Rank columns by what the question says of them and their table. Keys and first columns rank high too."""
    keys = {(join[at], join[at + 1]) for join in context.joins for at in (0, 2)}
    best = max((table.relevance for table in context.tables), default=0) or 1
    scores = {
        (table.name, column.name): column.relevance
        + (table.relevance / best + 0.1) * (0.8 if (table.name, column.name) in keys or at < _KEY_COLUMNS else 0.4)
        - at * 1e-5
        for table in context.tables
        for at, column in enumerate(table.columns)
    }
    return sorted(scores, key=lambda name: -scores[name])


def _with_values(context: Context, count: int) -> Context:
    """Show the values of only the `count` most relevant columns."""
    shown = set(_ranked_columns(context)[:count])
    tables = [
        replace(
            table,
            columns=[column if (table.name, column.name) in shown else column.outline() for column in table.columns],
        )
        for table in context.tables
    ]
    return replace(context, tables=tables)


def _with_columns(context: Context, count: int) -> Context:
    """Keep only the `count` most relevant columns, and the tables that have one."""
    named = set(_ranked_columns(context)[:count])
    tables = []
    for table in context.tables:
        if columns := [column for column in table.columns if (table.name, column.name) in named]:
            left_out = len(table.columns) - len(columns)
            tables.append(replace(table, columns=columns, columns_left_out=left_out, notes=table.notes[:3]))
    names = {table.name for table in tables}
    return replace(
        context,
        tables=tables,
        tables_left_out=[table.name for table in context.tables if table.name not in names],
        joins=[join for join in context.joins if {(join[0], join[1]), (join[2], join[3])} <= named],
        combined=[combined for combined in context.combined if names.intersection(combined.tables)],
    )
