"""The types that a field can have, each with its JSON Schema."""

from batchscraper.contracts.definition import Schema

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


def nullable(schema: Schema) -> Schema:
    """The schema, widened to allow null."""
    widened = {**schema, "type": [schema["type"], "null"]}
    return {**widened, "enum": [*schema["enum"], None]} if "enum" in schema else widened
