"""Finds the SKU, the shop's own code for a product."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote, urlsplit

from batchscraper.extract.dom.structured_data import Item
from batchscraper.extract.dom.text import squeeze, text_of
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.parsed import Found
from batchscraper.extract.product import vocabulary, weights
from batchscraper.extract.product.identifiers import markup_values
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.variants import Selection
from batchscraper.extract.product.visible_text import VisibleText

_PLACEHOLDERS = frozenset({"n/a", "na", "null", "none", "undefined", "0", "-", "default"})
_VOUCHER = re.compile(r"\b(?:use|with|promo\w*|coupon|le|el|il|o|промо)[ -]$", re.IGNORECASE)
_URL_CODE = re.compile(r"(?<![A-Za-z0-9])(?=[A-Z]*\d)[A-Z0-9]{5,20}\b|(?<=[a-z])\d{6,20}\b")
_BEFORE_CODE = re.compile(
    r"""(?:[:#](?:\s|&nbsp;|<[^<>]*+>)*+"""
    r"""|(?:sku|asin|(?:product|item|article|listing)[-_]?(?:id|code))(?:["'] value)?=["'])\Z""",
    re.IGNORECASE,
)
_SPECIFICATIONS = "tr, dl > div, li"

_NAMED = (
    '[itemprop="sku"], [class*="sku" i], [id*="sku" i], [data-product-sku], '
    '[class*="product" i]:is([class*="code" i], [class*="ref" i], [class*="number" i]), '
    '[class*="articul" i], [class*="artikul" i]'
)
_LABELLED_CODE = re.compile(r"(?:[^\d:]{1,25}[:# ] ?)?((?=[^\d]*\d)[A-Za-z0-9][\w./-]{1,38}\w)")
_IN_SCRIPT = re.compile(r"""sku["']\s?:\s?["']([\w./\\ -]{3,40})["']""")


def skus(
    products: list[Item], selection: Selection, visible: VisibleText, context: PageContext
) -> Iterator[Found]:
    """Candidates for the SKU, best first."""
    foreign = selection.foreign("sku")
    for sku, source in _sku_candidates(products, selection, visible, context):
        code = re.sub(r"(?i)^sku\s*[:#]\s*", "", sku or "")
        is_code = 0 < len(code) <= weights.LONGEST_SKU and code.lower() not in _PLACEHOLDERS
        if is_code and code not in foreign:
            yield code, source


def _sku_candidates(
    products: list[Item], selection: Selection, visible: VisibleText, context: PageContext
) -> Iterator[Found]:
    offers = selection.offers
    offered = (
        [(offers[0].sku, f"{offers[0].source} sku")] if len({o.sku for o in offers}) == 1 else []
    )
    marked = list(markup_values(products, "sku"))
    if offered and selection.by_url:
        yield from offered
    if selection.shows_other_variant:
        return
    if len({sku for sku, _ in marked}) > 1:
        marked = []
    labels = _sku_labels(visible)
    # Markup may hold an internal id. The code that the shop prints is the one that buyers quote.
    if not any(sku and sku in {label["value"] for label in labels} for sku, _ in marked + offered):
        firm = [label for label in labels if not vocabulary.VAGUE_SKU_LABEL.match(label[0])]
        yield from ((label["value"], "page text") for label in firm[:1])
    yield from marked + offered
    named = list(_named_skus(visible, context))
    yield from (found for found in named if found[1] == "page text")
    yield from _codes_in_url(context)
    yield from ((label["value"], "page text") for label in labels)
    yield from named
    yield from markup_values(products, "productID", "productGroupID")
    yield from filter(None, [context.first_meta("product:retailer_item_id", "product:sku")])
    yield from _specified_skus(visible, context)
    if len({offer.sku for offer in offers}) <= 1:
        yield from _sku_in_scripts(visible, context)


def _sku_labels(visible: VisibleText) -> list[re.Match[str]]:
    """Nearest to the heading first."""
    name = text_of(visible.heading)[:300] if visible.heading else ""
    text = f"{visible.text[: visible.heading_end]}{name}\n{visible.text[visible.heading_end :]}"
    labels = [
        label
        for label in vocabulary.SKU_LABEL.finditer(text)
        if (any(map(str.isdigit, label["value"])) or re.match(r"SKU: ?[^\s/]+$", label[0]))
        and not _VOUCHER.search(text, max(0, label.start() - 20), label.start())
    ]
    return sorted(labels, key=lambda label: abs(label.start() - visible.heading_end - len(name)))


def _specified_skus(visible: VisibleText, context: PageContext) -> Iterator[Found]:
    """Tables of specifications often stand far below the heading."""
    label = vocabulary.SKU_LABEL
    for row in context.select(_SPECIFICATIONS)[:3000]:
        if len(text := row.text) < 400 and label.match(squeeze(text)[:30] + " 000"):
            found = label.fullmatch(text_of(row).replace("\u200e", "").replace("\u200f", ""))
            if (
                found
                and any(map(str.isdigit, found["value"]))
                and not visible.related.contains(row)
            ):
                yield found["value"], "page text"


def _codes_in_url(context: PageContext) -> Iterator[Found]:
    """A code in the address, if the page prints it after a label or orders the product by it."""
    address, source = urlsplit(context.page.capture.final_url), context.page.source
    codes = _URL_CODE.findall(unquote(f"{address.query} {address.path}"))
    for code in reversed(codes[-5:]):
        for found in islice(re.finditer(rf"{code}(?=\s*[<\"'])", source), 200):
            if _BEFORE_CODE.search(source[max(0, found.start() - 200) : found.start()]):
                yield code, "url, confirmed by the page"
                break


def _named_skus(visible: VisibleText, context: PageContext) -> Iterator[Found]:
    """Platforms name the element in English, whatever language its label is in."""
    printed, attached = set(), set()
    for element in context.select(f"{_NAMED}, [data-sku]")[:200]:
        is_named = "data-product-sku" in element.attrs or vocabulary.SKU_NAME.search(
            names_of(element)
        )
        text = text_of(element) if is_named and len(element.text) < 500 else ""
        code = _LABELLED_CODE.fullmatch(text or (is_named and element.attr("content")) or "")
        # Widgets of other firms carry codes of their own.
        is_control = element.tag in ("button", "form", "input", "a")
        value = element.attr("data-product-sku") or (is_control and element.attr("data-sku"))
        if (code or value) and not visible.related.contains(element):
            printed.add(code and code[1])
            attached.add(value and value.strip()[:100])
    for codes, source in ((printed, "page text"), (attached, "page attribute")):
        if len(found := list(filter(None, codes))) == 1:
            yield found[0], source


def _sku_in_scripts(visible: VisibleText, context: PageContext) -> Iterator[Found]:
    """Scripts list variants and other products too, so only a code that stands alone counts."""
    codes = {found[1] for found in islice(_IN_SCRIPT.finditer(context.page.source), 200)}
    if len(codes) == 1 and visible.heading and any(map(str.isdigit, code := codes.pop())):
        yield code.replace("\\/", "/"), "page script"
