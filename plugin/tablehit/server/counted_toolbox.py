"""The Toolbox and the analysis stage, with the outcome of each question counted."""

from typing import Any

from prometheus_client import Counter

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.pipeline.chat import ChatContext, SearchResult
from tablehit.pipeline.find_files import FileSource
from tablehit.pipeline.stage import AnalysisStage
from tablehit.results import AskResult
from tablehit.tools.scope import FileScope
from tablehit.tools.toolbox import ToolArguments, Toolbox


class CountedToolbox(Toolbox):
    """A Toolbox that counts each question's outcome.

    A question that fails still gets a 200, so statuses alone would hide a model that is down.
    """

    def __init__(self, analyst: Analyst, scope: FileScope, answers: Counter) -> None:
        super().__init__(analyst, scope)
        self._answers = answers

    async def call_async(self, name: str, arguments: ToolArguments = None) -> Any:
        data = await super().call_async(name, arguments)
        if name == "ask":
            self._answers.labels(data["status"], data["error"]["code"] if data["error"] else "").inc()
        return data

    async def ask(self, question: str, collection: Collection) -> AskResult:
        """Ask a question of a collection."""
        answer = await self.analyst.ask_async(question, collection)
        self._answers.labels(answer.status, answer.error.code if answer.error else "").inc()
        return answer

    async def analyse(self, chat: ChatContext, files: FileSource, passages: bool = False) -> list[SearchResult]:
        """Run the analysis stage on a chat, and return its hits."""
        hits = await AnalysisStage(self.analyst, files, passages).run_async(chat)
        outcome = {} if hits is chat.merge_result else hits[-1].metadata or {}
        self._answers.labels(outcome.get("status", "not_needed"), outcome.get("error_code", "")).inc()
        return hits
