"""The failures that several formats share."""

from tablehit.errors import TablehitError


def encrypted() -> TablehitError:
    """Return the error for a file that needs a password."""
    return TablehitError("file_encrypted", "it is protected by a password. Save a copy without one.")


def empty(remedy: str = "Check that it was saved whole.") -> TablehitError:
    """Return the error for a file with no cells."""
    return TablehitError("file_empty", f"it has no cells with anything in them. {remedy}")


def damaged() -> TablehitError:
    """Return the error for a file that its parser rejects."""
    message = "it is damaged, cut short or not a spreadsheet. Open it and save it again as XLSX or CSV."
    return TablehitError("file_unreadable", message)
