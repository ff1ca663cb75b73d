"""Adds a contract's [fields] and [sites] to its definition, with the schema of each field."""

from typing import Any, cast

from batchscraper.contracts.builtin import base_of
from batchscraper.contracts.declaration import Declaration, DeclarationError, FieldDeclaration
from batchscraper.contracts.definition import Definition, Field, Rule, Schema
from batchscraper.contracts.field_types import TYPE_SCHEMAS, nullable
from batchscraper.contracts.validation import Validator
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import parse_target


def stored_field(field: FieldDeclaration, kind: str | None, shape: Schema | None = None) -> Field:
    """The stored form of a field. `kind` is its type unless the field names one."""
    stored = field.model_dump(by_alias=True, exclude_defaults=True, exclude={"required", "fields"})
    if field.fields:
        stored["fields"] = {key: stored_field(sub, None) for key, sub in field.fields.items()}
    if not (field.type or kind) and shape is not None:
        stored["shape"] = shape
    else:
        stored["type"] = field.type or kind or "text"
    return cast(Field, stored)


def add_column(
    definition: Definition, key: str, field: FieldDeclaration, stored: Field, required: bool
) -> None:
    """Add a field to the definition's columns, required fields and schema."""
    schema = definition["schemas"][0]
    if key not in definition["columns"]:
        definition["columns"].append(key)
        schema["required"].append(key)
    others = [name for name in definition["required"] if name != key]
    definition["required"] = [*others, key] if required else others
    base = base_of(definition)
    if not required and base and base.exemption and key == base.exemption.fields[0]:
        schema.pop("then", None)  # it would still demand the field
        definition["required"] = [name for name in others if name not in base.exemption.fields]
    schema["properties"][key] = (
        _field_schema(field, stored, required, key, definition["rules"]) if "type" in stored else {}
    )
    if required and "type" not in stored:
        schema["properties"][key] = {"not": {"type": "null"}}


def _field_schema(
    field: FieldDeclaration, stored: Field, required: bool, path: str, rules: dict[str, Rule]
) -> Schema:
    """The field's schema. The rules that its type implies are added to `rules`."""
    kind = stored["type"]
    schema: Schema
    if kind == "group":
        properties = {
            key: _field_schema(
                sub, stored["fields"][key], sub.required is not False, f"{path}.{key}", rules
            )
            for key, sub in field.fields.items()
        }
        member = {"type": "object", "properties": properties, "required": list(properties)}
        schema = {"type": "array", "items": {**member, "additionalProperties": False}}
    elif kind == "list":
        schema = {"type": "array", "items": TYPE_SCHEMAS[field.of or "text"]}
    else:
        schema = TYPE_SCHEMAS[kind]
    if field.default is not None and Validator([schema]).violations(cast(Any, field.default)):
        raise DeclarationError(f"fields.{path}.default: this is not a value of the type {kind}")
    if kind == "price":
        rules.setdefault(path, {"above": 0})
    if kind == "text" and required:
        rules.setdefault(path, {"not_empty": True})
    if not required:
        return nullable(schema)
    return {**schema, "minItems": 1} if schema["type"] == "array" else schema


def site_host(site: str) -> str:
    try:
        return parse_target(site.removeprefix("*.")).host.removeprefix("www.")
    except PageError:
        raise DeclarationError(f"sites.{site}: this is not a host name") from None


def site_fields(
    declared: Declaration, definition: Definition, types: dict[str, str]
) -> dict[str, dict[str, Field]]:
    """The fields that each site overrides, by host name."""
    sites: dict[str, dict[str, Field]] = {}
    for site, overrides in declared.sites.items():
        host = site_host(site)
        for key, field in overrides.items():
            place = f"sites.{site}.{key}"
            if key not in definition["columns"]:
                raise DeclarationError(f"{place}: declare this field under [fields] first")
            general = definition["fields"].get(key) or {"type": types[key]}
            sites.setdefault(host, {})[key] = _site_field(place, field, general)
    return sites


def _site_field(place: str, field: FieldDeclaration, general: Field) -> Field:
    """A site's own selectors for a field, with the type and members of the general one."""
    if field.required is not None or field.type not in (None, general.get("type")):
        raise DeclarationError(f"{place}: set type and required under [fields]")
    own = stored_field(field, general.get("type"), general.get("shape"))
    for member, sub in field.fields.items():
        if member not in general["fields"]:
            raise DeclarationError(f"{place}.fields.{member}: the group has no such field")
        usual = general["fields"][member]
        own["fields"][member] = cast(Field, {**_kept(usual), **stored_field(sub, usual["type"])})
    if field.fields:
        own["fields"] = {**general["fields"], **own["fields"]}
    return cast(Field, {**_kept(general), **own})


def _kept(general: Field) -> dict[str, object]:
    """The keys that say what a field is, and not where it is."""
    return {key: value for key, value in general.items() if key in ("of", "fields", "description")}
