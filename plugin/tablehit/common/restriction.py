"""`Access`: the part of a file that an asker may see. Host, index and worker all read it from here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from tablehit.errors import TablehitError


class AccessData(TypedDict):
    """An `Access` as JSON."""

    where: Mapping[str, Sequence[str]]
    hide: Sequence[str]


@dataclass(frozen=True, init=False)
class Access:
    """The rows whose columns each hold one of the values in `where`, without the columns in `hide`.

    Values must match exactly, and names in any case. A table that lacks one of these columns is withheld.

    >>> Access(where={"Team": "Sales", "id": [7, None]}, hide="Salary").to_json()
    {'where': {'id': ('7',), 'team': ('Sales',)}, 'hide': ('salary',)}
    """

    where: tuple[tuple[str, tuple[str, ...]], ...]
    hide: tuple[str, ...]

    def __init__(self, *, where: Mapping[str, object] | None = None, hide: str | Iterable[str] = ()) -> None:
        conditions = sorted((column_key(name), texts_of(values)) for name, values in (where or {}).items())
        if len(dict(conditions)) < len(conditions):
            raise TablehitError("invalid_argument", "Access: where names a column twice.")
        object.__setattr__(self, "where", tuple(conditions))
        object.__setattr__(self, "hide", tuple(sorted(set(map(column_key, [hide] if isinstance(hide, str) else hide)))))

    def to_json(self) -> AccessData:
        return {"where": dict(self.where), "hide": self.hide}

    def fits(self, columns: Iterable[Iterable[str]]) -> bool:
        """Return whether a table has every column that this names, given all the names of each of its columns."""
        return {column_key(name) for names in columns for name in names} >= {*dict(self.where), *self.hide}

    def hides(self, names: Iterable[str], *, is_of_headings: bool = False) -> bool:
        """Return whether the column with these names is hidden.

        One that is made of headings holds text from other rows and columns, so it is, unless `where` picks its values.
        """
        keys = set(map(column_key, names))
        return not keys.isdisjoint(self.hide) or (is_of_headings and keys.isdisjoint(dict(self.where)))


def column_key(name: str) -> str:
    """Return a column's name as it is compared."""
    return " ".join(name.split()).casefold()


def texts_of(values: object) -> tuple[str, ...]:
    """Return one value or several as sorted texts. None and blanks are left out, so they match nothing."""
    listed = values if isinstance(values, Iterable) and not isinstance(values, str | bytes) else [values]
    texts = (str(value).lower() if isinstance(value, bool) else str(value) for value in listed if value is not None)
    return tuple(sorted(set(texts) - {""}))
