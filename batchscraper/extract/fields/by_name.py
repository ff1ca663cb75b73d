"""Finds a field that has no selector by its name, in the page's structured data or JSON."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from batchscraper.contracts.builtin import BUILT_IN, BuiltIn
from batchscraper.contracts.paths import flat
from batchscraper.extract.dom.structured_data import Item
from batchscraper.extract.fields.builtin_parsers import built_in_result
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.selection import Matches
from batchscraper.model.capture import iso_time

# Markup about the site, not about the page's main item.
_SITE_TYPES = re.compile(
    r"WebSite|Organization|Corporation|BreadcrumbList|SiteNavigationElement|WP\w+|ImageObject"
    r"|SearchAction|ItemList|OnlineStore"
)
# Parts whose properties are the main item's own, unlike a review's or a related product's.
_PARTS = ("offers", "aggregateRating", "reviewRating", "address", "geo", "nutrition", "mainEntity")
_ALIASES = {
    "title": ("headline", "name"),
    "name": ("headline", "title"),
    "rating": ("ratingvalue",),
    "currency": ("pricecurrency",),
    "date": ("datepublished", "startdate", "dateposted"),
    "published": ("datepublished",),
    "ingredients": ("recipeingredient",),
    "instructions": ("recipeinstructions",),
    "phone": ("telephone",),
    "tags": ("keywords",),
}


def find_by_name(name: str, context: PageContext) -> Iterator[Matches]:
    """The matches for a field name, from the best source first."""
    capture = context.page.capture
    owner = next((each for each in BUILT_IN.values() if each.by_name and name in each.fields), None)
    if name in ("source_url", "observed_at"):
        yield [capture.url if name == "source_url" else iso_time(capture.fetched_at)], "request"
    elif context.page.kind == "json":
        root = context.json_roots[0]
        yield property_named(name, root) if isinstance(root, dict) else [], f"json {name}"
    elif owner and owner.by_name == "instead_of_markup":
        yield from _from_built_in(owner, name, context)
    else:
        for item in _main_items(context):
            yield property_named(name, item.properties), f"{item.syntax} {name}"
        for key in (name.lower(), f"og:{name.lower()}", f"article:{name.lower()}"):
            yield list(context.meta.get(key, ())), f"meta {key}"
        if owner:
            yield from _from_built_in(owner, name, context)
        elif name == "url":
            yield [capture.final_url], "request"


def property_named(name: str, record: dict[str, Any]) -> list[Any]:
    """The values of a property: rating_value finds ratingValue, and reviews finds review."""
    if name in record:
        return _values(record[name])
    wanted = _key(name)
    parts = [part for key in _PARTS for part in flat(record.get(key)) if isinstance(part, dict)]
    for candidate in (wanted, *_ALIASES.get(wanted, ()), wanted.removesuffix("s")):
        for holder in [record, *parts[:100]]:
            for key, value in holder.items():
                if _key(key) == candidate and (values := _values(value)):
                    return values
    return []


def _values(value: Any) -> list[Any]:
    return [unescape(member) if isinstance(member, str) else member for member in flat(value)]


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def _main_items(context: PageContext) -> list[Item]:
    """The items that the page is about: of each type the first, as later ones are other things."""
    first: dict[tuple[str, ...], Item] = {}
    for item in context.items:
        if item.path in ((), ("mainEntity",)) and item.types:
            first.setdefault((item.syntax, *item.types), item)
    main = [item for item in first.values() if not any(map(_SITE_TYPES.fullmatch, item.types))]
    ranked = sorted(main, key=lambda item: item.types[0].endswith(("Page", "Person")))
    return ranked or [item for item in first.values() if "Organization" in item.types]


def _from_built_in(contract: BuiltIn, name: str, context: PageContext) -> Iterator[Matches]:
    parsed = built_in_result(contract.name, context)
    if name in parsed.sources:
        yield [parsed.data[name]], parsed.sources[name]
