"""Plans that worked, kept so that a repeated question makes no call."""

from tablehit.common.protocol import Json
from tablehit.planning.prompt.reply import Plan
from tablehit.storage.cache import digest
from tablehit.storage.file_set import FileSet


class PlanCache:
    """The cache's slot for one question, named by its first request, its server and its files' contents.

    It holds the plan and never the result: the SQL is checked and run each time.
    """

    def __init__(self, file_set: FileSet, request: Json, server: str) -> None:
        self._cache, self._enabled = file_set.loader.cache, file_set.settings.plan_cache
        self._entries = list(file_set.entries.values())
        self._key = digest(request, server, self._entries)

    def get(self) -> Plan | None:
        kept = self._cache.get("plans", self._key) if self._enabled else None
        return Plan(**kept["plan"]) if kept else None

    def put(self, plan: Plan) -> None:
        if self._enabled:
            hashes = [entry.partition("-")[0] for entry in self._entries]
            self._cache.put("plans", self._key, {"hashes": hashes, "plan": plan.model_dump()})
