"""How much of the files among some search hits an asker may see."""

from collections.abc import Sequence
from typing import Literal

from tablehit.access import Asker, Decision
from tablehit.collection.collection import Collection
from tablehit.collection.index import IndexNotReadyError
from tablehit.collection.indexes import Indexes
from tablehit.common.event_loop import in_thread
from tablehit.errors import TablehitError
from tablehit.progress import OnProgress
from tablehit.settings import Settings

Reach = Literal["whole", "part", "none"]


async def reach_of(asker: Asker, meanings: Sequence[Sequence[str]]) -> list[Reach]:
    """Return the reach of each hit, given the files that it may mean: the least of theirs, and none for no file."""
    decisions = await asker.decide(name for names in meanings for name in names)
    return [_least([decisions[name] for name in names]) for names in meanings]


async def files_meant(
    names: Sequence[str], collection: Collection, indexes: Indexes, settings: Settings, progress: OnProgress
) -> list[list[str]]:
    """Return, for each hit's file name, what the access rule calls the collection's files that it may mean."""
    try:
        view = await indexes.view(collection, settings, progress, wait=settings.seconds_allowed / 2, expected=names)
    except IndexNotReadyError:
        view = None

    def access_names(name: str) -> list[str]:
        try:
            paths = view.locate(name) if view is not None else filter(None, [collection.locate(name)])
            return [file.access_name for file in collection.files(paths)]
        except TablehitError:
            return []

    return await in_thread(lambda: list(map(access_names, names)))


def _least(decisions: list[Decision]) -> Reach:
    if not decisions or any(decision is False for decision in decisions):
        return "none"
    return "whole" if all(decision is True for decision in decisions) else "part"
