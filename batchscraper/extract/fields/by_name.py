"""Finds a field that has no selector by its name, in the page's structured data or JSON."""

import re
from collections.abc import Callable, Iterator
from html import unescape
from typing import Any

from batchscraper.contracts.builtin import FIELD_TYPES
from batchscraper.contracts.paths import flat
from batchscraper.extract.dom.structured_data import Item
from batchscraper.extract.fields.article import parse_article, parse_page
from batchscraper.extract.fields.facts import Facts
from batchscraper.extract.fields.parsed import Parsed
from batchscraper.extract.fields.selection import Matches
from batchscraper.model.capture import iso_time

# Markup about the site, not about the page's subject.
_FURNITURE = re.compile(
    r"WebSite|Organization|Corporation|BreadcrumbList|SiteNavigationElement|WP\w+|ImageObject"
    r"|SearchAction|ItemList|OnlineStore"
)
# Parts whose properties are the subject's own, unlike a review's or a related product's.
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


def built_in_parser(name: str) -> Callable[[Facts, Parsed], None]:
    if name == "product":
        # Its vocabularies take a while to compile, and most batches never need them.
        from batchscraper.extract.product import parse_product

        return parse_product
    return parse_article if name == "article" else parse_page


def find_by_name(name: str, facts: Facts) -> Iterator[Matches]:
    capture = facts.page.capture
    if name in ("source_url", "observed_at"):
        yield [capture.url if name == "source_url" else iso_time(capture.fetched_at)], "request"
    elif facts.page.kind == "json":
        root = facts.json_roots[0]
        yield property_named(name, root) if isinstance(root, dict) else [], f"json {name}"
    elif name not in FIELD_TYPES["article"] and name in FIELD_TYPES["product"]:
        # The first price in the markup may be another product's; the product parser knows.
        yield from _from_built_in("product", name, facts)
    else:
        for item in _subjects(facts):
            yield property_named(name, item.properties), f"{item.syntax} {name}"
        for key in (name.lower(), f"og:{name.lower()}", f"article:{name.lower()}"):
            yield list(facts.meta.get(key, ())), f"meta {key}"
        if name in FIELD_TYPES["article"]:
            yield from _from_built_in("article", name, facts)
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


def _subjects(facts: Facts) -> list[Item]:
    """The items that the page is about: of each type the first, as later ones are other things."""
    first: dict[tuple[str, ...], Item] = {}
    for item in facts.items:
        if item.under in ((), ("mainEntity",)) and item.types:
            first.setdefault((item.syntax, *item.types), item)
    subjects = [item for item in first.values() if not any(map(_FURNITURE.fullmatch, item.types))]
    ranked = sorted(subjects, key=lambda item: item.types[0].endswith(("Page", "Person")))
    return ranked or [item for item in first.values() if "Organization" in item.types]


def _from_built_in(parser: str, name: str, facts: Facts) -> Iterator[Matches]:
    if parser not in facts.built_in:
        built_in_parser(parser)(facts, facts.built_in.setdefault(parser, Parsed()))
    parsed = facts.built_in[parser]
    if name in parsed.sources:
        yield [parsed.data[name]], parsed.sources[name]
