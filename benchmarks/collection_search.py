"""How often `search` has a question's file among its first matches, beside plain BM25.

    python benchmarks/collection_search.py QUESTIONS.jsonl FOLDER

Each line has a `question` and the `files` that it needs, relative to the list. Lines 1, 3, 5 and so on may be used for
tuning; the others are kept for the figure.
"""

import json
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import bm25s

from harness import heading, row
from tablehit import Analyst, Collection

Search = Callable[[str], list[list[str]]]
"""From a question to the files of each of its first five matches."""

_CHUNK_CHARS = 500


def plain_bm25(folder: Path) -> Search:
    """Ranks each file as its best chunk, with the file's name before each chunk, and no stemming."""
    names, chunks = [], []
    for name in Collection(folder).list_files():
        text = (folder / name).read_text("utf-8", "replace")
        for start in range(0, len(text) or 1, _CHUNK_CHARS):
            names.append(name)
            chunks.append(f"{name}\n{text[start : start + _CHUNK_CHARS]}")
    retriever = bm25s.BM25()
    retriever.index(bm25s.tokenize(chunks, show_progress=False), show_progress=False)

    def search(question: str) -> list[list[str]]:
        words = bm25s.tokenize(question, return_ids=False, show_progress=False)
        found, _ = retriever.retrieve(words, k=min(500, len(chunks)), show_progress=False)
        return [[name] for name in dict.fromkeys(names[at] for at in found[0])][:5]

    return search


def main(questions: Path, folder: Path) -> None:
    lines = [json.loads(line) for line in questions.read_text("utf-8").splitlines()]
    with Analyst() as analyst:
        drive = Collection(folder)
        report = analyst.index(drive)
        print(f"{report.files:,} files, {report.tables:,} tables, {len(report.unread):,} unread")
        searches: dict[str, Search] = {
            "tablehit": lambda question: [match.files for match in analyst.search(question, drive, limit=5)],
            "BM25": plain_bm25(folder),
        }
        heading("The right file", "search", "questions", "first", "among five", "files in the five")
        for name, search in searches.items():
            for half, asked in (("tuning", lines[::2]), ("kept", lines[1::2])):
                found = [search(line["question"]) for line in asked]
                needed = [{(questions.parent / f).relative_to(folder).as_posix() for f in q["files"]} for q in asked]
                right = [
                    sum(need <= set().union(*matches[:first]) for need, matches in zip(needed, found, strict=True))
                    for first in (1, 5)
                ]
                row(name, f"{len(asked)}, {half}", *right, statistics.fmean(sum(map(len, each)) for each in found))


if __name__ == "__main__":
    main(*(Path(name).absolute() for name in sys.argv[1:]))
