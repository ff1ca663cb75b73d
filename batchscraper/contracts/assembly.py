"""From what a user declared to the stored definition: fields, schema and rules."""

from copy import deepcopy
from datetime import datetime
from typing import Any, cast

from batchscraper.contracts.builtin import BUILT_IN, FIELD_TYPES, TYPE_SCHEMAS, nullable
from batchscraper.contracts.declaration import Declaration, DeclarationError, FieldDeclaration
from batchscraper.contracts.definition import Definition, Field, Function, Rule, Schema
from batchscraper.contracts.rules import BOUNDS
from batchscraper.contracts.shapes import properties_of, shape_of
from batchscraper.contracts.validation import Validator, check_schema
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import parse_target

# Any contract may ask for these by name alone.
_CAPTURE_TYPES = {"source_url": "url", "observed_at": "datetime"}


def define(declared: Declaration, name: str, function: Function | None = None) -> Definition:
    """Raises DeclarationError where the parts do not fit together."""
    definition = _starting_point(declared)
    definition["name"] = declared.name or name
    definition["schema_version"] = declared.schema_version
    if function:
        definition["function"] = function
    own = _own_schema(declared)
    shapes = {key: shape_of(part, own) for key, part in properties_of(own)[0].items()}
    demanded = properties_of(own)[1]
    types = {**_CAPTURE_TYPES, **FIELD_TYPES.get(declared.extends or "", {})}

    fields: dict[str, Field] = {}
    inherited = set(definition["columns"])
    for key, field in _with_implied_fields(declared, inherited).items():
        fields[key] = _stored(field, types.get(key), shapes.get(key))
        if key in inherited and fields[key]["type"] != types[key]:
            raise DeclarationError(f"fields.{key}.type: {declared.extends} makes it {types[key]}")
        if key not in inherited or field.required is not None:
            by_default = key in demanded if own else True
            required = by_default if field.required is None else field.required
            _add(definition, key, field, fields[key], required)
    for key, shape in shapes.items():
        if key not in definition["columns"]:
            definition["columns"].append(key)
            fields[key] = {"shape": shape}
    if not definition["columns"]:
        raise DeclarationError("fields: name at least one field, a schema, or what it extends")

    definition["fields"] = fields
    definition["sites"] = _sites(declared, definition, types)
    if own:
        _adopt_schema(definition, own, shapes)
    if declared.max_age:
        definition["max_age"] = declared.max_age
    if declared.ask_model:
        definition["ask_model"] = _askable(declared.ask_model, definition)
    _add_rules(declared, definition)
    return definition


def _askable(named: bool | list[str], definition: Definition) -> list[str]:
    """Unless named: the user's own fields, and the required ones of a built-in contract."""
    if not isinstance(named, list):
        wanted = {*definition["fields"], *definition["required"]} - set(_CAPTURE_TYPES)
        return [key for key in definition["columns"] if key in wanted]
    if unknown := [key for key in named if key not in definition["columns"]]:
        raise DeclarationError(f"ask_model: the contract has no field {unknown[0]}")
    return named


def _starting_point(declared: Declaration) -> Definition:
    if declared.extends:
        return deepcopy(BUILT_IN[declared.extends])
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


def _stored(field: FieldDeclaration, kind: str | None, shape: Schema | None = None) -> Field:
    stored = field.model_dump(by_alias=True, exclude_defaults=True, exclude={"required", "fields"})
    if field.fields:
        stored["fields"] = {key: _stored(sub, None) for key, sub in field.fields.items()}
    if not (field.type or kind) and shape is not None:
        stored["shape"] = shape
    else:
        stored["type"] = field.type or kind or "text"
    return cast(Field, stored)


def _add(
    definition: Definition, key: str, field: FieldDeclaration, stored: Field, required: bool
) -> None:
    schema = definition["schemas"][0]
    if key not in definition["columns"]:
        definition["columns"].append(key)
        schema["required"].append(key)
    others = [name for name in definition["required"] if name != key]
    definition["required"] = [*others, key] if required else others
    if key == "price" and not required:  # the product's own condition would still demand it
        schema.pop("then", None)
        if definition["parser"] == "product" and "currency" in definition["required"]:
            definition["required"].remove("currency")
    schema["properties"][key] = (
        _schema(field, stored, required, key, definition["rules"]) if "type" in stored else {}
    )
    if required and "type" not in stored:
        schema["properties"][key] = {"not": {"type": "null"}}


def _schema(
    field: FieldDeclaration, stored: Field, required: bool, path: str, rules: dict[str, Rule]
) -> Schema:
    """The field's schema. The rules that its type implies are added to `rules`."""
    kind = stored["type"]
    schema: Schema
    if kind == "group":
        properties = {
            key: _schema(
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
        raise DeclarationError(f"fields.{path}.default: this is no value of the type {kind}")
    if kind == "price":
        rules.setdefault(path, {"above": 0})
    if kind == "text" and required:
        rules.setdefault(path, {"not_empty": True})
    if not required:
        return nullable(schema)
    return {**schema, "minItems": 1} if schema["type"] == "array" else schema


def _sites(
    declared: Declaration, definition: Definition, types: dict[str, str]
) -> dict[str, dict[str, Field]]:
    sites: dict[str, dict[str, Field]] = {}
    for site, overrides in declared.sites.items():
        try:
            host = parse_target(site.removeprefix("*.")).host.removeprefix("www.")
        except PageError:
            raise DeclarationError(f"sites.{site}: this is no host name") from None
        for key, field in overrides.items():
            place = f"sites.{site}.{key}"
            if key not in definition["columns"]:
                raise DeclarationError(f"{place}: declare this field under [fields] first")
            general = definition["fields"].get(key) or {"type": types[key]}
            if field.required is not None or field.type not in (None, general.get("type")):
                raise DeclarationError(f"{place}: set type and required under [fields]")
            kept = {k: v for k, v in general.items() if k in ("of", "fields", "description")}
            own = _stored(field, general.get("type"), general.get("shape"))
            for member, sub in field.fields.items():
                if member not in general["fields"]:
                    raise DeclarationError(f"{place}.fields.{member}: the group has no such field")
                own["fields"][member] = _stored(sub, general["fields"][member]["type"])
            if field.fields:
                own["fields"] = {**general["fields"], **own["fields"]}
            sites.setdefault(host, {})[key] = cast(Field, {**kept, **own})
    return sites


def _adopt_schema(definition: Definition, own: Schema, shapes: dict[str, Schema]) -> None:
    """The user's schema decides which keys a row has."""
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


def _add_rules(declared: Declaration, definition: Definition) -> None:
    rules, fields = definition["rules"], definition["fields"]
    if "currency" in definition["columns"]:
        for key, field in fields.items():
            if field.get("type") == "price" and key in rules:
                rules[key]["needs"] = ["currency"]
    for path, declaration in declared.rules.items():
        siblings = _siblings(path, definition)
        rule = declaration.model_dump(exclude_none=True)
        others = [rule[b] for b in BOUNDS if isinstance(rule.get(b), str) and not _is_date(rule[b])]
        for other in [*others, *rule.get("needs", ())]:
            if siblings is not None and other not in siblings:
                raise DeclarationError(f"rules.{path}: the contract has no field {other}")
        _check_fits_type(rule, path, definition)
        implied = rules.get(path, {})
        if not isinstance(rule.get("min", ""), str):  # min = 0 lets a thing be free
            implied.pop("above", None)
        rules[path] = {**implied, **rule}


def _check_fits_type(rule: Rule, path: str, definition: Definition) -> None:
    """A bound that cannot be compared with the field's values would pass every row."""
    field: Any = {"fields": definition["fields"]}
    for step in [path] if path in definition["columns"] else path.split("."):
        field = field.get("fields", {}).get(step, {})
    kind = field.get("type") or FIELD_TYPES.get(definition["parser"] or "", {}).get(path)
    kind = field.get("of", "text") if kind == "list" else kind
    for bound in BOUNDS:
        limit = rule.get(bound)
        if isinstance(limit, int | float) and kind not in (None, "number", "integer", "price"):
            raise DeclarationError(
                f"rules.{path}.{bound}: a value of the type {kind} is no number; "
                "give the field a type such as price, or use min_length or max_length"
            )
        if isinstance(limit, str) and _is_date(limit) and kind in ("number", "integer", "price"):
            raise DeclarationError(f"rules.{path}.{bound}: write a number without quotes")


def _siblings(path: str, definition: Definition) -> list[str] | None:
    """The fields beside this one; None inside a value that only a schema describes."""
    names, fields = definition["columns"], definition["fields"]
    rest = path
    while rest not in names:
        group, _, rest = rest.partition(".")
        if "shape" in fields.get(group, {}):
            return None
        if "fields" not in fields.get(group, {}):
            raise DeclarationError(f"rules.{path}: the contract has no such field")
        fields = fields[group]["fields"]
        names = list(fields)
    return names


def _is_date(text: str) -> bool:
    try:
        return bool(datetime.fromisoformat(text))
    except ValueError:
        return False
