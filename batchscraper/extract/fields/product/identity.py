"""A product's name and codes."""

import re
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from batchscraper.extract.fields.facts import Facts
from batchscraper.extract.fields.heading import heading_text, overlap
from batchscraper.extract.fields.markup import Item, first_text
from batchscraper.extract.fields.parsed import Found
from batchscraper.extract.fields.product import vocabulary
from batchscraper.extract.fields.product.offers import GTIN_PROPERTIES, Offer
from batchscraper.extract.fields.product.view import View
from batchscraper.extract.fields.text import squeeze, text_of

_PLACEHOLDERS = frozenset({"n/a", "na", "null", "none", "undefined", "0", "-", "default"})
_CODE_NAME = re.compile(r"sku|asin|product|item|article|listing|\b[ip]?id\b|code", re.IGNORECASE)
_SPECIFICATIONS = "tr, dl > div, li"


def titles(products: list[Item], view: View, facts: Facts) -> Iterator[Found]:
    shown = heading_text(view.heading) if view.heading else ""
    for name, source in _marked(products, "name"):
        # Some themes put the shop's name in every product's markup.
        if not shown or overlap(name, shown) > 0 or len(products) == 1:
            yield name, source
    if view.heading and shown:
        yield shown, f"page {view.heading.tag}"
    yield from filter(None, [facts.first_meta("og:title")])
    is_left_empty = any("name" in p.properties for p in products) or any(
        not h1.text.strip() and not h1.select_one("img, svg") for h1 in facts.select("h1")
    )
    if is_left_empty:  # the head's title would then be the shop's
        yield "", "page h1"
    elif facts.page.title:
        yield facts.page.title, "page title"


def skus(products: list[Item], offers: list[Offer], view: View, facts: Facts) -> Iterator[Found]:
    def candidates() -> Iterator[Found]:
        own = {offer.sku for offer in offers}
        if len(own) == 1 and (any("hasVariant" in p.properties for p in products) or _is_chosen()):
            yield offers[0].sku, f"{offers[0].source} sku"
        if len({sku for sku, _ in _marked(products, "sku")}) == 1 or len(own) <= 1:
            yield from _marked(products, "sku")
        if len(own) == 1:
            yield offers[0].sku, f"{offers[0].source} sku"
        yield from _labelled_skus(view)
        yield from _marked(products, "productID", "productGroupID")
        yield from filter(None, [facts.first_meta("product:retailer_item_id", "product:sku")])
        yield from _codes_in_url(facts)
        yield from _specified(vocabulary.SKU_LABEL, view, facts)

    def _is_chosen() -> bool:
        url = facts.page.capture.url
        return len(products) > 1 or bool(
            urlsplit(url).query and urlsplit(offers[0].url or "").query
        )

    for sku, source in candidates():
        code = re.sub(r"(?i)^sku\s*[:#]\s*", "", sku or "")
        if code and len(code) <= 64 and code.lower() not in _PLACEHOLDERS:
            yield code, source


def gtins(products: list[Item], offers: list[Offer], view: View, facts: Facts) -> Iterator[Found]:
    def candidates() -> Iterator[Found]:
        if len({offer.gtin for offer in offers}) > 1:
            return  # each variant has its own
        yield from ((offer.gtin, f"{offer.source} gtin") for offer in offers[:1])
        yield from _marked(products, *GTIN_PROPERTIES)
        yield from filter(None, map(facts.first_meta, ("product:ean", "product:upc", "og:upc")))
        yield from ((code, "page text") for code in vocabulary.GTIN_LABEL.findall(view.text))

    for text, source in candidates():
        code = re.sub(r"[ -]", "", text or "")
        if _is_gtin(code):
            yield code, source


def brands(products: list[Item], view: View, facts: Facts) -> Iterator[Found]:
    marked = _marked(products, "brand", "manufacturer")
    yield from (found for found in marked if "://" not in found[0] and len(found[0]) <= 100)
    yield from filter(None, [facts.first_meta("product:brand", "og:brand")])
    if labelled := vocabulary.BRAND_LABEL.search(view.text, view.anchor):
        yield labelled[1].strip(), "page text"


def _marked(products: list[Item], *names: str) -> Iterator[Found]:
    for name in names:
        for product in products:
            if text := first_text(product.properties.get(name)):
                yield text, f"{product.syntax} {name}"


def _labelled_skus(view: View) -> Iterator[Found]:
    labelled = vocabulary.SKU_LABEL.finditer(view.text)
    for label in sorted(labelled, key=lambda label: abs(label.start() - view.anchor)):
        line_start = view.text.rfind("\n", 0, label.start()) + 1
        # "Use code SAVE10" and "promo code" are no labels.
        is_in_sentence = re.search(r"\b[a-z]+ $", view.text[line_start : label.start()])
        if any(map(str.isdigit, label["value"])) and not (is_in_sentence and ":" not in label[0]):
            yield label["value"], "page text"


def _specified(label: re.Pattern[str], view: View, facts: Facts) -> Iterator[Found]:
    """Tables of specifications often stand far below the heading."""
    for row in facts.select(_SPECIFICATIONS)[:3000]:
        if len(text := row.text) < 400 and label.match(squeeze(text)[:30] + " 000"):
            found = label.fullmatch(text_of(row).replace("\u200e", "").replace("\u200f", ""))
            if found and any(map(str.isdigit, found["value"])) and not view.elsewhere.holds(row):
                yield found["value"], "page text"


def _codes_in_url(facts: Facts) -> Iterator[Found]:
    """A code in the address, where the page's order form sends the same one as the product's."""
    address = urlsplit(facts.page.capture.final_url)
    parts = set(re.findall(r"[a-z0-9]{5,}", unquote(f"{address.path} {address.query}").lower()))
    for field in facts.select("input[name][value]")[:500]:
        value, name = field.attr("value") or "", field.attr("name") or ""
        if value.lower() in parts and any(map(str.isdigit, value)) and _CODE_NAME.search(name):
            yield value, f"page input {name[:40]}"


def _is_gtin(code: str) -> bool:
    if not (code.isascii() and code.isdigit() and len(code) in (8, 12, 13, 14) and int(code)):
        return False
    return sum(int(d) * (3 if i % 2 else 1) for i, d in enumerate(reversed(code))) % 10 == 0
