"""/docs: the OpenAPI document as one page, which has no script and loads nothing."""

import json
from typing import Any, NamedTuple

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from batchscraper.export.html.templating import asset, environment

Node = dict[str, Any]

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
_LIMITS = {
    "default": "Default",
    "minimum": "Least",
    "maximum": "Most",
    "maxLength": "Most characters",
    "maxItems": "Most items",
}

router = APIRouter(include_in_schema=False)


class _Field(NamedTuple):
    name: str
    schema: Node
    is_required: bool

    @property
    def notes(self) -> str:
        """Its description, default and limits."""
        limits = (
            f"{word}: {_literal(part[key])}."
            for part in (self.schema, *self.schema.get("anyOf", ()))
            for key, word in _LIMITS.items()
            if key in part
        )
        return " ".join([self.schema.get("description", ""), *limits])


class _Section(NamedTuple):
    name: str
    description: str
    fields: list[_Field]


@router.get("/docs")
async def reference(request: Request) -> HTMLResponse:
    document = request.app.openapi()
    template = environment(__package__).get_template("reference.html")
    page = template.render(
        routes=[
            _route(f"{method.upper()} {path}", operation)
            for path, operations in document["paths"].items()
            for method, operation in operations.items()
        ],
        objects=[_object(*each) for each in document["components"]["schemas"].items()],
        style=asset("base.css"),
        allowed_values=_allowed_values,
    )
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})


def _route(name: str, operation: Node) -> _Section:
    fields = [
        _Field(f"{each['name']} ({each['in']})", each["schema"], each["required"])
        for each in operation.get("parameters", ())
    ]
    parts = {"body": operation.get("requestBody", {})}
    parts |= {f"response {status}": part for status, part in operation["responses"].items()}
    fields += [
        _Field(label, content["schema"], part.get("required", False))
        for label, part in parts.items()
        for content in part.get("content", {}).values()
    ]
    return _Section(name, operation.get("description", ""), fields)


def _object(name: str, schema: Node) -> _Section:
    fields = [
        _Field(key, field, key in schema.get("required", ()))
        for key, field in schema.get("properties", {}).items()
    ]
    return _Section(name, schema.get("description", ""), fields)


def _allowed_values(schema: Node) -> str:
    values = [schema["const"]] if "const" in schema else schema.get("enum", [])
    return ", ".join(map(_literal, values))


def _literal(value: Any) -> str:
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)
