"""Runs a query in the time zone of the instants that it reads, so that their days and hours are the file's own."""

import re

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.lineage import used_columns
from tablehit.worker.engine.binding.scopes import Block, Origin
from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import build

_WITH_OFFSET = re.compile(r".*\d:\d\d(\.\d+)? ?(Z|[-+]\d\d(:?\d\d)?)", re.IGNORECASE)


def set_time_zone(blocks: list[Block], relations: list[Relation], session: Session) -> list[Note]:
    """Give the session the zone of the timestamp columns used. Returns a note if they have several, and UTC stands."""
    if not any(_zone(Origin(relation, column)) for relation in relations for column in relation.columns):
        return []
    zones = {origin.column.name: zone for origin in used_columns(blocks) if (zone := _zone(origin))}
    if zones:
        _keep_offsets(blocks)
    distinct = set(zones.values())
    if len(distinct) > 1 or (distinct and not session.set_time_zone(*distinct)):
        return [Note("Days and times of day are those of UTC, not local ones.", tuple(zones), code="time_zone")]
    return []


def _zone(origin: Origin) -> str | None:
    """Return DuckDB's name for the zone of a column of instants."""
    relation, column = origin
    zone = getattr(relation.data.schema.field(column.name).type, "tz", None) if column.type == "timestamp" else None
    return f"UTC{zone}" if zone and zone[0] in "+-" else zone


def _keep_offsets(blocks: list[Block]) -> None:
    """Read `TIMESTAMP '2025-05-06 12:00:00+08:00'` as that instant. DuckDB would drop its offset."""
    for node in (node for block in blocks for node in block.nodes):
        if node.cast_type[0] in ("timestamp", "datetime") and _WITH_OFFSET.fullmatch(node.without_cast.text or ""):
            node.become(build.recast(node, "TIMESTAMPTZ"))
