"""The filters, metrics and sort keys of `csv_query`."""

from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, Field, field_serializer, model_validator

from tablehit.tools.arguments import CellText, argument_error, with_synonyms
from tablehit.tools.tool import Arguments

_ORDERINGS = ("gt", "gte", "lt", "lte")
_SEARCHES = ("contains", "not_contains", "starts_with", "ends_with")
_SETS = ("in", "not_in")
_BLANKS = ("is_empty", "not_empty")

FilterOperator = Annotated[
    Literal[
        "eq", "ne", "gt", "gte", "lt", "lte", "in", "not_in",
        "contains", "not_contains", "starts_with", "ends_with", "is_empty", "not_empty",
    ],
    with_synonyms({
        "eq": "= == equal equals", "ne": "!= <> neq not_equal not_equals",
        "gt": "> greater_than", "gte": ">= ge", "lt": "< less_than", "lte": "<= le",
        "in": "one_of", "not_in": "nin",
        "contains": "includes", "not_contains": "", "starts_with": "prefix", "ends_with": "suffix",
        "is_empty": "empty is_blank is_null", "not_empty": "is_not_empty non_empty not_blank is_not_null not_null",
    }),
]  # fmt: skip
CompareMode = Annotated[Literal["text", "decimal"], with_synonyms({"text": "string", "decimal": "number numeric"})]
Direction = Annotated[Literal["asc", "desc"], with_synonyms({"asc": "ascending", "desc": "descending"})]
MetricFunction = Annotated[
    Literal["count", "sum", "avg", "min", "max"],
    with_synonyms({"count": "", "sum": "", "avg": "average mean", "min": "", "max": ""}),
]


class FilterArgument(Arguments):
    """A condition on one column."""

    column: str
    op: FilterOperator = "eq"
    value: CellText | list[CellText] | None = None
    mode: CompareMode = "text"

    @model_validator(mode="after")
    def _check_operands(self) -> Self:
        if self.op in _ORDERINGS and self.mode != "decimal":
            message = f'{self.op} compares numbers, so it needs mode: "decimal". For dates or text, use the sql tool'
            raise argument_error(message)
        if self.op in _SEARCHES and self.mode == "decimal":
            raise argument_error(f'{self.op} searches text, so it cannot have mode: "decimal"')
        if self.op in _BLANKS:
            if self.value:
                raise argument_error(f"{self.op} takes no value")
        elif self.value is None:
            raise argument_error(f"{self.op} needs a value. For blank cells, use is_empty")
        elif isinstance(self.value, list) and self.op not in _SETS:
            raise argument_error(f"{self.op} takes one value. For several, use in")
        return self

    @field_serializer("value")
    def _values(self, value: str | list[str] | None) -> list[str]:
        return [value] if isinstance(value, str) else value or []


class MetricArgument(Arguments):
    """A figure over the matching rows, or over each group."""

    op: MetricFunction
    column: str | None = None
    name: str = Field("", alias="as")

    @model_validator(mode="after")
    def _default_name(self) -> Self:
        if self.op == "count" and self.column == "*":
            self.column = None
        if self.op != "count" and self.column is None:
            raise argument_error(f"{self.op} needs a column")
        self.name = self.name or (self.op if self.column is None else f"{self.op}_{self.column}")
        return self


class SortArgument(Arguments):
    """A column or metric to sort by."""

    column: str
    direction: Direction = Field("asc", validation_alias=AliasChoices("direction", "order", "dir"))
    mode: CompareMode | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        """Accept a column's bare name, and `desc: true`."""
        if isinstance(given, dict):
            for flag in ("desc", "descending"):
                if isinstance(given.get(flag), bool) and "direction" not in given:
                    rest = {name: value for name, value in given.items() if name != flag}
                    return rest | {"direction": "desc" if given[flag] else "asc"}
        return {"column": given} if isinstance(given, str) else given
