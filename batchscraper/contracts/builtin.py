"""The contracts that need no file: page, article and product."""

from typing import Any

from batchscraper.contracts.definition import Definition, Rule, Schema

# schema.org's ItemAvailability
CAN_BE_ORDERED = (
    "InStock",
    "LimitedAvailability",
    "OnlineOnly",
    "InStoreOnly",
    "PreOrder",
    "PreSale",
    "BackOrder",
    "MadeToOrder",
)
CANNOT_BE_ORDERED = ("OutOfStock", "SoldOut", "Discontinued", "Reserved")

TYPE_SCHEMAS: dict[str, Schema] = {
    "text": {"type": "string"},
    "number": {"type": "number"},
    "integer": {"type": "integer"},
    "price": {"type": "number"},
    "currency": {"type": "string", "pattern": "^[A-Z]{3}$"},
    "availability": {"type": "string", "enum": [*CAN_BE_ORDERED, *CANNOT_BE_ORDERED]},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "format": "date-time"},
    "url": {"type": "string", "format": "uri"},
    "boolean": {"type": "boolean"},
}

FIELD_TYPES = {
    "page": {"title": "text", "description": "text", "language": "text"},
    "article": {
        "source_url": "url",
        "canonical_url": "url",
        "title": "text",
        "author": "text",
        "date": "date",
        "language": "text",
        "observed_at": "datetime",
    },
    "product": {
        "source_url": "url",
        "canonical_url": "url",
        "title": "text",
        "price": "price",
        "currency": "currency",
        "availability": "availability",
        "observed_at": "datetime",
        "sku": "text",
        "gtin": "text",
        "brand": "text",
        "list_price": "price",
        "price_min": "price",
        "price_max": "price",
    },
}


def needs_no_price(product: dict[str, Any]) -> bool:
    return product.get("price") is None and (
        product.get("price_min") is not None or product.get("availability") in CANNOT_BE_ORDERED
    )


def nullable(schema: Schema) -> Schema:
    widened = {**schema, "type": [schema["type"], "null"]}
    return {**widened, "enum": [*schema["enum"], None]} if "enum" in schema else widened


def _define(
    name: str, never_null: tuple[str, ...], rules: dict[str, Rule], **conditions: Schema
) -> Definition:
    properties = {
        field: TYPE_SCHEMAS[kind] if field in never_null else nullable(TYPE_SCHEMAS[kind])
        for field, kind in FIELD_TYPES[name].items()
    }
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
        **conditions,
    }
    return Definition(
        name=name,
        schema_version="1",
        parser=name,
        columns=list(properties),
        required=list(never_null),
        schemas=[schema],
        rules=rules,
    )


_IDENTITY = ("source_url", "title", "observed_at")
# The schema's way to say needs_no_price.
_PRICED: dict[str, Schema] = {
    "if": {
        "properties": {
            "price": {"type": "null"},
            "price_min": {"type": "null"},
            "availability": {"not": {"enum": list(CANNOT_BE_ORDERED)}},
        }
    },
    "then": {"properties": {"price": {"type": "number"}}},
}
_PRODUCT_RULES: dict[str, Rule] = {
    "title": {"not_empty": True},
    "price": {"above": 0, "needs": ["currency"]},
    "price_min": {"above": 0, "max": "price_max", "needs": ["currency"]},
}

BUILT_IN = {
    "page": _define("page", (), {}),
    "article": _define("article", _IDENTITY, {"title": {"not_empty": True}}),
    "product": _define("product", _IDENTITY, _PRODUCT_RULES, **_PRICED),
}
BUILT_IN["product"]["required"] = ["source_url", "title", "price", "currency", "observed_at"]
