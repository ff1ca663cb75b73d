"""Business rules: values of the right type that are still not fit for use."""

import json
import operator
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from batchscraper.contracts.definition import Rule
from batchscraper.contracts.inputs import PREFIX, CellError, cell_in, read_date, read_number
from batchscraper.contracts.patterns import matcher
from batchscraper.model.reading import Note

BOUNDS = {
    "min": (operator.ge, "at least"),
    "max": (operator.le, "at most"),
    "above": (operator.gt, "above"),
    "below": (operator.lt, "below"),
}


def broken_rules(
    rules: dict[str, Rule], data: dict[str, Any], entry: Mapping[str, str]
) -> list[Note]:
    """A note for each rule that the data breaks. `entry` has the list's own columns."""
    return [
        Note(path=path, code=code, message=message)
        for name, rule in rules.items()
        for path, value, siblings in _values(data, name)
        for code, message in _check(rule, value, siblings, entry)
    ]


def input_columns(rules: dict[str, Rule]) -> list[str]:
    """The list's columns that the rules compare with."""
    limits = (str(rule.get(bound)) for rule in rules.values() for bound in BOUNDS)
    return list(dict.fromkeys(each.removeprefix(PREFIX) for each in limits if is_input(each)))


def is_input(limit: object) -> bool:
    return isinstance(limit, str) and limit.startswith(PREFIX)


def staleness(observed_at: object, max_age: float, now: float) -> list[Note]:
    """A note if the page was fetched more than `max_age` seconds ago."""
    observed = _comparable(observed_at)
    if not isinstance(observed, datetime) or (age := now - observed.timestamp()) <= max_age:
        return []
    message = f"The page was observed {age:.0f} s ago, and the contract allows {max_age:.0f} s."
    return [Note(path="observed_at", code="stale", message=message)]


def preview(value: object) -> str:
    """The value as JSON, shortened for a message."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else text[:79] + "…"


def _values(record: Any, name: str, at: str = "") -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """Each value that a dotted name stands for, with its path and the record that holds it."""
    if isinstance(record, list):
        for index, member in enumerate(record):
            yield from _values(member, name, f"{at}{index}.")
    elif isinstance(record, dict):
        if name in record:
            # Whether a value may be missing is for the schema to say.
            if record[name] is not None:
                yield at + name, record[name], record
        elif "." in name:
            group, rest = name.split(".", 1)
            yield from _values(record.get(group), rest, f"{at}{group}.")


def _check(
    rule: Rule, value: Any, siblings: dict[str, Any], entry: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    if rule.get("not_empty") and (value == [] or (isinstance(value, str) and not value.strip())):
        yield "not_empty", "The value is empty."
    for other in rule.get("needs", ()):
        if siblings.get(other) in (None, "", []):
            yield "needs", f"{preview(value)} comes without {other}."
    if isinstance(value, str | list):
        if len(value) < rule.get("min_length", 0):
            yield "min_length", f"The length is {len(value)}, under {rule['min_length']}."
        if len(value) > rule.get("max_length", len(value)):
            yield "max_length", f"The length is {len(value)}, over {rule['max_length']}."
    for member in value if isinstance(value, list) else [value]:
        if "one_of" in rule and member not in rule["one_of"]:
            yield "one_of", f"{preview(member)} is not one of {preview(rule['one_of'])}."
        if "pattern" in rule and not matcher(rule["pattern"])(str(member)):
            yield "pattern", f"{preview(member)} does not match {rule['pattern']}."
        yield from _check_bounds(rule, member, siblings, entry)


def _check_bounds(
    rule: Rule, value: Any, siblings: dict[str, Any], entry: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    for code, (holds, words) in BOUNDS.items():
        if code not in rule:
            continue
        limit = rule[code]
        label = str(limit)
        if limit in siblings:
            limit = siblings[limit]
            label += f" ({preview(limit)})"
        elif is_input(limit):
            if not (cell := cell_in(entry, limit.removeprefix(PREFIX))):
                continue
            try:
                is_date = isinstance(_comparable(value), datetime)
                limit = read_date(cell) if is_date else read_number(cell, siblings.get("currency"))
            except CellError as error:
                yield "input_unreadable", f"{label} is {preview(cell)}, which {error}."
                continue
            label += f" ({cell})"
        ours, theirs = _comparable(value), _comparable(limit)
        if ours is not None and type(ours) is type(theirs) and not holds(ours, theirs):
            yield code, f"{preview(value)} is not {words} {label}."


def _comparable(value: object) -> Any:
    """A float, a moment, or None for what has no order."""
    if isinstance(value, int | float):
        return float(max(-1e308, min(value, 1e308)))
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
