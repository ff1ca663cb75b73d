"""/docs: the OpenAPI document as one page, which has no script and loads nothing."""

import json
from collections.abc import Iterator
from html import escape
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

Node = dict[str, Any]

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>batchscraper API</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<style>
:root { color-scheme: light dark; }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; }
h3 { margin: 2.2rem 0 .4rem; font: 600 1rem ui-monospace, monospace; }
p { margin: .4rem 0; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: .3rem .6rem .3rem 0; border-top: 1px solid #8884; vertical-align: top; }
th { width: 24%; font: 13px/1.7 ui-monospace, monospace; text-align: left; }
td:last-child { width: 46%; }
</style>
<h1>batchscraper API</h1>
<p>Send the key as the header <code>Authorization: Bearer KEY</code>. Bodies are JSON. A field
marked * is required. Programs can read all of this from <a href="openapi.json">openapi.json</a>.
"""
_LIMITS = {
    "default": "Default",
    "minimum": "Least",
    "maximum": "Most",
    "maxLength": "Most characters",
    "maxItems": "Most items",
}

router = APIRouter(include_in_schema=False)


@router.get("/docs")
async def reference(request: Request) -> HTMLResponse:
    page = "\n".join(_page(request.app.openapi()))
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})


def _page(document: Node) -> Iterator[str]:
    routes = {
        f"{method.upper()} {path}": operation
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    }
    yield _HEAD + "<h2>Routes</h2><ul>"
    yield from (f"<li>{_link(route)}" for route in routes)
    yield "</ul>"
    for route, operation in routes.items():
        yield _heading(route, operation)
        yield from _route(operation)
    yield "<h2>Objects</h2>"
    for name, schema in document["components"]["schemas"].items():
        yield _heading(name, schema) + "<table>"
        for key, field in schema.get("properties", {}).items():
            yield _field(key, field, key in schema.get("required", ()))
        yield "</table>"


def _route(operation: Node) -> Iterator[str]:
    yield "<table>"
    for each in operation.get("parameters", ()):
        yield _field(f"{each['name']} ({each['in']})", each["schema"], each["required"])
    parts = {"body": operation.get("requestBody", {})}
    parts |= {f"response {status}": part for status, part in operation["responses"].items()}
    for name, part in parts.items():
        for content in part.get("content", {}).values():
            yield _field(name, content["schema"], part.get("required", False))
    yield "</table>"


def _field(name: str, schema: Node, is_required: bool) -> str:
    notes = [schema.get("description", "")]
    for part in (schema, *schema.get("anyOf", ())):
        notes += [f"{word}: {_value(part[key])}." for key, word in _LIMITS.items() if key in part]
    mark = " *" if is_required else ""
    return f"<tr><th>{escape(name)}{mark}<td>{_type(schema)}<td>{escape(' '.join(notes))}"


def _type(schema: Node) -> str:
    if "$ref" in schema:
        return _link(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return " or ".join(_type(each) for each in schema["anyOf"] if each != {"type": "null"})
    if values := [schema["const"]] if "const" in schema else schema.get("enum"):
        return escape(", ".join(map(_value, values)))
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    return escape(schema.get("type", "any"))


def _value(value: Any) -> str:
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


def _heading(name: str, node: Node) -> str:
    return f'<h3 id="{_anchor(name)}">{escape(name)}</h3><p>{escape(node.get("description", ""))}'


def _link(name: str) -> str:
    return f'<a href="#{_anchor(name)}">{escape(name)}</a>'


def _anchor(name: str) -> str:
    return escape(name.replace(" ", "-"))
