"""Who may see what. The host decides here; `worker/catalog/restricting.py` applies it before any job sees a table."""

from tablehit.access.asker import AccessRule, Asker, Decision, asker_for
from tablehit.common.restriction import Access

__all__ = ["Access", "AccessRule", "Asker", "Decision", "asker_for"]
