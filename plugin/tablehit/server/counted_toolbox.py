"""The Toolbox and the analysis stage, with the outcome of each question counted."""

from copy import copy
from typing import Any, Self

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.pipeline.chat import ChatContext, SearchResult
from tablehit.pipeline.find_files import FileSource
from tablehit.pipeline.stage import AnalysisStage
from tablehit.progress import OnProgress
from tablehit.results import AskResult
from tablehit.server.middleware.metrics import Metrics
from tablehit.tools.scope import FileScope
from tablehit.tools.toolbox import ToolArguments, Toolbox


class CountedToolbox(Toolbox):
    """A Toolbox that counts each question's outcome and cost.

    A question that fails still gets a 200, so statuses alone would hide a model that is down.
    """

    def __init__(self, analyst: Analyst, scope: FileScope, metrics: Metrics) -> None:
        super().__init__(analyst, scope)
        self._count = metrics.count_answer

    async def call_async(self, name: str, arguments: ToolArguments = None) -> Any:
        data = await super().call_async(name, arguments)
        if name == "ask":
            self._count(AskResult.model_validate({key: data[key] for key in ("status", "question", "error", "usage")}))
        return data

    def reporting_to(self, progress: OnProgress) -> Self:
        """Return the same tools, which report their stages."""
        toolbox = copy(self)
        toolbox.analyst = self.analyst.with_options(progress=progress)
        return toolbox

    async def ask(self, question: str, collection: Collection) -> AskResult:
        """Ask a question of a collection."""
        self._count(answer := await self.analyst.ask_async(question, collection))
        return answer

    async def analyse(self, chat: ChatContext, files: FileSource, passages: bool = False) -> list[SearchResult]:
        """Run the analysis stage on a chat, and return its hits."""
        return await AnalysisStage(self.analyst, files, passages, on_answer=self._count).run_async(chat)
