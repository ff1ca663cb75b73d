"""Runs a field's selectors: CSS, XPath, structured-data paths and JSON paths."""

from collections.abc import Iterator
from html import unescape
from typing import Any

from turbohtml import Element, Node

from batchscraper.contracts.definition import Field
from batchscraper.contracts.paths import follow, steps_of
from batchscraper.contracts.selectors import split_css
from batchscraper.extract.dom.structured_data import load_json
from batchscraper.extract.fields.context import PageContext

# The matches of one selector (elements, text or JSON values), and the selector as a source.
Matches = tuple[list[Any], str]


def matches(field: Field, scope: Any, context: PageContext) -> Iterator[Matches]:
    """The matches of each selector in turn. `scope` is the page, or one member of a group."""
    in_tree = _in_tree(field, scope) if isinstance(scope, Node) else ()
    is_member = isinstance(scope, Element) or not isinstance(scope, Node | None)
    if "json" in field and ("css" in field or "xpath" in field):
        for found, source in in_tree:
            roots = [_embedded_json(match) for match in found]
            for path in field["json"]:
                yield follow(roots, steps_of(path)), f"{source}, json {path}"
    else:
        yield from in_tree
        for path in field.get("json", ()):
            roots = [scope] if is_member else context.json_roots
            start = roots[0] if len(roots) == 1 else roots
            yield follow(start, steps_of(path)), f"json {path}"
    for path in field.get("structured", ()):
        if is_member:
            yield follow(scope, steps_of(path)), f"structured {path}"
        else:
            yield from _structured(path, context)


def _in_tree(field: Field, scope: Node) -> Iterator[Matches]:
    for selector in field.get("css", ()):
        standard, attribute = split_css(selector)
        elements = scope.select(standard) if standard else [scope]
        yield _attributes(elements, attribute or field.get("attr")), f"css {selector}"
    for expression in field.get("xpath", ()):
        # Within a group, //x is meant to stay inside the member.
        relative = isinstance(scope, Element) and expression.startswith("//")
        result = scope.xpath(f".{expression}" if relative else expression)
        if isinstance(result, float) and result.is_integer():
            result = int(result)
        found = result if isinstance(result, list) else [result] if result != "" else []
        yield _attributes(found, field.get("attr")), f"xpath {expression}"


def _attributes(found: list[Any], name: str | None) -> list[Any]:
    if not name:
        return found
    values = (match.attr(name) if isinstance(match, Element) else match for match in found)
    return [value for value in values if value is not None]


def _embedded_json(match: Any) -> Any:
    """Also what a script assigns: `window.state = {...};`."""
    text = match.text if isinstance(match, Node) else str(match)
    starts = [position for position in (text.find("{"), text.find("[")) if position >= 0]
    return load_json(text[min(starts) :], repair=True) if starts else None


def _structured(path: str, context: PageContext) -> Iterator[Matches]:
    """`Product.offers.price` starts at the items of a type, `offers.price` at any item."""
    if path.lower() in context.meta and ":" in path:
        yield list(context.meta[path.lower()]), f"meta {path}"
    first, *rest = steps_of(path) or ("",)
    typed = [item for item in context.items if first in item.types]
    items = typed or [item for item in context.items if not item.path]
    for syntax in dict.fromkeys(item.syntax for item in items):
        ours = [item for item in items if item.syntax == syntax]
        nearest = [item.properties for item in sorted(ours, key=lambda item: len(item.path))]
        values = follow(nearest, rest if typed else [first, *rest])
        yield [unescape(v) if isinstance(v, str) else v for v in values], f"{syntax} {path}"
    if path.lower() in context.meta and ":" not in path:
        yield list(context.meta[path.lower()]), f"meta {path}"
