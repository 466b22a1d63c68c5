"""WeKnora's way of asking, to set beside `tablehit eval`: the first file, all text, and only the columns' names.

python benchmarks/names_only.py QUESTIONS.jsonl > REQUESTS.jsonl    # in OpenAI's Batch format
python benchmarks/names_only.py QUESTIONS.jsonl RESPONSES.jsonl     # prints each outcome as a line of JSON
"""

import json
import sys
from pathlib import Path

import duckdb
import pandas as pd

from tablehit.batch.scoring.gold import Gold
from tablehit.planning.calls.completion import content_of
from tablehit.planning.prompt.reply import parse_plan

INSTRUCTIONS = """Decide whether the question needs analysis of the table. If it does, write one DuckDB SELECT that \
answers it. Every column is VARCHAR, so cast before you compute or compare numbers. Reply with JSON: {"sql": "..."}. \
Leave sql empty if no analysis is needed."""


def lines(path: str) -> list[dict]:
    with Path(path).open(encoding="utf-8") as stream:
        return [json.loads(line) for line in stream]


def loaded(path: Path) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={"max_execution_time": 10_000})
    if path.suffix == ".csv":
        database.execute("CREATE TABLE data AS FROM read_csv_auto(?, header = true, all_varchar = true)", [str(path)])
    else:
        database.from_df(pd.read_excel(path, dtype=str).rename(columns=str)).create("data")
    database.execute("SET enable_external_access = false")
    return database


def request(question: dict, database: duckdb.DuckDBPyConnection) -> dict:
    table = database.table("data")
    view = f'Table "data", {len(table)} rows. Columns: {json.dumps(table.columns, ensure_ascii=False)}'
    messages = [
        {"role": "system", "content": INSTRUCTIONS},
        {"role": "user", "content": f"{view}\n\nQuestion: {question['question']}"},
    ]
    body = {"model": "MODEL", "messages": messages, "temperature": 0.1}
    return {"custom_id": question["id"], "method": "POST", "url": "/v1/chat/completions", "body": body}


def outcome(question: dict, database: duckdb.DuckDBPyConnection, completion: dict) -> dict:
    sql = parse_plan(content_of(completion)).sql
    if "expect" in question:  # this way has only one means of staying out
        return {"id": question["id"], "right": not sql}
    rows = (
        [[None if cell is None else str(cell) for cell in row] for row in database.execute(sql).fetchall()]
        if sql
        else None
    )
    return {"id": question["id"], "right": rows is not None and Gold.model_validate(question).accepts(rows)}


def main(questions: str, responses: str | None = None) -> None:
    completions = {line["custom_id"]: line["response"]["body"] for line in lines(responses)} if responses else {}
    for question in lines(questions):
        try:
            with loaded(Path(questions).parent / question["files"][0]) as database:
                line = (
                    outcome(question, database, completions[question["id"]])
                    if responses
                    else request(question, database)
                )
        except duckdb.Error as error:
            print(f"{question['id']}: {str(error).splitlines()[0]}", file=sys.stderr)
            line = responses and {"id": question["id"], "right": False}
        if line:
            print(json.dumps(line, ensure_ascii=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
