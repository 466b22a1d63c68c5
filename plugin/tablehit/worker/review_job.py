"""The review jobs: show the doubtful sheets of some files, and check a model's layout for one of them."""

from dataclasses import replace

import xxhash

from tablehit.common.protocol.review import CheckReply, CheckRequest, SheetView, ViewsReply, ViewsRequest
from tablehit.worker.tables import KIND, ROW, ParsedFile, Table


def review_views(files: list[ParsedFile], request: ViewsRequest) -> ViewsReply:
    """Return a view of each sheet that was asked for and is in doubt, once for each content."""
    wanted = None if request["sheets"] is None else {(each["sha256"], each["sheet"]) for each in request["sheets"]}
    codes, found = request["codes"], []
    for parsed in {parsed.sha256: parsed for parsed in files}.values():
        asked = (table for table in parsed.tables if wanted is None or (parsed.sha256, table.sheet) in wanted)
        sheets = {table.sheet for table in asked for doubt in table.doubts if codes is None or doubt.code in codes}
        if sheets:
            from tablehit.worker.reading.layout.review import views  # it loads the reader, which most queries do not

            for view in views(replace(parsed, tables=[table for table in parsed.tables if table.sheet in sheets])):
                found.append(SheetView(sha256=parsed.sha256, sheet=view["sheet"], key=view["key"], text=view["text"]))
    outline = [_outline(table) for parsed in files for table in parsed.tables]
    return {"views": found, "tables": xxhash.xxh3_128_hexdigest(repr(outline).encode())}


def review_check(files: list[ParsedFile], request: CheckRequest) -> CheckReply:
    """Return a model's reply as layouts, or the reason why it does not fit the sheet's cells."""
    from tablehit.worker.reading.layout.review import checked

    parsed = next(parsed for parsed in files if parsed.sha256 == request["sha256"])
    try:
        return {"layouts": checked(parsed, request["sheet"], request["reply"]), "fault": None}
    except ValueError as error:
        return {"layouts": [], "fault": str(error)}


def _outline(table: Table) -> object:
    """Return what a query depends on: the table's columns, and which rows are data."""
    columns = [(column.name, column.type, column.unit, column.null_count) for column in table.columns]
    aside = table.aside.select([ROW, KIND]).to_pydict()
    return table.sheet, columns, len(table.data), table.data[ROW][:1].to_pylist(), aside
