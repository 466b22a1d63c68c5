"""Kept until its last user imports from `catalog.stacking`."""

from tablehit.worker.catalog.stacking import MEMBER_STRIDE

__all__ = ["MEMBER_STRIDE"]
