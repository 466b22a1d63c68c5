"""Small drives of CSV text, read by the real reader."""

import hashlib
from functools import cache

from tablehit.common.series import group_tables
from tablehit.worker.catalog import Catalog, CatalogFile
from tablehit.worker.read_job import parse
from tablehit.worker.shapes import shapes_of
from tablehit.worker.tables import ParsedFile


@cache
def parsed(text):
    data = text.encode()
    tables = parse(data, {"suffix": ".csv", "options": {}, "limits": {}})
    return ParsedFile(hashlib.sha256(data).hexdigest(), len(data), tables)


def figures(number, header="Product,Margin", rows=3):
    """A table whose figures differ for each `number`."""
    return f"{header}\n" + "".join(f"item {row},{1000 + 37 * number + row}\n" for row in range(rows))


def drive(names, header="Product,Margin"):
    """Files with the same columns and other figures."""
    return {f"{name}.csv": figures(number, header) for number, name in enumerate(names)}


def dated(days, header="Booked,Margin", amount=100):
    return f"{header}\n" + "".join(f"{day},{amount + number}\n" for number, day in enumerate(days))


def groups(files):
    """As a collection has them."""
    return group_tables(shape for name, text in files.items() for shape in shapes_of(parsed(text), name))


def catalog(files):
    """As a plain list has them."""
    return Catalog(CatalogFile(name, parsed(text)) for name, text in files.items())


def combined(files):
    [only] = catalog(files).combined
    return only
