"""pydantic's findings, as tablehit's errors."""

from pydantic import ValidationError

from tablehit.errors import ErrorCode, TablehitError


def invalid(code: ErrorCode, subject: str, error: ValidationError) -> TablehitError:
    """Names each fault's place and cause, but not the input, which may be a key or a cell."""
    faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ") for fault in error.errors()[:5]]
    return TablehitError(code, f"{subject}: {'; '.join(faults)}.")
