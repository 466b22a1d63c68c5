"""The record of each answer: who asked what, of which files, and all that followed."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tablehit.audit.log import AuditLog
    from tablehit.audit.record import AuditRecord, RecordSummary
    from tablehit.audit.reruns import Rerun, rerun, rerun_async

_HOMES = {"AuditLog": "log", "AuditRecord": "record", "RecordSummary": "record"}
_HOMES |= dict.fromkeys(("Rerun", "rerun", "rerun_async"), "reruns")
__all__ = ["AuditLog", "AuditRecord", "RecordSummary", "Rerun", "rerun", "rerun_async"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Load a name when it is first used, since most questions keep no record."""
        if name not in __all__:
            raise AttributeError(name)
        return getattr(import_module(f"tablehit.audit.{_HOMES[name]}"), name)
