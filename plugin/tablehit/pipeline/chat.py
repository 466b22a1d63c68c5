"""What a pipeline hands its plugins, under WeKnora's field names. Fields that are not listed pass through."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

HintsField = str | list[str] | dict[str, str] | None
"""What terms mean: one text, a list of texts, or a mapping from terms to meanings."""

DATA_ANALYSIS_MATCH = 9
"""The `match_type` of a hit that tablehit computed."""


class SearchResult(BaseModel):
    """One search hit: a chunk of a document, and which document that is."""

    model_config = ConfigDict(extra="allow")

    id: str = ""
    content: str = ""
    score: float | None = 0.0
    match_type: int = 0
    knowledge_id: str = ""
    knowledge_title: str = ""
    knowledge_filename: str = ""
    chunk_type: str = ""
    metadata: dict[str, Any] | None = None

    def recorded_paths(self) -> list[str]:
        """Return the paths that the hit's file may have, the most telling first."""
        name = self.knowledge_filename.strip()
        return [f"{self.knowledge_id}/{name}", name] if self.knowledge_id else [name]


class ChatContext(BaseModel):
    """A chat's question and its search hits."""

    model_config = ConfigDict(extra="allow", validate_assignment=True)

    session_id: str = ""
    query: str
    merge_result: Annotated[list[SearchResult], BeforeValidator(lambda hits: [] if hits is None else hits)] = []
    """Go writes an empty list as null."""
    history: list[dict[str, Any]] | None = None
    """Earlier messages, oldest first: `{role, content}`, or a whole turn as `{query, answer}` in any case."""
    hints: HintsField = None
    user: Any = None
    """Who asks, for the Analyst's `access` rule and its audit record: usually a mapping with an `id`."""
