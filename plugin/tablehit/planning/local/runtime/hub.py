"""Downloads from the Hugging Face hub, with its progress and its errors translated."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, list_repo_files
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import tqdm, validate_repo_id  # type: ignore[attr-defined]

from tablehit.errors import TablehitError
from tablehit.progress import OnProgress, Progress


class Repository:
    """One model repository."""

    def __init__(self, name: str, token: str | None, progress: OnProgress) -> None:
        try:
            validate_repo_id(name)
        except HFValidationError as error:
            raise TablehitError(
                "invalid_settings", f"{name!r} is not a model. After 'local:', give a GGUF file or OWNER/REPOSITORY."
            ) from error
        self.name = name
        self._token = token
        self._progress = progress

    def files(self) -> list[str]:
        self._progress(Progress("downloading", f"Looking up {self.name}"))
        with self._translated():
            return list_repo_files(self.name, token=self._token)

    def download(self, file: str, folder: Path) -> Path:
        """Fetch into `folder` and not the hub's own cache, where a converted checkpoint would stay for ever."""
        bar = _reporting_bar(f"Downloading {self.name} ({file})", self._progress)
        with self._translated():
            return Path(hf_hub_download(self.name, file, local_dir=folder, token=self._token, tqdm_class=bar))

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except RepositoryNotFoundError as error:
            raise TablehitError(
                "invalid_settings",
                f"The hub has no model {self.name} that you may read. Check the name; a gated one needs HF_TOKEN.",
            ) from error
        except Exception as error:  # the hub's client lets its HTTP library's errors through
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
                raise
            raise TablehitError(
                "model_unavailable",
                f"Could not download {self.name}: {' '.join(str(error).split())[:300]}. Check the network, set "
                "HF_ENDPOINT to a mirror, or use a GGUF file that you have, as 'local:FILE.gguf'.",
            ) from error


def _reporting_bar(message: str, progress: OnProgress) -> type[tqdm]:
    class Bar(tqdm):
        """Reports where a bar would draw, so at most twice a second."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": False, "mininterval": 0.5})  # type: ignore[no-untyped-call]

        def display(self, *_: Any, **__: Any) -> None:
            if self.total:  # Xet storage adds a second bar, with no total
                progress(Progress("downloading", message, int(self.n), int(self.total)))

    return Bar
