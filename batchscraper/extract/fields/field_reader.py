"""Reads one declared field: its matches, made into a value, a list or a group."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from turbohtml import Element, Node

from batchscraper.contracts.definition import SELECTORS, Field, Schema
from batchscraper.extract.dom.structured_data import first_text
from batchscraper.extract.dom.text import squeeze, text_of
from batchscraper.extract.fields.by_name import find_by_name, property_named
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.parsed import Found, Parsed
from batchscraper.extract.fields.selection import matches
from batchscraper.extract.fields.values import UnreadableError, read_value

MAX_MEMBERS = 10_000
MAX_WARNINGS = 50
REGEX_SECONDS = 1.0
_URL_ATTRIBUTES = ("href", "data-src", "src", "content")
_VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "link": "href", "img": "alt"}


def has_selector(field: Field) -> bool:
    return any(key in field for key in SELECTORS)


class FieldReader:
    """Turns the matches of a field's selectors into a value, with a warning where it cannot."""

    def __init__(self, context: PageContext, parsed: Parsed) -> None:
        self._context = context
        self._parsed = parsed
        self.price_text: str | None = None

    def read(self, path: str, name: str, field: Field, scope: Any) -> Found | None:
        """The value of the first selector that gives one."""
        problem, fallback = None, None
        for found, source in self._candidates(path, name, field, scope):
            try:
                value = self._convert(path, field, found) if found else None
            except UnreadableError as error:
                problem = problem or ("unreadable", str(error))
                continue
            if value not in (None, "", []):
                return value, source
            if value == "":
                fallback = fallback or (value, source)
        if problem:
            self._warn(path, *problem)
        if "default" in field:
            return field["default"], "default"
        if not (problem or fallback) and path == name and has_selector(field):
            keys: Mapping[str, Any] = field
            tried = ", ".join(f"{key} {text}" for key in SELECTORS for text in keys.get(key, ()))
            self._warn(path, "no_match", f"Nothing was found by {tried[:200]}.")
        return fallback

    def _candidates(self, path: str, name: str, field: Field, scope: Any) -> Any:
        if has_selector(field):
            return matches(field, scope, self._context)
        if path == name:
            if "regex" in field:
                return [([self._context.page.markdown], f"regex {field['regex']}")]
            return find_by_name(name, self._context)
        if isinstance(scope, dict):
            return [(property_named(name, scope), name)]
        # A member's field without a selector reads the member itself, if it says how.
        if not isinstance(scope, Element) or "regex" in field:
            return [([scope], name)]
        return [([scope.attr(field["attr"])], name)] if field.get("attr") in scope.attrs else []

    def _convert(self, path: str, field: Field, found: list[Any]) -> Any:
        if "shape" in field:
            return self._shaped(path, field, field["shape"], found)
        kind = field["type"]
        if kind == "group":
            return [
                {
                    key: (self.read(f"{path}.{index}.{key}", key, sub, member) or [None])[0]
                    for key, sub in field["fields"].items()
                }
                for index, member in enumerate(self._members(path, found))
            ]
        if kind == "list":
            return self._list(path, field, {"type": field.get("of", "text")}, found)
        return self._first(field, kind, found)

    def _shaped(self, path: str, field: Field, shape: Schema, found: list[Any]) -> Any:
        if shape["type"] == "array":
            return self._list(path, field, shape["items"], found)
        if shape["type"] == "any" and not isinstance(found[0], Node):
            return _without_cycles(found[0])
        if shape["type"] != "object":
            return self._first(field, "text" if shape["type"] == "any" else shape["type"], found)
        record = found[0] if isinstance(found[0], dict) else {"name": found[0]}
        values = {}
        for key, sub in shape["properties"].items():
            value = self.read(f"{path}.{key}", key, {"shape": sub}, record)
            if value or sub["nullable"]:
                values[key] = value[0] if value else None
        return values

    def _list(self, path: str, field: Field, shape: Schema, found: list[Any]) -> list[Any]:
        values: list[Any] = []
        for member in self._members(path, found):
            try:
                values.append(self._shaped(f"{path}.{len(values)}", field, shape, [member]))
            except UnreadableError as error:
                self._warn(path, "unreadable", f"{error} It is left out.")
        return [value for value in values if value not in (None, "")]

    def _members(self, path: str, found: list[Any]) -> list[Any]:
        if len(found) > MAX_MEMBERS:
            raise ValueError(f"{path} has {len(found)} members, and the limit is {MAX_MEMBERS}")
        return found

    def _first(self, field: Field, kind: str, found: list[Any]) -> Any:
        """The first match that has text. A later one may be another thing's, so it is not tried."""
        is_empty = False
        for match in found[:MAX_MEMBERS]:
            raw = _raw(match, kind)
            if "regex" in field:
                raw = _search(field["regex"], str(raw))
            if raw is None or raw == "":
                is_empty = is_empty or raw == ""
                continue
            if kind == "boolean" and "regex" in field:
                return True
            if kind == "price":
                self.price_text = str(raw)
            return read_value(raw, kind, field, self._context)
        if kind == "boolean" and "regex" in field:
            return False
        return "" if is_empty and kind == "text" else None

    def _warn(self, path: str, code: str, message: str) -> None:
        if len(self._parsed.warnings) < MAX_WARNINGS:
            self._parsed.warn(path, code, message)


def _raw(match: Any, kind: str) -> Any:
    if isinstance(match, dict):
        keys = (
            ("url", "contentUrl", "@id") if kind == "url" else ("name", "@value", "value", "text")
        )
        return next(filter(None, (first_text(match.get(key)) for key in keys)), match)
    if isinstance(match, Element):
        names = _URL_ATTRIBUTES if kind == "url" else [_VALUE_ATTRIBUTES.get(match.tag, "")]
        if kind in ("date", "datetime"):
            names = [*names, "datetime"]
        if value := next(filter(None, map(match.attr, filter(None, names))), None):
            return squeeze(value)
    if isinstance(match, Node):
        return text_of(match, as_price=kind == "price")
    return match.strip() if isinstance(match, str) else match


def _search(pattern: str, text: str) -> str | None:
    """The first group that took part, else the whole match."""
    found = _compiled(pattern).search(text, timeout=REGEX_SECONDS)
    if not found:
        return None
    return str(next((group for group in found.groups() if group is not None), found[0])).strip()


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    import regex  # unlike re, it can be given a time limit

    return regex.compile(pattern)


def _without_cycles(value: Any, depth: int = 0) -> Any:
    """Items may refer to each other by id, so the deeper ones stay references."""
    if isinstance(value, list):
        return [_without_cycles(member, depth) for member in value]
    if not isinstance(value, dict):
        return value
    if depth >= 2 and "@id" in value:
        return {"@id": value["@id"]}
    return {key: _without_cycles(member, depth + 1) for key, member in value.items()}
