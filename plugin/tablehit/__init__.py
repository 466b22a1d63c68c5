"""Exact answers from the spreadsheets among a RAG pipeline's search hits."""

from importlib import import_module

TYPE_CHECKING = False  # the command starts its worker sooner without importing `typing`

if TYPE_CHECKING:
    from tablehit.access import Access
    from tablehit.analyst import Analyst
    from tablehit.collection.collection import Collection
    from tablehit.errors import TablehitError
    from tablehit.files import File
    from tablehit.options import ReadOptions, RowLayout, TableLayout
    from tablehit.pipeline.chat import ChatContext, SearchResult
    from tablehit.pipeline.events import EventManager, EventType
    from tablehit.pipeline.plugin import DataAnalysisPlugin
    from tablehit.progress import Progress
    from tablehit.results import AskResult, InspectResult, SqlResult
    from tablehit.settings import Settings

__all__ = [
    "Access",
    "Analyst",
    "AskResult",
    "ChatContext",
    "Collection",
    "DataAnalysisPlugin",
    "EventManager",
    "EventType",
    "File",
    "InspectResult",
    "Progress",
    "ReadOptions",
    "RowLayout",
    "SearchResult",
    "Settings",
    "SqlResult",
    "TableLayout",
    "TablehitError",
]

# Names load on first use: worker processes import this package too, and need none of the host's libraries.
_HOMES = {
    "Access": "access",
    "Analyst": "analyst",
    "AskResult": "results",
    "ChatContext": "pipeline.chat",
    "Collection": "collection.collection",
    "DataAnalysisPlugin": "pipeline.plugin",
    "EventManager": "pipeline.events",
    "EventType": "pipeline.events",
    "File": "files",
    "InspectResult": "results",
    "Progress": "progress",
    "ReadOptions": "options",
    "RowLayout": "options",
    "SearchResult": "pipeline.chat",
    "Settings": "settings",
    "SqlResult": "results",
    "TableLayout": "options",
    "TablehitError": "errors",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tablehit' has no attribute {name!r}")
        return getattr(import_module(f"tablehit.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
