"""Shapes: a user's JSON Schema reduced to the few terms that a parser can act on.

A shape has a `type` (a field type, "object", "array" or "any"), `properties` or `items`,
and `nullable`. It only guides the filling: the schema itself validates the result.
"""

from typing import Any
from urllib.parse import unquote

from batchscraper.contracts.definition import Schema
from batchscraper.contracts.field_types import CAN_BE_ORDERED

_DEPTH = 4  # also ends a schema that refers to itself
_FORMAT_TYPES = {"date": "date", "date-time": "datetime", "uri": "url", "iri": "url"}


def properties_of(schema: Schema) -> tuple[dict[str, Any], list[str]]:
    """The properties of a row, and the required ones."""
    merged = _merged(schema, schema)
    required = list(merged.get("required", ()))
    named = merged.get("properties", {})
    return {**named, **{key: {} for key in required if key not in named}}, required


def shape_of(part: Any, root: Schema, depth: int = _DEPTH) -> Schema:
    """The shape of one part of a schema. `root` resolves its references."""
    schema = _merged(part, root)
    choices = [_merged(c, root) for c in schema.get("anyOf") or schema.get("oneOf") or [schema]]
    kinds = [(kind, choice) for choice in choices for kind in _types(choice)]
    kind, schema = next((pair for pair in kinds if pair[0] != "null"), ("any", schema))
    shape: Schema = {"type": kind, "nullable": any(pair[0] == "null" for pair in kinds)}
    if kind == "string":
        is_stock = CAN_BE_ORDERED[0] in schema.get("enum", ())
        plain = "availability" if is_stock else "text"
        shape["type"] = _FORMAT_TYPES.get(schema.get("format", ""), plain)
    elif kind == "array" and depth:
        shape["items"] = shape_of(schema.get("items"), root, depth - 1)
    elif kind == "object" and depth and schema.get("properties"):
        shape["properties"] = {
            key: shape_of(sub, root, depth - 1) for key, sub in schema["properties"].items()
        }
    elif kind in ("array", "object"):
        shape["type"] = "any"
    return shape


def _types(schema: Schema) -> list[str]:
    implied = "object" if "properties" in schema else "any"
    if any(isinstance(choice, str) for choice in schema.get("enum", ())):
        implied = "string"
    kinds = schema.get("type", implied)
    return kinds if isinstance(kinds, list) else [kinds]


def _merged(schema: Any, root: Schema, depth: int = _DEPTH) -> Schema:
    """The schema with what its $ref and allOf add."""
    if not isinstance(schema, dict):
        return {}
    parts = [*schema.get("allOf", ()), _target(schema.get("$ref", ""), root)] if depth else []
    merged: Schema = {}
    for part in [*(_merged(part, root, depth - 1) for part in parts if part), schema]:
        properties = {**merged.get("properties", {}), **part.get("properties", {})}
        own = part.get("required")
        required = [*merged.get("required", ()), *(own if isinstance(own, list) else ())]
        merged |= {**part, "required": required} | (
            {"properties": properties} if properties else {}
        )
    return merged


def _target(reference: str, root: Schema) -> Any:
    if reference != "#" and not reference.startswith("#/"):
        return None
    target: Any = root
    for step in reference.split("/")[1:]:
        key = unquote(step).replace("~1", "/").replace("~0", "~")
        target = target.get(key) if isinstance(target, dict) else None
    return target
