"""The small parts of a workbook: its relationships, styles and tables."""

import posixpath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from tablehit.worker.reading.formats.archive import Archive
from tablehit.worker.reading.formats.builder import CellStyle
from tablehit.worker.reading.formats.cell_text import BUILT_IN_FORMATS, CellFormat
from tablehit.worker.reading.formats.facts import DeclaredTable
from tablehit.worker.reading.formats.xlsx.cells import parse_range
from tablehit.worker.reading.formats.xlsx.xml import YES, unescape


class Relationship(NamedTuple):
    """A part's link to another. `kind` is the last word of its type, such as `worksheet`."""

    kind: str
    member: str


def relationships(archive: Archive, part: str) -> dict[str, Relationship]:
    """Return a part's links to members of the archive, by id. The part `""` is the package itself."""
    members = archive.by_path
    folder, name = posixpath.split(part.replace("\\", "/").lower())
    listed = members.get(posixpath.join(folder, "_rels", f"{name}.rels"))
    links = {}
    for link in ElementTree.fromstring(archive.read(listed)) if listed else ():
        path = posixpath.normpath(posixpath.join(folder, link.get("Target", "").replace("\\", "/").lower())).lstrip("/")
        if member := members.get(path) or members.get(unquote(path)):
            links[link.attrib["Id"]] = Relationship(posixpath.basename(link.get("Type", "")), member)
    return links


def read_styles(archive: Archive, member: str) -> list[CellStyle]:
    """Return each cell style, in the order in which cells number them."""
    root = ElementTree.fromstring(archive.read(member))
    own = {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    cell_styles = root.findall("{*}cellXfs/{*}xf")
    used = {int(style.get("numFmtId") or 0) for style in cell_styles}
    formats = {number: CellFormat.parse(own.get(number) or BUILT_IN_FORMATS.get(number, "")) for number in used}
    fonts = enumerate(root.iterfind("{*}fonts/{*}font"))
    bold = {str(number) for number, font in fonts for mark in font.iterfind("{*}b") if mark.get("val", "1") in YES}
    return [
        CellStyle(formats[int(style.get("numFmtId") or 0)], style.get("fontId") in bold, _indent(style))
        for style in cell_styles
    ]


def _indent(style: ElementTree.Element) -> int:
    alignment = style.find("{*}alignment")
    steps = "" if alignment is None or alignment.get("horizontal") == "right" else alignment.get("indent", "")
    return int(steps) if steps.isdecimal() else 0


def read_declared_tables(archive: Archive, worksheet: str) -> list[DeclaredTable]:
    """Return the ranges of a worksheet that are formatted as tables, from the top."""
    tables = []
    for link in relationships(archive, worksheet).values():
        root = ElementTree.fromstring(archive.read(link.member)) if link.kind == "table" else None
        if root is not None and (cells := parse_range(root.get("ref", ""))):
            names = tuple(unescape(each.get("name", "")) for each in root.iterfind("{*}tableColumns/{*}tableColumn"))
            rows = int(root.get("headerRowCount") or 1), int(root.get("totalsRowCount") or 0)
            tables.append(DeclaredTable(root.get("displayName") or root.get("name", ""), *cells, *rows, names))
    return sorted(tables, key=lambda table: (table.top, table.left))
