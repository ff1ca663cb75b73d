"""Picks the page's main product out of the products in its structured data."""

from urllib.parse import urlsplit

from batchscraper.contracts.paths import flat
from batchscraper.extract.dom.structured_data import Item, first_text
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.heading import overlap, page_titles
from batchscraper.extract.product import weights
from batchscraper.extract.product.related_products import RelatedProducts

MAX_PRODUCTS = 300
_PRODUCTS = {"product", "productgroup", "individualproduct", "productmodel", "vehicle", "car"}
_OFFERS = {"offer", "aggregateoffer"}
# Any other property, such as isRelatedTo or itemListElement, leads to something else.
_MAIN_PROPERTIES = {"mainEntity", "mainEntityOfPage", "about", "object", "mainContentOfPage"}


def main_products(context: PageContext, related: RelatedProducts) -> list[Item]:
    """The items that describe the main product: several if it is repeated or has variants."""
    own = [item for item in context.items if _MAIN_PROPERTIES.issuperset(item.path)]
    products = [item for item in own if is_product(item)][:MAX_PRODUCTS]
    products = [p for p in products if not (p.element and related.contains(p.element))]
    titles = [*page_titles(context), *([related.heading.text] if related.heading else [])]
    fits = [_match_score(product, titles, context, related) for product in products]
    chosen = _best_matches(products, fits)
    if not any("offers" in p.properties or "hasVariant" in p.properties for p in chosen):
        chosen += _loose_offers(own, related)
    return chosen


def _best_matches(products: list[Item], fits: list[float]) -> list[Item]:
    """The product with the best score, and the other descriptions of it."""
    best = max(fits, default=0)
    if best < weights.LEAST_FIT:
        # A product without a name or an address can only be taken for the page's own.
        names = {first_text(product.properties.get("name")) for product in products} - {None}
        return products if len(names) <= 1 and best >= 0 else []
    return [
        product
        for product, fit in zip(products, fits, strict=True)
        if fit >= best - weights.CLOSE_FIT
        or (fit >= weights.LEAST_FIT and sum(p.syntax == product.syntax for p in products) == 1)
        or _is_same(product, products[fits.index(best)])
    ]


def is_product(item: Item) -> bool:
    """Books, events and courses are sold too."""
    is_sold = "offers" in item.properties and not _is_offer(item)
    return is_sold or not _PRODUCTS.isdisjoint(kind.lower() for kind in item.types)


def _is_offer(item: Item) -> bool:
    return not _OFFERS.isdisjoint(kind.lower() for kind in item.types)


def _is_same(product: Item, other: Item) -> bool:
    for key in ("@id", "name", "sku"):
        ours, theirs = (first_text(item.properties.get(key)) for item in (product, other))
        if ours and theirs:
            return ours.casefold() == theirs.casefold()
    return product.syntax == "json-ld" and "name" not in product.properties


def _match_score(
    product: Item, titles: list[str], context: PageContext, related: RelatedProducts
) -> float:
    """How well a product matches the page's titles, heading and URL."""
    name = first_text(product.properties.get("name")) or ""
    fit = max(
        (
            weights.NAME_IN_TITLE * overlap(name, title)
            + weights.TITLE_IN_NAME * overlap(title, name)
            for title in titles
        ),
        default=0,
    )
    if product.element in related.heading_path:
        fit += weights.HOLDS_HEADING
    offers = [o for o in flat(product.properties.get("offers")) if isinstance(o, dict)][:50]
    urls = filter(None, (first_text(node.get("url")) for node in [product.properties, *offers]))
    paths = {_path(context.absolute(url)) for url in urls}
    if paths:
        canonical = context.canonical_url[0] if context.canonical_url else None
        capture = context.page.capture
        here = {_path(url) for url in (capture.final_url, capture.url, canonical) if url}
        fit += weights.OWN_URL if paths & here else weights.OTHER_URL
    return fit


def _path(url: str | None) -> str:
    """The last part of the path: shops reach one product through several collections."""
    return urlsplit(url or "").path.rstrip("/").rpartition("/")[2].lower()


def _loose_offers(items: list[Item], related: RelatedProducts) -> list[Item]:
    """Themes often leave the offer outside its product. One alone can only be this page's."""
    offers = [
        item
        for item in items
        if _is_offer(item) and not (item.element and related.contains(item.element))
    ]
    if len(offers) != 1:
        return []
    return [Item(offers[0].syntax, {"offers": offers[0].properties}, (), offers[0].element)]
