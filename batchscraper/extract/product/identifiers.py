"""A product's name, brand and GTIN."""

import re
from collections.abc import Iterator

from batchscraper.extract.dom.structured_data import Item, first_text
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.heading import heading_text, overlap
from batchscraper.extract.fields.parsed import Found
from batchscraper.extract.product import vocabulary
from batchscraper.extract.product.offers import GTIN_PROPERTIES, is_gtin
from batchscraper.extract.product.variants import Selection
from batchscraper.extract.product.visible_text import VisibleText


def titles(products: list[Item], visible: VisibleText, context: PageContext) -> Iterator[Found]:
    """Candidates for the name, best first."""
    shown = heading_text(visible.heading) if visible.heading else ""
    for name, source in markup_values(products, "name"):
        # Some themes put the shop's name in every product's markup.
        if not shown or overlap(name, shown) > 0 or len(products) == 1:
            yield name, source
    if visible.heading and shown:
        yield shown, f"page {visible.heading.tag}"
    yield from filter(None, [context.first_meta("og:title")])
    is_left_empty = any("name" in p.properties for p in products) or any(
        not h1.text.strip() and not h1.select_one("img, svg") for h1 in context.select("h1")
    )
    if is_left_empty:  # the head's title would then be the shop's
        yield "", "page h1"
    elif context.page.title:
        yield context.page.title, "page title"


def gtins(
    products: list[Item], selection: Selection, visible: VisibleText, context: PageContext
) -> Iterator[Found]:
    """Candidates for the GTIN whose check digit is right, best first."""
    offers = selection.offers

    def candidates() -> Iterator[Found]:
        if len({offer.gtin for offer in offers}) > 1:
            return  # each variant has its own
        yield from ((offer.gtin, f"{offer.source} gtin") for offer in offers[:1])
        if selection.foreign("gtin"):
            return  # the product's own would be its first variant's
        yield from markup_values(products, *GTIN_PROPERTIES)
        yield from filter(None, map(context.first_meta, ("product:ean", "product:upc", "og:upc")))
        yield from ((code, "page text") for code in vocabulary.GTIN_LABEL.findall(visible.text))

    for text, source in candidates():
        code = re.sub(r"[ -]", "", text or "")
        if is_gtin(code):
            yield code, source


def brands(products: list[Item], visible: VisibleText, context: PageContext) -> Iterator[Found]:
    """Candidates for the brand, best first."""
    marked = markup_values(products, "brand", "manufacturer")
    yield from (found for found in marked if "://" not in found[0] and len(found[0]) <= 100)
    yield from filter(None, [context.first_meta("product:brand", "og:brand")])
    if labelled := vocabulary.BRAND_LABEL.search(visible.text, visible.heading_end):
        yield labelled[1].strip(), "page text"


def markup_values(products: list[Item], *names: str) -> Iterator[Found]:
    """The values of the named properties in the structured data."""
    for name in names:
        for product in products:
            if text := first_text(product.properties.get(name)):
                yield text, f"{product.syntax} {name}"
