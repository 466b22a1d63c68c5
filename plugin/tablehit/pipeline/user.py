"""Who asks, where a flag or a header has to say it in text."""

from typing import Any

from pydantic_core import from_json

from tablehit.errors import TablehitError


def parse_user(text: str) -> dict[str, Any]:
    """Return the user that a JSON object, or a bare id, stands for.

    >>> parse_user("u7"), parse_user('{"id": "u7", "department": "Sales"}')
    ({'id': 'u7'}, {'id': 'u7', 'department': 'Sales'})
    """
    if (text := text.strip()) and text[0] not in '{["':
        return {"id": text}
    try:
        if isinstance(user := from_json(text, allow_inf_nan=False), dict):
            return user
    except ValueError:
        pass
    raise TablehitError("invalid_argument", 'A user is an id, or a JSON object such as {"id": "u7"}.')
