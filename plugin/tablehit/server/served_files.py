"""The files that a request can name: those under the root, and uploads."""

from collections.abc import Mapping
from typing import Any

from tablehit.collection.collection import Collection
from tablehit.common.event_loop import in_thread
from tablehit.errors import TablehitError
from tablehit.files import File, Folder
from tablehit.options import ReadOptions
from tablehit.pipeline.chat import ChatContext, SearchResult
from tablehit.pipeline.find_files import FileSource, RetrievedFile, file_in_folder
from tablehit.server.uploads import Uploads, is_upload_id
from tablehit.tools.scope import FileScope


class ServedFiles(FileScope):
    """The root folder or collection, in which an upload's id also names a file."""

    def __init__(self, root: Folder | Collection, uploads: Uploads) -> None:
        super().__init__(root)
        self._uploads = uploads

    async def file(self, name: str, options: ReadOptions | Mapping[str, Any] | None = None) -> File:
        if not is_upload_id(name):
            return await super().file(name, options)
        upload = self._uploads.get(name)
        return File(upload.name, path=upload.path, options=options)

    def source_for(self, chat: ChatContext) -> FileSource:
        """Return what a chat may draw on: the collection, unless a hit is on an upload, or else its hits' files."""
        if self.collection and not any(map(_upload_id, chat.merge_result)):
            return self.collection
        return self._file_behind

    async def _file_behind(self, hit: SearchResult, _: ChatContext) -> File:
        """Return the file that a hit names. An upload that is gone fails, even if the root has its namesake."""
        if upload_id := _upload_id(hit):
            return await self.file(upload_id)
        found = RetrievedFile([hit])
        if isinstance(self.root, Folder):
            return file_in_folder(self.root, found)
        for recorded in hit.recorded_paths():
            if path := await in_thread(self.root.locate, recorded):
                return await self.file(path)
        raise TablehitError("file_not_found", f"{found.name}: it is not in the collection.")


def _upload_id(hit: SearchResult) -> str | None:
    return next(filter(is_upload_id, (hit.knowledge_id, hit.knowledge_filename)), None)
