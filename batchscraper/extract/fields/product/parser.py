"""Puts a product's fields together."""

from batchscraper.contracts.builtin import CANNOT_BE_ORDERED
from batchscraper.extract.fields.article import put_identity
from batchscraper.extract.fields.facts import Facts
from batchscraper.extract.fields.heading import main_heading
from batchscraper.extract.fields.markup import Item
from batchscraper.extract.fields.parsed import Parsed
from batchscraper.extract.fields.product import identity
from batchscraper.extract.fields.product.elsewhere import Elsewhere
from batchscraper.extract.fields.product.offers import Offer, meta_offer, offers_of, selected_by_url
from batchscraper.extract.fields.product.pricing import Pricing, decide, narrow
from batchscraper.extract.fields.product.shown_price import SURE, read_shown
from batchscraper.extract.fields.product.stock import find_availability
from batchscraper.extract.fields.product.subject import main_products
from batchscraper.extract.fields.product.view import View

# Characters read below the heading: to check the markup's price, and to find one without markup.
NEAR, FAR = 1500, 5000
MANY_CARDS = 12
_NO_PRODUCT = ("CollectionPage", "SearchResultsPage", "Article", "NewsArticle", "BlogPosting")


def parse_product(facts: Facts, parsed: Parsed) -> None:
    elsewhere = Elsewhere(facts, main_heading(facts))
    products = main_products(facts, elsewhere)
    by_syntax = _offers_by_syntax(products, facts)
    priced = (offers for offers in by_syntax if any(o.price or o.low for o in offers))
    marked = next(priced, by_syntax[0] if by_syntax else [])
    currency = next(
        (o.currency for offers in [marked, *by_syntax] for o in offers if o.currency), None
    )
    view = View(facts, elsewhere, NEAR if any(offer.price for offer in marked) else FAR)
    shown = read_shown(view, facts, currency)
    selected = selected_by_url(marked, facts)
    offers = narrow(selected, shown)
    for offer in offers:
        offer.currency = offer.currency or currency

    put_identity(facts, parsed)
    parsed.put("title", next(identity.titles(products, view, facts), None))
    stocked = (o for o in [offers, *by_syntax] if any(offer.availability for offer in o))
    parsed.put("availability", find_availability(next(stocked, []), view, facts))
    is_gone = parsed.data["availability"] in CANNOT_BE_ORDERED
    # What is gone or free often has no price, so a faint one is likely another product's.
    may_have_none = is_gone or any(offer.price == 0 for offer in offers)
    is_under_heading = shown.best and 0 <= shown.best.amount.start - view.anchor <= 200
    needed_score = SURE + 2 if may_have_none and not is_under_heading else SURE
    if not products and _is_about_other_things(facts, elsewhere):
        needed_score += 1.5
    _put_pricing(decide(offers, shown, facts, needed_score), parsed)
    parsed.put("sku", next(identity.skus(products, offers, view, facts), None))
    parsed.put("gtin", next(identity.gtins(products, offers, view, facts), None))
    parsed.put("brand", next(identity.brands(products, view, facts), None))


def _is_about_other_things(facts: Facts, elsewhere: Elsewhere) -> bool:
    """A category or a review names prices, and has none of its own."""
    kinds = {kind for item in facts.items if not item.under for kind in item.types}
    return not kinds.isdisjoint(_NO_PRODUCT) or elsewhere.cards >= MANY_CARDS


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
