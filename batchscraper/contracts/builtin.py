"""The built-in contracts, each declared once.

To add one, write its parser under extract/ and add a `BuiltIn` here. Loading, `extends`, the
command line, the API and MCP all take the list from `BUILT_IN`.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Literal

from batchscraper.contracts.definition import Definition, Field, Rule, Schema
from batchscraper.contracts.field_types import CANNOT_BE_ORDERED, TYPE_SCHEMAS, nullable


@dataclass(frozen=True)
class Exemption:
    """Required fields that some rows may go without."""

    fields: tuple[str, ...]  # a contract that makes the first optional makes them all optional
    applies: Callable[[dict[str, Any]], bool]
    schema: Schema  # the same condition as JSON Schema's `if` and `then`


@dataclass(frozen=True)
class BuiltIn:
    """A contract that needs no file: its parser, its fields and what it demands of them."""

    name: str
    # "module:function", imported on first use. The function takes a PageContext and a Parsed.
    parser: str
    fields: dict[str, str]  # the type of each, in the order of the columns
    groups: dict[str, dict[str, str]] = field(default_factory=dict)  # the types of a group's fields
    # Fields that 0.1.0 lacked. They go last in results.csv, and a contract that it stored still
    # counts as the same contract.
    added: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    rules: dict[str, Rule] = field(default_factory=dict)
    exemption: Exemption | None = None
    # For a contract that extends this one and reads a field itself: the parser's other fields that
    # are then dropped, and the field that takes the currency written beside a price.
    overrides: dict[str, tuple[str, ...]] = field(default_factory=dict)
    currency_fields: dict[str, str] = field(default_factory=dict)
    # The parser's warnings that make a row invalid if their field is required: each one's reason
    # and advice.
    refusals: dict[str, tuple[str, str]] = field(default_factory=dict)
    # How the parser serves another contract's field that has the same name and no selector.
    by_name: Literal["after_markup", "instead_of_markup"] | None = None
    compares_text: bool = False  # whether `diff` counts a change of the page's text

    def definition(self) -> Definition:
        """A new copy of the form that a batch stores."""
        never_null = set(self.required) - set(self.exemption.fields if self.exemption else ())
        properties = {
            name: self._schema(name) if name in never_null else nullable(self._schema(name))
            for name in self.fields
        }
        schema = {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
            **(self.exemption.schema if self.exemption else {}),
        }
        return Definition(
            name=self.name,
            schema_version="1",
            parser=self.name,
            columns=list(properties),
            required=list(self.required),
            schemas=[deepcopy(schema)],
            rules=deepcopy(self.rules),
        )

    def group_field(self, name: str) -> Field:
        """A group as a contract would declare it, without selectors."""
        members = {key: Field(type=kind) for key, kind in self.groups[name].items()}
        return Field(type="group", fields=members)

    def _schema(self, name: str) -> Schema:
        if name not in self.groups:
            return TYPE_SCHEMAS[self.fields[name]]
        types = {key: nullable(TYPE_SCHEMAS[kind]) for key, kind in self.groups[name].items()}
        member = {"type": "object", "properties": types, "required": list(types)}
        return {"type": "array", "items": {**member, "additionalProperties": False}}


def _needs_no_price(product: dict[str, Any]) -> bool:
    """Whether the product has a range of prices, or cannot be ordered."""
    return product.get("price") is None and (
        product.get("price_min") is not None or product.get("availability") in CANNOT_BE_ORDERED
    )


_OFFER = {
    "price": "price",
    "list_price": "price",
    "currency": "currency",
    "availability": "availability",
}
_PAGE = BuiltIn(
    name="page",
    parser="batchscraper.extract.fields.metadata:parse_page",
    fields={"title": "text", "description": "text", "language": "text"},
    compares_text=True,
)
_ARTICLE = BuiltIn(
    name="article",
    parser="batchscraper.extract.fields.article:parse_article",
    fields={
        "source_url": "url",
        "canonical_url": "url",
        "title": "text",
        "author": "text",
        "date": "date",
        "language": "text",
        "observed_at": "datetime",
        "description": "text",
        "site_name": "text",
        "modified": "date",
    },
    added=("description", "site_name", "modified"),
    required=("source_url", "title", "observed_at"),
    rules={"title": {"not_empty": True}},
    by_name="after_markup",
    compares_text=True,
)
_PRODUCT = BuiltIn(
    name="product",
    parser="batchscraper.extract.product.parser:parse_product",
    fields={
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
        "variants": "group",
    },
    groups={"variants": {"title": "text", "url": "url", "sku": "text", "gtin": "text", **_OFFER}},
    added=("variants",),
    required=("source_url", "title", "price", "currency", "observed_at"),
    rules={
        "title": {"not_empty": True},
        "price": {"above": 0, "needs": ["currency"]},
        "price_min": {"above": 0, "max": "price_max", "needs": ["currency"]},
    },
    exemption=Exemption(
        fields=("price", "currency"),
        applies=_needs_no_price,
        schema={
            "if": {
                "properties": {
                    "price": {"type": "null"},
                    "price_min": {"type": "null"},
                    "availability": {"not": {"enum": list(CANNOT_BE_ORDERED)}},
                }
            },
            "then": {"properties": {"price": {"type": "number"}}},
        },
    ),
    overrides={"price": ("price_min", "price_max")},
    currency_fields={"price": "currency"},
    by_name="instead_of_markup",  # the first price in the markup may be another product's
    refusals={
        "price_differs": ("price_conflict", "Look at the page, and give the price a selector."),
        "not_a_product": ("not_a_product", "The contract listing reads its items."),
    },
)
_LISTING = BuiltIn(
    name="listing",
    parser="batchscraper.extract.listing.parser:parse_listing",
    fields={
        "source_url": "url",
        "canonical_url": "url",
        "title": "text",
        "observed_at": "datetime",
        "next_page": "url",
        "items": "group",
    },
    groups={"items": {"title": "text", "url": "url", **_OFFER, "image": "url"}},
    required=("source_url", "observed_at", "items"),
    refusals={
        "is_product": ("not_a_listing", "The contract product reads it."),
        "no_items": ("not_a_listing", "It may be empty, or scripts may draw the list."),
    },
)

BUILT_IN = {contract.name: contract for contract in (_PAGE, _ARTICLE, _PRODUCT, _LISTING)}


def base_of(definition: Definition) -> BuiltIn | None:
    """The built-in contract that a definition is or extends, if this version has it."""
    return BUILT_IN.get(definition["parser"] or "")
