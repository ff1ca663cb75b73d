"""Checks a contract's [rules] against its fields, and adds them to the definition."""

from datetime import datetime
from typing import Any

from batchscraper.contracts.builtin import base_of
from batchscraper.contracts.declaration import Declaration, DeclarationError
from batchscraper.contracts.definition import Definition, Rule
from batchscraper.contracts.max_change import IDENTITIES
from batchscraper.contracts.rules import BOUNDS, is_input

_NUMBERS = ("number", "integer", "price")


def add_rules(declared: Declaration, definition: Definition) -> None:
    """Merge the declared rules over those that the fields' types imply."""
    rules, fields = definition["rules"], definition["fields"]
    if "currency" in definition["columns"]:
        for key, field in fields.items():
            if field.get("type") == "price" and key in rules:
                rules[key]["needs"] = ["currency"]
    for path, declaration in declared.rules.items():
        siblings = _siblings(path, definition)
        rule = declaration.model_dump(exclude_none=True)
        others = [rule[b] for b in BOUNDS if isinstance(rule.get(b), str) and not _is_date(rule[b])]
        others = [other for other in others if not is_input(other)]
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
    base = base_of(definition)
    kind = field.get("type") or (base.fields.get(path) if base else None)
    if "max_change" in rule and kind not in (None, *_NUMBERS):
        raise DeclarationError(
            f"rules.{path}.max_change: a value of the type {kind} is not a number"
        )
    if "max_change" in rule and path not in definition["columns"]:
        _check_has_identity(path, definition)
    kind = field.get("of", "text") if kind == "list" else kind
    for bound in BOUNDS:
        limit = rule.get(bound)
        is_number = is_input(limit) and kind not in ("date", "datetime")
        if (is_number or isinstance(limit, int | float)) and kind not in (None, *_NUMBERS):
            raise DeclarationError(
                f"rules.{path}.{bound}: a value of the type {kind} is not a number; "
                "give the field a type such as price, or use min_length or max_length"
            )
        if isinstance(limit, str) and _is_date(limit) and kind in _NUMBERS:
            raise DeclarationError(f"rules.{path}.{bound}: write a number without quotes")


def _check_has_identity(path: str, definition: Definition) -> None:
    """Without one, no member could be found in an earlier batch, and every row would pass."""
    if path.count(".") > 1 or {*IDENTITIES}.isdisjoint(_siblings(path, definition) or IDENTITIES):
        raise DeclarationError(
            f"rules.{path}.max_change: this needs a group that is in no other, "
            f"with one of the fields {', '.join(IDENTITIES)}"
        )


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
