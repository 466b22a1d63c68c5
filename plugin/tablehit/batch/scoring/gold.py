"""What a question's line says that its answer should be."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from tablehit.batch.inputs.items import Item
from tablehit.batch.scoring.compare import Rows, in_full_units, same_rows
from tablehit.errors import invalid


def _rows(value: Any) -> list[list[str | None]]:
    """Return a gold answer as rows of text. One value stands for one cell, and a flat list for one column."""
    rows = [row if isinstance(row, list) else [row] for row in (value if isinstance(value, list) else [value])]
    if any(isinstance(cell, list | dict) for row in rows for cell in row):
        raise ValueError("a cell must be a string, a number, a boolean or null")
    if len(set(map(len, rows))) > 1 or [] in rows:
        raise ValueError("its rows must have the same number of cells, and at least one")
    return [[None if cell is None else str(cell) for cell in row] for row in rows]


_Rows = Annotated[list[list[str | None]], BeforeValidator(_rows)]


class Gold(BaseModel):
    """The fields of a line that say what is right; see docs/eval.md."""

    answer: _Rows | None = None
    alternatives: list[_Rows] = []
    ordered: bool = False
    tolerance: Annotated[Decimal, Field(ge=0)] | None = None
    full_units: bool = False
    kind: Any = None
    expect: Literal["answered", "not_needed", "unanswerable"] = "answered"

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.answer is None) == (self.expect == "answered"):
            raise ValueError('it needs either an "answer", or an "expect" of not_needed or unanswerable')
        return self

    @classmethod
    def of(cls, item: Item) -> Self:
        """Return the line's gold answer, or raise if it has none."""
        try:
            return cls.model_validate(item.other)
        except ValidationError as error:
            raise invalid("invalid_argument", f"Line {item.line} cannot be scored", error) from None

    def accepts(self, rows: Rows, scales: Sequence[int | None] = ()) -> bool:
        """Return whether `rows`, whose columns have these `scales`, are the answer or one of its alternatives.

        They may match in full units or, unless the line says `full_units`, as the file writes them.
        """
        forms = [in_full_units(rows, scales)]
        if not self.full_units and forms != [rows]:
            forms.append(rows)
        tolerance = self.tolerance or Decimal(0)
        return any(
            same_rows(each, form, ordered=self.ordered, tolerance=tolerance) for each in self.accepted for form in forms
        )

    @property
    def accepted(self) -> list[list[list[str | None]]]:
        """The answer and its alternatives."""
        return [] if self.answer is None else [self.answer, *self.alternatives]
