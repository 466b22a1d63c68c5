"""The failures that several formats share."""

from tablehit.errors import TablehitError


def encrypted() -> TablehitError:
    return TablehitError("file_encrypted", "it is protected by a password. Save a copy without one.")


def empty() -> TablehitError:
    return TablehitError("file_empty", "it has no cells with anything in them. Check that it was saved whole.")


def damaged() -> TablehitError:
    message = "it is damaged, cut short or not a spreadsheet. Open it and save it again as XLSX or CSV."
    return TablehitError("file_unreadable", message)
