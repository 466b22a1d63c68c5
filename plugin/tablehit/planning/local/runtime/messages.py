"""What the host and the model's process say to each other, as one line of JSON each."""

from pathlib import Path

from pydantic import BaseModel

from tablehit.errors import ErrorCode
from tablehit.progress import Progress


class Launch(BaseModel):
    """What the process needs to start. It is sent over stdin, since other users can read a command line."""

    name: str
    folder: Path
    api_key: str
    hub_token: str | None


class Report(BaseModel):
    """News from the process, in one field: `progress` any number of times, then `address` or `failure`."""

    progress: Progress | None = None
    address: str | None = None
    failure: tuple[ErrorCode, str] | None = None
