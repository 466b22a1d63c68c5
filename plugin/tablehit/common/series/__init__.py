"""Series: files of one shape, by period or by site, as one table.

Everything here works on `TableShape`s and opens no file, so a collection's index and a worker's catalog come to the
same groups, names and columns. `grouping` decides which tables belong together, and `series` what they are together.
"""

from tablehit.common.series.groups import TableGroup, group_tables, table_names
from tablehit.common.series.periods.gaps import Gap
from tablehit.common.series.periods.period import Period
from tablehit.common.series.restricting import restricted_shape
from tablehit.common.series.series import Member, Series
from tablehit.common.series.shapes import ColumnShape, DateRange, TableShape
from tablehit.common.series.snapshots import Snapshots
from tablehit.common.table_names import TableName

__all__ = [
    "ColumnShape",
    "DateRange",
    "Gap",
    "Member",
    "Period",
    "Series",
    "Snapshots",
    "TableGroup",
    "TableName",
    "TableShape",
    "group_tables",
    "restricted_shape",
    "table_names",
]
