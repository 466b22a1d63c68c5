"""Plans that worked, kept so that a repeated question makes no call."""

from tablehit.common.protocol import Json
from tablehit.planning.prompt.reply import Plan
from tablehit.storage.cache import digest
from tablehit.storage.file_set import FileSet


class PlanCache:
    """The cache's slot for one question, named by its first request, server, files' contents and the asker's access.

    `version` stands for the files of a collection that are not open. The slot holds the plan and never the result:
    the SQL is checked and run each time.
    """

    def __init__(self, file_set: FileSet, request: Json, server: str, version: str) -> None:
        self._file_set, self._cache = file_set, file_set.loader.cache
        self._key = digest(request, server, list(file_set.entries.values()), version, file_set.access_digest)

    def get(self) -> Plan | None:
        kept = self._cache.get("plans", self._key) if self._file_set.settings.plan_cache else None
        return Plan(**kept["plan"]) if kept else None

    def put(self, plan: Plan) -> None:
        """Keep the plan until any file that is open now is forgotten, since its SQL may quote that file's cells."""
        if self._file_set.settings.plan_cache:
            self._file_set.remember("plans", self._key, {"plan": plan.model_dump(exclude_unset=True)})
