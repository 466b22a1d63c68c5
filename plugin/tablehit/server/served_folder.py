"""The files that a request can name: those under the root, and uploads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tablehit.errors import TablehitError
from tablehit.files import File, Folder
from tablehit.options import ReadOptions
from tablehit.pipeline.chat import ChatContext, SearchResult
from tablehit.pipeline.find_files import FileFinder, RetrievedFile
from tablehit.server.uploads import Uploads, is_upload_id


class ServedFolder(Folder):
    """The root folder, in which an upload's id also names a file."""

    def __init__(self, root: Path, uploads: Uploads) -> None:
        super().__init__(root)
        self._uploads, self._finder = uploads, FileFinder(root)

    def file(self, name: str, options: ReadOptions | Mapping[str, Any] | None = None) -> File:
        if not is_upload_id(name):
            return super().file(name, options)
        upload = self._uploads.get(name)
        return File(upload.name, path=upload.path, options=options)

    async def files_behind(self, hit: SearchResult, chat: ChatContext) -> list[File]:
        """Return the upload or the file under the root that a hit names.

        A hit on an upload that is gone fails: a file of the same name under the root is another file.
        """
        for name in (hit.knowledge_id, hit.knowledge_filename):
            if is_upload_id(name):
                return [self.file(name)]
        found = RetrievedFile([hit])
        await self._finder.fetch([found], chat, seconds=0, max_files=1)
        if found.failure:
            raise TablehitError(found.failure.code, found.failure.message)
        return found.files
