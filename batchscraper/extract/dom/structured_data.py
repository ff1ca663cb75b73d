"""Structured data: JSON-LD, microdata and RDFa, as dicts with schema.org's property names."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from typing import Any

from turbohtml import Document, Element

from batchscraper.contracts.paths import flat
from batchscraper.extract.dom.document import Dom
from batchscraper.extract.dom.text import squeeze, text_of

MAX_REPAIRED_CHARACTERS = 100_000  # repair is slow
_WRAPPER = re.compile(r"\A(?:\s|//|/\*|\*/|<!--|<!\[CDATA\[)++")
_VOCABULARY = re.compile(r"\A(?:https?://(?:www\.)?(?:schema|data-vocabulary)\.org/|schema:|v:)")
_LINKING_TAGS = {"a": "href", "link": "href", "area": "href", "img": "src", "source": "src"}
_VALUE_TAGS = {"time": "datetime", "data": "value", "meter": "value", "input": "value"}
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)


@dataclass(slots=True)
class Item:
    """One thing that the markup describes, at any depth."""

    syntax: str  # "json-ld", "microdata" or "rdfa"
    properties: dict[str, Any]
    path: tuple[str, ...]  # the properties that lead to it from a top-level item
    element: Element | None

    @property
    def types(self) -> list[str]:
        return types_of(self.properties)


class _Scope(dict[str, Any]):
    element: Element


def types_of(properties: dict[str, Any]) -> list[str]:
    """The schema.org types of an item, without their prefix."""
    return [re.split("[/:#]", str(name).strip("/ "))[-1] for name in flat(properties.get("@type"))]


def first_text(value: Any) -> str | None:
    """The first non-empty text of a property. An item stands for its name."""
    for member in flat(value):
        if isinstance(member, dict):
            member = next(flat(member.get("name") or member.get("@value")), None)
        is_scalar = isinstance(member, str | int | float) and not isinstance(member, bool)
        if is_scalar and (text := squeeze(unescape(str(member)))):
            return text
    return None


def load_json(text: str, *, repair: bool = False) -> Any:
    """The JSON at the start of the text, as a list if there are several values; None if none."""
    rest, values, position = _WRAPPER.sub("", text.lstrip("\ufeff")), [], 0
    try:
        while rest.startswith(("{", "["), position):
            value, position = _DECODER.raw_decode(rest, position)
            values.append(value)
            while rest[position : position + 1] in (" ", "\t", "\r", "\n", ",", ";"):
                position += 1
    except (ValueError, RecursionError):
        return _repaired(rest) if repair else None
    if repair and rest.startswith('"', position):  # a brace closed the object too early
        return _repaired(rest)
    return values[0] if len(values) == 1 else values or None


def _repaired(text: str) -> Any:
    import json_repair

    if len(text) > MAX_REPAIRED_CHARACTERS:
        return None
    # "price": 12,50 would be repaired to 12, and a number that is cut short to a smaller one.
    text = re.sub(r'(":\s*+)(\d[\d.]*+,\d[\d.,]*\d|\d++,\d)(?=\s*[,}])', r'\1"\2"', text)
    text = re.sub(r'":\s*+"?[\d.,]++\s*+\Z', '": null', text)
    try:
        return json_repair.loads(text)
    except (ValueError, RecursionError):
        return None


def read_items(dom: Dom) -> list[Item]:
    """Every item of the page, nested ones included, with references by id resolved."""
    document = dom.document
    scripts = [
        tag for tag in dom.metadata["script"] if "ld+json" in (tag.attr("type") or "").lower()
    ]
    blocks = [load_json(script.text, repair=True) for script in scripts]
    items = [
        *_walk(blocks, "json-ld"),
        *_walk(_scopes(document, "itemscope", "itemtype", "itemprop"), "microdata"),
        *_walk(_scopes(document, "typeof", "typeof", "property"), "rdfa"),
    ]
    _link(items)
    return items


def _walk(roots: list[Any], syntax: str) -> Iterator[Item]:
    stack: list[tuple[Any, tuple[str, ...]]] = [(root, ()) for root in reversed(roots)]
    while stack:
        value, path = stack.pop()
        if isinstance(value, list):
            stack.extend((member, path) for member in reversed(value))
        elif isinstance(value, dict) and len(path) < 12:
            for key in [key for key in value if ":" in key or key[:1].isupper()]:
                name = _VOCABULARY.sub("", key)
                value.setdefault(name[:1].lower() + name[1:], value.pop(key))
            yield Item(syntax, value, path, getattr(value, "element", None))
            stack.extend(
                (member, path if key == "@graph" else (*path, key))
                for key, member in reversed(value.items())
                if isinstance(member, dict | list) and key != "@context"
            )


def _link(items: list[Item]) -> None:
    """Complete each {"@id": ...} with the item of that id."""
    named = [item.properties for item in items if isinstance(item.properties.get("@id"), str)]
    described = {node["@id"]: node for node in reversed(named) if node.keys() - {"@id", "@type"}}
    for node in named:
        if node.keys() <= {"@id", "@type"} and len(target := described.get(node["@id"], {})) < 100:
            node.update(target)


def _scopes(document: Document, scope: str, kind: str, name: str) -> list[Any]:
    """Shops bend the microdata standard, with `content` on any tag, so it is read leniently."""
    scope_selector = f"[{scope}],[{kind}]"
    if not document.select_one(scope_selector):
        return []
    scopes: dict[Element, _Scope] = {}
    roots = []
    for element in document.select(f"{scope_selector},[{name}]"):
        owner = element.parent.closest(scope_selector) if element.parent else None
        names = (element.attr(name) or "").split() if owner in scopes else []
        value: Any
        if scope in element.attrs or kind in element.attrs:
            value = scopes[element] = _Scope({"@type": (element.attr(kind) or "").split()})
            value.element = element
            if not names:
                roots.append(value)
        elif names:
            value = _value(element, names)
        for key in names:
            assert owner is not None
            scopes[owner].setdefault(key, []).append(value)
    return roots


def _value(element: Element, names: list[str]) -> str:
    linking = None if "name" in names or "brand" in names else _LINKING_TAGS.get(element.tag)
    for attribute in ("content", "resource", linking or _VALUE_TAGS.get(element.tag)):
        if attribute and (value := element.attr(attribute)):
            return value.strip()
    if any(name.lower().endswith("price") for name in names):
        return text_of(element, as_price=True)
    return ("availability" in names and element.attr("href")) or squeeze(element.text)
