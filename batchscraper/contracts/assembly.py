"""Builds a contract's stored definition from what the user declared."""

from batchscraper.contracts.builtin import BUILT_IN, base_of
from batchscraper.contracts.declaration import Declaration, DeclarationError, FieldDeclaration
from batchscraper.contracts.declared_actions import fills
from batchscraper.contracts.declared_fields import add_column, site_fields, site_host, stored_field
from batchscraper.contracts.declared_rules import add_rules
from batchscraper.contracts.definition import Definition, Field, Function, Schema
from batchscraper.contracts.groups import added_fields, without_fields
from batchscraper.contracts.shapes import properties_of, shape_of
from batchscraper.contracts.validation import check_schema

# Any contract may ask for these by name alone.
_CAPTURE_TYPES = {"source_url": "url", "observed_at": "datetime"}


def build_definition(
    declared: Declaration, name: str, function: Function | None = None
) -> Definition:
    """The definition of a declared contract. Raises DeclarationError if its parts conflict."""
    definition = _base_definition(declared)
    definition["name"] = declared.name or name
    definition["schema_version"] = declared.schema_version
    if function:
        definition["function"] = function
    own = _own_schema(declared)
    shapes = {key: shape_of(part, own) for key, part in properties_of(own)[0].items()}
    base = base_of(definition)
    inherited = {key: base.fields[key] for key in definition["columns"] if base}
    types = {**_CAPTURE_TYPES, **inherited}
    groups = {key: base.group_field(key) for key in inherited if base and key in base.groups}
    definition["fields"] = groups | _add_fields(declared, definition, types, shapes)
    definition["sites"] = site_fields(declared, definition, types)
    if fills(declared.actions.get("", [])):
        raise DeclarationError("actions: put fill_input under its site, or every site would get it")
    if actions := declared.actions.items():
        definition["actions"] = {site and site_host(site): steps for site, steps in actions}
    if own:
        _apply_schema(definition, own, shapes)
    if declared.max_age:
        definition["max_age"] = declared.max_age
    if declared.ask_model:
        definition["ask_model"] = _model_fields(declared.ask_model, definition)
    add_rules(declared, definition)
    return definition


def _add_fields(
    declared: Declaration, definition: Definition, types: dict[str, str], shapes: dict[str, Schema]
) -> dict[str, Field]:
    """Add a column for each declared field and each property of the user's schema."""
    fields: dict[str, Field] = {}
    inherited = set(definition["columns"])
    schema_requires = properties_of(declared.json_schema or {})[1]
    for key, field in _with_implied_fields(declared, inherited).items():
        fields[key] = stored_field(field, types.get(key), shapes.get(key))
        if key in inherited and fields[key]["type"] != types[key]:
            raise DeclarationError(f"fields.{key}.type: {declared.extends} makes it {types[key]}")
        if key not in inherited or field.required is not None:
            by_default = key in schema_requires if declared.json_schema else True
            required = by_default if field.required is None else field.required
            add_column(definition, key, field, fields[key], required)
    for key, shape in shapes.items():
        if key not in definition["columns"]:
            definition["columns"].append(key)
            fields[key] = {"shape": shape}
    if not definition["columns"]:
        raise DeclarationError("fields: name at least one field, a schema, or what it extends")
    return fields


def _model_fields(named: bool | list[str], definition: Definition) -> list[str]:
    """The fields that a model may fill: by default, the declared and the required ones."""
    if not isinstance(named, list):
        own = set(definition["fields"]).difference(added_fields(definition))
        wanted = {*own, *definition["required"]} - set(_CAPTURE_TYPES)
        return [key for key in definition["columns"] if key in wanted]
    if unknown := [key for key in named if key not in definition["columns"]]:
        raise DeclarationError(f"ask_model: the contract has no field {unknown[0]}")
    return named


def _base_definition(declared: Declaration) -> Definition:
    if declared.extends:
        base = BUILT_IN[declared.extends]
        # A group that the user declares replaces the built-in one, and so does a field that 0.1.0
        # left to users. A schema of the user's that forbids other keys may be older than a field.
        replaced = [key for key in (*base.groups, *base.added) if key in declared.fields]
        unknown = base.added if declared.json_schema else ()
        return without_fields(base.definition(), [*replaced, *unknown])
    schema = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    return Definition(
        name="", schema_version="", parser=None, columns=[], required=[], schemas=[schema], rules={}
    )


def _own_schema(declared: Declaration) -> Schema:
    if not declared.json_schema:
        return {}
    try:
        check_schema(declared.json_schema)
    except ValueError as error:
        raise DeclarationError(f"schema: {error}") from None
    if declared.json_schema.get("type", "object") != "object":
        raise DeclarationError('schema: type: a page gives one row, so this must be "object"')
    return declared.json_schema


def _with_implied_fields(declared: Declaration, inherited: set[str]) -> dict[str, FieldDeclaration]:
    if declared.max_age and "observed_at" not in {*declared.fields, *inherited}:
        return {**declared.fields, "observed_at": FieldDeclaration.model_validate({})}
    return declared.fields


def _apply_schema(definition: Definition, own: Schema, shapes: dict[str, Schema]) -> None:
    """Add the user's own schema, which then decides which keys a row has."""
    generated = definition["schemas"][0]
    del generated["additionalProperties"]
    omitted = [key for key, shape in shapes.items() if not shape.get("nullable")]
    definition["omit_if_null"] = omitted
    needed = definition["required"] + [
        key for key in properties_of(own)[1] if not shapes.get(key, {}).get("nullable")
    ]
    generated["required"] = [
        key for key in generated["required"] if key not in omitted or key in needed
    ]
    definition["required"] = list(dict.fromkeys(needed))
    definition["schemas"] = [generated, own] if generated["properties"] else [own]
