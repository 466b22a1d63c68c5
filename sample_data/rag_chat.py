"""A small RAG chat pipeline with tablehit in it: search, analyse, reply.

    python sample_data/rag_chat.py "What is the total amount of paid orders?" [FILE...]

It uses TABLEHIT_MODEL if that is set, and otherwise the embedded model.
"""

import os
import re
import sys
from pathlib import Path

from tablehit import Analyst, ChatContext, DataAnalysisPlugin, EventManager, EventType, SearchResult


class Search:
    """Stands in for a vector store: each file is cut into chunks, which are ranked by the words that they share."""

    def __init__(self, paths: list[Path]) -> None:
        self.chunks = []
        for path in paths:
            is_text = path.suffix.lower() in (".csv", ".tsv", ".md", ".txt")
            header, *lines = path.read_text("utf-8", "replace").splitlines() if is_text else [path.stem]
            for start in range(0, len(lines) or 1, 20):
                content = "\n".join([header, *lines[start : start + 20]])
                self.chunks.append((path, start, content))

    def activation_events(self):
        return [EventType.CHUNK_SEARCH]

    def on_event(self, event, chat, next):
        words = set(re.findall(r"[a-z0-9]+|\w", chat.query.lower()))
        hits = [
            SearchResult(
                id=f"{path.name}:{start}",
                content=content,
                score=sum(word in content.lower() for word in words) / (len(words) + 1),
                knowledge_id=str(path),
                knowledge_filename=path.name,
            )
            for path, start, content in self.chunks
        ]
        chat.merge_result = sorted(hits, key=lambda hit: -hit.score)[:3]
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


def main(question: str, *names: str) -> None:
    paths = [Path(name) for name in names] or sorted(Path(__file__).parent.glob("*.csv"))
    steps = set()

    def show(step):
        if step.message not in steps:
            steps.add(step.message)
            print(step.message, file=sys.stderr)

    with Analyst(model=os.environ.get("TABLEHIT_MODEL", "local"), progress=show) as analyst:
        events = EventManager()
        events.register(Search(paths))
        DataAnalysisPlugin(events, analyst, files=lambda hit, chat: hit.knowledge_id)
        events.register(Reply())

        chat = ChatContext(session_id="example", query=question)
        for event in (EventType.CHUNK_SEARCH, EventType.DATA_ANALYSIS, EventType.CHAT_COMPLETION):
            events.trigger(event, chat)


if __name__ == "__main__":
    main(*sys.argv[1:] or ["What is the total amount of paid orders?"])
