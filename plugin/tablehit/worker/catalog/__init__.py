"""The tables that one question may use, under their names: each file's own, and those that combine several."""

from tablehit.common.table_names import CELLS, LONG, ROWS, distinct_names
from tablehit.worker.catalog.catalog import Catalog
from tablehit.worker.catalog.named import CatalogFile, NamedTable

__all__ = ["CELLS", "LONG", "ROWS", "Catalog", "CatalogFile", "NamedTable", "distinct_names"]
