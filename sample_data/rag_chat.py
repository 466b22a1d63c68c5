"""A small RAG chat pipeline with tablehit in it: search, analyse, reply.

    python sample_data/rag_chat.py "What were the sales in the first half of 2026?" [FOLDER]

It uses TABLEHIT_MODEL if that is set, and otherwise the embedded model.
"""

import os
import re
import sys
from pathlib import Path

from tablehit import Analyst, ChatContext, Collection, DataAnalysisPlugin, EventManager, EventType, SearchResult

DRIVE = Path(__file__).parent / "drive" / "docs"


class Search:
    """Stands in for a vector store: each file is cut into chunks, which are ranked by the words that they share."""

    def __init__(self, folder: Path) -> None:
        self.chunks = []
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            is_text = path.suffix.lower() in (".csv", ".tsv", ".md", ".txt")
            header, *lines = (is_text and path.read_text("utf-8", "replace").splitlines()) or [path.stem]
            for start in range(0, len(lines) or 1, 20):
                content = "\n".join([header, *lines[start : start + 20]])
                self.chunks.append((path.relative_to(folder).as_posix(), start, content))

    def hits(self, query: str) -> list[SearchResult]:
        words = set(re.findall(r"[a-z0-9]{4,}|[^\x00-\x7f]", query.lower()))
        hits = [
            SearchResult(
                id=f"{name}:{start}",
                content=content,
                score=sum(word in f"{name} {content}".lower() for word in words) / (len(words) + 1),
                knowledge_id=name,
                knowledge_filename=name,
            )
            for name, start, content in self.chunks
        ]
        return sorted((hit for hit in hits if hit.score), key=lambda hit: -hit.score)[:3]

    def activation_events(self):
        return [EventType.CHUNK_SEARCH]

    def on_event(self, event, chat, next):
        chat.merge_result = self.hits(chat.query)
        return next()


class Reply:
    """Stands in for the chat model, and prints what it would be given."""

    def activation_events(self):
        return [EventType.CHAT_COMPLETION]

    def on_event(self, event, chat, next):
        for hit in chat.merge_result:
            is_analysis = hit.id.startswith("analysis_")
            print(f"[{hit.score:.2f}] {hit.knowledge_filename}:", end=" ")
            print(f"analysis\n\n{hit.content}" if is_analysis else f"a chunk of {len(hit.content)} characters")
        return next()


def main(question: str, folder: str | Path = DRIVE) -> None:
    steps = set()

    def show(step):
        if step.message not in steps:
            steps.add(step.message)
            print(step.message, file=sys.stderr)

    with Analyst(model=os.environ.get("TABLEHIT_MODEL", "local"), progress=show) as analyst:
        drive = Collection(folder)
        analyst.index(drive)

        events = EventManager()
        events.register(Search(Path(folder)))
        DataAnalysisPlugin(events, analyst, files=drive)
        events.register(Reply())

        chat = ChatContext(session_id="example", query=question)
        for event in (EventType.CHUNK_SEARCH, EventType.DATA_ANALYSIS, EventType.CHAT_COMPLETION):
            events.trigger(event, chat)


if __name__ == "__main__":
    main(*sys.argv[1:] or ["What were the sales in the first half of 2026?"])
