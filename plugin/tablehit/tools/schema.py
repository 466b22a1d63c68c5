"""Argument schemas in the subset of JSON Schema that every provider takes."""

from collections.abc import Mapping

from pydantic import BaseModel

from tablehit.common.protocol import Json

_UNDESCRIBED = ("#/$defs/TableLayout",)
"""Taken as `inspect` gives it. Its schema would be most of every tool's, and a model seldom writes one."""


def portable_schema(model: type[BaseModel], meanings: Mapping[str, str]) -> Json:
    """Return the model's JSON schema with references inlined, and an optional argument as just its type.

    `meanings` become the descriptions, and are keyed by dotted path.
    """
    original = model.model_json_schema()

    def simplify(schema: Json, path: str) -> Json:
        if schema.get("$ref") in _UNDESCRIBED:
            return {"type": "object"}
        if "$ref" in schema:
            schema = original["$defs"][schema["$ref"].rpartition("/")[2]] | schema
        kept = {k: v for k, v in schema.items() if k not in ("$ref", "$defs", "title", "description") and v is not None}
        if "anyOf" in kept:
            choices = [simplify(choice, path) for choice in kept.pop("anyOf") if choice.get("type") != "null"]
            kept |= {"anyOf": choices} if choices[1:] else choices[0]
        elif "items" in kept:
            kept["items"] = simplify(kept["items"], path)
        elif "properties" in kept:
            kept["properties"] = {name: describe(part, f"{path}{name}") for name, part in kept["properties"].items()}
        return kept

    def describe(schema: Json, path: str) -> Json:
        return simplify(schema, f"{path}.") | ({"description": meanings[path]} if path in meanings else {})

    return simplify(original, "")
