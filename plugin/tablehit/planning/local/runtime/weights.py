"""Finds a model's GGUF file on disk, downloading and converting it the first time."""

import shutil
from pathlib import Path

from filelock import FileLock, Timeout

from tablehit.errors import TablehitError
from tablehit.planning.local.runtime.convert import Checkpoint
from tablehit.planning.local.runtime.hub import Repository
from tablehit.progress import OnProgress, Progress

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
_QUANTISATIONS = ("q4_k_m", "q4_0", "q5_k_m", "q8_0")  # best trade of speed and accuracy first


def find_weights(name: str, folder: Path, hub_token: str | None, progress: OnProgress) -> Path:
    """Return the GGUF file for `name`. One that is already in `folder` needs neither the network nor a lock."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if path.suffix.lower() == ".gguf":
        raise TablehitError("invalid_settings", f"There is no model file {path}. Check the path after 'local:'.")
    repository = Repository(name or DEFAULT_MODEL, hub_token, progress)
    target = folder / f"{repository.name.replace('/', '--')}.gguf"
    if not target.is_file():
        try:
            _install(repository, target, progress)
        except OSError as error:
            raise TablehitError(
                "model_unavailable",
                f"Could not store {repository.name} in {folder}: {error}. Free some space or choose another folder.",
            ) from error
    return target


def _install(repository: Repository, target: Path, progress: OnProgress) -> None:
    """Build `target` in a folder beside it and move it into place, one process at a time."""
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress(Progress("downloading", f"Waiting for another process that is fetching {repository.name}"))
        lock.acquire()
    work = target.with_suffix(".partial")  # survives a kill, so that files already whole are not fetched again
    try:
        if not target.is_file():
            for fragment in work.rglob("*.incomplete"):
                fragment.unlink()
            _build(repository, work, progress).replace(target)
    finally:
        shutil.rmtree(work, ignore_errors=True)
        lock.release()


def _build(repository: Repository, work: Path, progress: OnProgress) -> Path:
    files = repository.files()
    if ready := choose_gguf(files):
        return repository.download(ready, work)
    shards = [file for file in files if file.startswith("model") and file.endswith(".safetensors")]
    if not shards or not {"config.json", "tokenizer.json"} <= set(files):
        raise TablehitError(
            "invalid_settings",
            f"{repository.name} holds neither a one-file GGUF model nor a safetensors checkpoint. "
            "Name a repository with a GGUF build after 'local:'.",
        )
    for file in _DESCRIPTIONS:
        if file in files:
            repository.download(file, work)
    checkpoint = Checkpoint(repository.name, work)  # refuses what it cannot convert before the large download
    return checkpoint.convert([repository.download(shard, work) for shard in shards], progress)


def choose_gguf(files: list[str]) -> str | None:
    """Return the build best suited to a CPU, passing over split models and the image encoders kept beside some."""

    def rank(file: str) -> tuple[list[bool], int]:
        return [kind not in file.lower() for kind in _QUANTISATIONS], len(file)

    whole = [file for file in files if file.endswith(".gguf") and "-of-0" not in file and "mmproj" not in file]
    return min(whole, key=rank, default=None)
