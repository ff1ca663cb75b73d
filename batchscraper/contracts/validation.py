"""Checks data against JSON Schemas, without the network and without patterns that can hang."""

import json
from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012, specification_with

from batchscraper.contracts.definition import Schema
from batchscraper.contracts.formats import FORMATS
from batchscraper.contracts.patterns import matcher
from batchscraper.contracts.rules import preview
from batchscraper.model.reading import Note

MAX_SIGNATURES = 256
_Errors = Iterator[ValidationError]
# Not float: 1.0 is an integer to JSON Schema, and 1.5 is not.
_PLAIN_TYPES = frozenset({str, int, bool, type(None)})


class Validator:
    """Validates rows against a list of JSON Schemas."""

    def __init__(self, schemas: list[Schema]) -> None:
        self._validators = [_validator(schema) for schema in schemas]
        self._checks_only_types = all(map(_checks_only_types, schemas))
        self._passed: set[tuple[object, ...]] = set()

    def violations(self, data: dict[str, Any]) -> list[Note]:
        """Every violation. If the schemas check only keys and types, a pass is cached by those."""
        if not (self._checks_only_types and isinstance(data, dict)):
            return self._find_violations(data)
        types = tuple(map(type, data.values()))
        if (signature := (*data, *types)) in self._passed:
            return []
        notes = self._find_violations(data)
        if not notes and _PLAIN_TYPES.issuperset(types) and len(self._passed) < MAX_SIGNATURES:
            self._passed.add(signature)
        return notes

    def _find_violations(self, data: dict[str, Any]) -> list[Note]:
        notes: dict[tuple[str, str], Note] = {}
        try:
            for validator in self._validators:
                for error in validator.iter_errors(data):
                    for note in _notes(error):
                        notes.setdefault((note["path"], note["code"]), note)
        except (RecursionError, Unresolvable):
            return [Note(path="", code="$ref", message="A $ref of the schema leads nowhere.")]
        return list(notes.values())


def check_schema(schema: Schema) -> None:
    """Raises ValueError, naming the place, for a schema that cannot be used."""
    try:
        _dialect(schema).check_schema(schema, format_checker=None)
    except SchemaError as error:
        place = ".".join(map(str, error.absolute_path))
        raise ValueError(f"{place}: {error.message[:200]}") from None
    keywords: set[str] = set()
    for part, resolver in _parts(schema):
        keywords.update(part)
        for pattern in [*part.get("patternProperties", ()), part.get("pattern", "")]:
            matcher(pattern)
        for reference in filter(None, [part.get("$ref"), part.get("$dynamicRef")]):
            try:
                resolver.lookup(reference)
            except Unresolvable:
                raise ValueError(
                    f"$ref {reference[:200]} is not in this schema, and nothing is fetched; "
                    "copy it into $defs"
                ) from None
    # jsonschema would run those patterns itself, with an engine that backtracks.
    if {"patternProperties", "unevaluatedProperties"} <= keywords:
        raise ValueError("use additionalProperties, not unevaluatedProperties, with patterns")
    if any(note["code"] == "$ref" for note in Validator([schema]).violations({})):
        raise ValueError("a $ref leads back to itself")


def _checks_only_types(schema: Schema) -> bool:
    return (
        schema.keys() <= {"type", "properties", "required", "additionalProperties"}
        and isinstance(schema.get("additionalProperties", True), bool)
        and all(
            isinstance(part, dict) and part.keys() <= {"type"}
            for part in schema.get("properties", {}).values()
        )
    )


def _dialect(schema: Schema) -> Any:
    name = schema.get("$schema", "")
    if not isinstance(name, str) or "draft-03" in name:
        raise ValueError("$schema: name draft 4 or a later one")
    return validators.validator_for(schema, default=Draft202012Validator)


def _parts(schema: Schema) -> list[tuple[Schema, Any]]:
    """The schema and all schemas within it, each with the resolver of its references."""
    dialect = specification_with(schema.get("$schema", ""), default=DRAFT202012)
    found: list[tuple[Schema, Any]] = [
        (schema, Registry().resolver_with_root(dialect.create_resource(schema)))
    ]
    for part, resolver in found:
        found += [
            (sub, resolver.in_subresource(dialect.create_resource(sub)))
            for sub in dialect.subresources_of(part)
            if isinstance(sub, dict)
        ]
    return found


def _validator(schema: Schema) -> Any:
    dialect, schema = _dialect(schema), deepcopy(schema)
    # On meeting $schema, jsonschema would go back to its own keywords.
    for part, _ in _parts(schema):
        part.pop("$schema", None)
    return _with_linear_keywords(dialect)(schema, format_checker=FORMATS, registry=Registry())


@cache
def _with_linear_keywords(dialect: Any) -> Any:
    keywords = {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
        "uniqueItems": _unique_items,
    }
    return validators.extend(dialect, keywords)  # type: ignore[no-untyped-call]


def _pattern(validator: Any, pattern: str, value: Any, schema: Schema) -> _Errors:
    if isinstance(value, str) and not matcher(pattern)(value):
        yield ValidationError(f"{preview(value)} does not match {pattern}")


def _pattern_properties(validator: Any, patterns: Schema, value: Any, schema: Schema) -> _Errors:
    for pattern, subschema in patterns.items():
        for key in filter(matcher(pattern), value if isinstance(value, dict) else ()):
            yield from validator.descend(value[key], subschema, path=key)


def _additional_properties(validator: Any, allowed: Any, value: Any, schema: Schema) -> _Errors:
    named, patterns = schema.get("properties", ()), schema.get("patternProperties", ())
    for key in value if isinstance(value, dict) else ():
        if key in named or any(matcher(pattern)(key) for pattern in patterns):
            continue
        if allowed is False:
            yield ValidationError("The contract has no such field", path=[key])
        else:
            yield from validator.descend(value[key], allowed, path=key)


def _unique_items(validator: Any, wanted: bool, value: Any, schema: Schema) -> _Errors:
    """jsonschema compares every pair of objects."""
    if wanted and isinstance(value, list):
        members = json.loads(json.dumps(value), parse_int=float)  # 1 and 1.0 are equal
        if len({json.dumps(member, sort_keys=True) for member in members}) < len(value):
            yield ValidationError("The list holds a value twice")


def _notes(error: Any) -> Iterator[Note]:
    path = [str(step) for step in error.absolute_path]
    if error.validator == "required" and isinstance(error.validator_value, list):
        for name in error.validator_value:
            if name not in error.instance:
                yield _no_value([*path, name])
    elif error.validator in ("type", "enum") and error.instance is None:
        yield _no_value(path)
    else:
        message = error.message.replace(repr(error.instance), preview(error.instance), 1)[:300]
        yield Note(path=".".join(path), code=error.validator or "false", message=message + ".")


def _no_value(path: list[str]) -> Note:
    return Note(path=".".join(path), code="required", message="No value was found.")
