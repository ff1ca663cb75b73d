"""A product's name and codes."""

import re
from collections.abc import Iterator
from itertools import islice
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
_VOUCHER = re.compile(r"\b(?:use|with|promo\w*|coupon|le|el|il|o|промо)[ -]$", re.IGNORECASE)
_URL_CODE = re.compile(r"(?<![A-Za-z0-9])(?=[A-Z]*\d)[A-Z0-9]{5,20}\b|(?<=[a-z])\d{6,20}\b")
_BEFORE_CODE = re.compile(
    r"""(?:[:#](?:\s|&nbsp;|<[^<>]*+>)*+"""
    r"""|(?:sku|asin|(?:product|item|article|listing)[-_]?(?:id|code))(?:["'] value)?=["'])\Z""",
    re.IGNORECASE,
)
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
    for sku, source in _sku_candidates(products, offers, view, facts):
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


def _sku_candidates(
    products: list[Item], offers: list[Offer], view: View, facts: Facts
) -> Iterator[Found]:
    offered = (
        [(offers[0].sku, f"{offers[0].source} sku")] if len({o.sku for o in offers}) == 1 else []
    )
    marked = list(_marked(products, "sku"))
    if offered and offers[0].is_variant:
        yield from offered
    if len({sku for sku, _ in marked}) > 1:
        marked = []
    labels = _sku_labels(view)
    # Markup may hold an internal id. The code that the shop prints is the one that buyers quote.
    if not any(sku and sku in {label["value"] for label in labels} for sku, _ in marked + offered):
        firm = [label for label in labels if not vocabulary.VAGUE_SKU_LABEL.match(label[0])]
        yield from ((label["value"], "page text") for label in firm[:1])
    yield from marked + offered
    yield from _codes_in_url(facts)
    yield from ((label["value"], "page text") for label in labels)
    yield from _marked(products, "productID", "productGroupID")
    yield from filter(None, [facts.first_meta("product:retailer_item_id", "product:sku")])
    yield from _specified_skus(view, facts)


def _sku_labels(view: View) -> list[re.Match[str]]:
    """Nearest to the heading first."""
    name = text_of(view.heading)[:300] if view.heading else ""
    text = f"{view.text[: view.anchor]}{name}\n{view.text[view.anchor :]}"
    labels = [
        label
        for label in vocabulary.SKU_LABEL.finditer(text)
        if (any(map(str.isdigit, label["value"])) or re.match(r"SKU: ?[^\s/]+$", label[0]))
        and not _VOUCHER.search(text, max(0, label.start() - 20), label.start())
    ]
    return sorted(labels, key=lambda label: abs(label.start() - view.anchor - len(name)))


def _specified_skus(view: View, facts: Facts) -> Iterator[Found]:
    """Tables of specifications often stand far below the heading."""
    label = vocabulary.SKU_LABEL
    for row in facts.select(_SPECIFICATIONS)[:3000]:
        if len(text := row.text) < 400 and label.match(squeeze(text)[:30] + " 000"):
            found = label.fullmatch(text_of(row).replace("\u200e", "").replace("\u200f", ""))
            if found and any(map(str.isdigit, found["value"])) and not view.elsewhere.holds(row):
                yield found["value"], "page text"


def _codes_in_url(facts: Facts) -> Iterator[Found]:
    """A code in the address, if the page prints it after a label or orders the product by it."""
    address, source = urlsplit(facts.page.capture.final_url), facts.page.source
    codes = _URL_CODE.findall(unquote(f"{address.query} {address.path}"))
    for code in reversed(codes[-5:]):
        for found in islice(re.finditer(rf"{code}(?=\s*[<\"'])", source), 200):
            if _BEFORE_CODE.search(source[max(0, found.start() - 200) : found.start()]):
                yield code, "url, confirmed by the page"
                break


def _is_gtin(code: str) -> bool:
    if not (code.isascii() and code.isdigit() and len(code) in (8, 12, 13, 14) and int(code)):
        return False
    return sum(int(d) * (3 if i % 2 else 1) for i, d in enumerate(reversed(code))) % 10 == 0
