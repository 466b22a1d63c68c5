"""The version of the reader, which names its cache entries, so that an upgrade reads files again."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import tablehit
from tablehit.errors import TablehitError

LIBRARIES = (
    "chardet",
    "formualizer",
    "msoffcrypto-tool",
    "pyarrow",
    "python-calamine",
    "stringzilla",
    "tzdata",
    "xlrd",
    "xxhash",
)
"""The distributions whose behaviour decides what a cache entry holds."""


@cache
def reader_version() -> str:
    """Return the digest of the installed package's source and of the versions of the reader's libraries."""
    return digest_of(Path(tablehit.__file__).parent, [version(library) for library in LIBRARIES])


def digest_of(package: Path, versions: list[str]) -> str:
    """Return a digest of `versions` and of every module in `package`.

    It covers the whole package, so that no move of a module can take reader code out of it.
    """
    sources = sorted(package.rglob("*.py"))
    if not sources:
        raise TablehitError("internal", "tablehit's source files are missing. Reinstall it.")
    return hashlib.sha256(b"".join([*map(Path.read_bytes, sources), repr(versions).encode()])).hexdigest()
