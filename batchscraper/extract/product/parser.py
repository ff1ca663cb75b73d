"""The product contract's parser, which puts the fields together."""

from batchscraper.contracts.field_types import CANNOT_BE_ORDERED
from batchscraper.extract.dom.structured_data import Item
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.heading import main_heading
from batchscraper.extract.fields.metadata import put_request_fields
from batchscraper.extract.fields.parsed import Parsed
from batchscraper.extract.listing.detection import PageType, page_type
from batchscraper.extract.product import confidence, identifiers, weights
from batchscraper.extract.product.main_product import main_products
from batchscraper.extract.product.offers import Offer, meta_offer, offers_of
from batchscraper.extract.product.pricing import Pricing, choose_price, unclear_price
from batchscraper.extract.product.related_products import RelatedProducts
from batchscraper.extract.product.separators import settle_separators
from batchscraper.extract.product.sku import skus
from batchscraper.extract.product.stock import find_availability, has_stock_notice
from batchscraper.extract.product.variants import list_variants, select_offers
from batchscraper.extract.product.variation_form import form_offers
from batchscraper.extract.product.visible_price import read_visible_prices
from batchscraper.extract.product.visible_text import VisibleText


def parse_product(context: PageContext, parsed: Parsed) -> None:
    """Find the main product's name, availability, price and identifiers."""
    related = RelatedProducts(context, main_heading(context))
    products = main_products(context, related)
    by_syntax = _offers_by_syntax(products, context)
    if in_form := form_offers(context, related):
        by_syntax.insert(0, in_form)
    marked, currency = _best_markup(by_syntax)
    has_one_price = len({offer.price for offer in marked if offer.price}) == 1
    visible = VisibleText(context, related, weights.NEAR if has_one_price else weights.FAR)
    shown = read_visible_prices(visible, context, currency)
    unclear = settle_separators(marked, shown, currency, context)
    selection = select_offers(marked, shown, visible.text, context)
    offers = selection.offers
    for offer in offers:
        offer.currency = offer.currency or currency

    put_request_fields(context, parsed)
    parsed.put("title", next(identifiers.titles(products, visible, context), None))
    # Categories are marked up as a product too, for the stars in search results, but offer nothing.
    is_non_product = not (products and marked) and confidence.is_non_product_page(context, visible)
    is_doubtful = is_non_product or not shown.best or related.card_count >= weights.SOME_CARDS
    if is_doubtful and page_type(context, related, visible=visible) is PageType.LISTING:
        parsed.warn("price", "not_a_product", "The page lists products, and is none itself.")
        return
    availability = find_availability(selection, by_syntax, visible, context)
    state = availability[0] if availability else None
    # A list's "Sold out" is a filter or one item's badge, and would pass for a product.
    is_vague = is_non_product and state in CANNOT_BE_ORDERED and not has_stock_notice(visible)
    if is_vague and not confidence.is_under_heading(shown, visible):
        availability = state = None
    parsed.put("availability", availability)
    needed_score = confidence.needed_score(
        offers, shown, visible, state, is_non_product=is_non_product
    )
    if unclear:
        _put_pricing(unclear_price(unclear, currency), parsed)
    else:
        _put_pricing(choose_price(selection, shown, context, needed_score), parsed)
    parsed.put("sku", next(skus(products, selection, visible, context), None))
    parsed.put("gtin", next(identifiers.gtins(products, selection, visible, context), None))
    parsed.put("brand", next(identifiers.brands(products, visible, context), None))
    if "variants" in parsed.data:  # not in a contract that 0.1.0 stored
        parsed.put("variants", list_variants(marked, parsed.data["currency"] or currency, context))


def _offers_by_syntax(products: list[Item], context: PageContext) -> list[list[Offer]]:
    """JSON-LD, microdata, RDFa, then Open Graph. They repeat each other, so they are not mixed."""
    grouped: dict[str, list[Offer]] = {}
    for product in products:
        grouped.setdefault(product.syntax, []).extend(offers_of(product, context))
    return [offers for offers in [*grouped.values(), meta_offer(context)] if offers]


def _best_markup(by_syntax: list[list[Offer]]) -> tuple[list[Offer], str | None]:
    """The offers of the first syntax that has a price, and the currency from any syntax."""
    priced = (offers for offers in by_syntax if any(o.price or o.low for o in offers))
    best = next(priced, by_syntax[0] if by_syntax else [])
    currencies = (o.currency for offers in [best, *by_syntax] for o in offers if o.currency)
    return best, next(currencies, None)


def _put_pricing(pricing: Pricing, parsed: Parsed) -> None:
    is_reduced = pricing.price and pricing.list_price and pricing.list_price > pricing.price
    for name, value in (
        ("price", pricing.price),
        ("currency", pricing.currency),
        ("list_price", pricing.list_price if is_reduced else None),
        ("price_min", pricing.low),
        ("price_max", pricing.high),
    ):
        parsed.put(name, (value, pricing.source))
    if pricing.note:
        parsed.warn("price", *pricing.note)
