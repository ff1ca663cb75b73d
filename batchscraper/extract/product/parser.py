"""Puts a product's fields together."""

from batchscraper.contracts.builtin import CANNOT_BE_ORDERED
from batchscraper.extract.dom.structured_data import Item
from batchscraper.extract.fields.article import put_identity
from batchscraper.extract.fields.facts import Facts
from batchscraper.extract.fields.heading import main_heading
from batchscraper.extract.fields.parsed import Parsed
from batchscraper.extract.product import confidence, identity
from batchscraper.extract.product.main_product import main_products
from batchscraper.extract.product.offers import Offer, meta_offer, offers_of, selected_by_url
from batchscraper.extract.product.pricing import Pricing, decide, narrow
from batchscraper.extract.product.related_products import Elsewhere
from batchscraper.extract.product.shown_price import read_shown
from batchscraper.extract.product.sku import skus
from batchscraper.extract.product.stock import find_availability, has_stock_notice
from batchscraper.extract.product.visible_text import View

# Characters read below the heading: to check the markup's price, and to find one without markup.
NEAR, FAR = 1500, 5000


def parse_product(facts: Facts, parsed: Parsed) -> None:
    elsewhere = Elsewhere(facts, main_heading(facts))
    products = main_products(facts, elsewhere)
    by_syntax = _offers_by_syntax(products, facts)
    priced = (offers for offers in by_syntax if any(o.price or o.low for o in offers))
    marked = next(priced, by_syntax[0] if by_syntax else [])
    currency = next(
        (o.currency for offers in [marked, *by_syntax] for o in offers if o.currency), None
    )
    has_one_price = len({offer.price for offer in marked if offer.price}) == 1
    view = View(facts, elsewhere, NEAR if has_one_price else FAR)
    shown = read_shown(view, facts, currency)
    selected = selected_by_url(marked, facts)
    offers = narrow(selected, shown)
    for offer in offers:
        offer.currency = offer.currency or currency

    put_identity(facts, parsed)
    parsed.put("title", next(identity.titles(products, view, facts), None))
    stocked = (o for o in [offers, *by_syntax] if any(offer.availability for offer in o))
    availability = find_availability(next(stocked, []), view, facts)
    # Categories are marked up as a product too, for the stars in search results, but offer nothing.
    is_other_page = not (products and marked) and confidence.is_about_other_things(facts, view)
    state = availability[0] if availability else None
    # A list's "Sold out" is a filter or one item's badge, and would pass for a product.
    is_vague = is_other_page and state in CANNOT_BE_ORDERED and not has_stock_notice(view)
    if is_vague and not confidence.is_under_heading(shown, view):
        availability = state = None
    parsed.put("availability", availability)
    needed_score = confidence.needed_score(offers, shown, view, state, is_other_page=is_other_page)
    _put_pricing(decide(offers, shown, facts, needed_score), parsed)
    parsed.put("sku", next(skus(products, offers, view, facts), None))
    parsed.put("gtin", next(identity.gtins(products, offers, view, facts), None))
    parsed.put("brand", next(identity.brands(products, view, facts), None))


def _offers_by_syntax(products: list[Item], facts: Facts) -> list[list[Offer]]:
    """JSON-LD, microdata, RDFa, then Open Graph. They repeat each other, so they are not mixed."""
    grouped: dict[str, list[Offer]] = {}
    for product in products:
        grouped.setdefault(product.syntax, []).extend(offers_of(product, facts))
    return [offers for offers in [*grouped.values(), meta_offer(facts)] if offers]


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
