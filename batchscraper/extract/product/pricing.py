"""Chooses between the markup's price and the visible one. A wrong price is worse than none."""

from dataclasses import dataclass

from batchscraper.contracts.field_types import CANNOT_BE_ORDERED
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import currency_code, may_mean
from batchscraper.extract.product.offers import Offer
from batchscraper.extract.product.visible_price import MIN_SCORE, VisiblePrices

PAGE_TEXT = "page text"
OVERRULING_SCORE = 4.5  # the score at which the page's price overrules the markup's
_TAXES = (5, 7, 8, 10, 15, 16, 18, 19, 20, 21, 22, 23, 24, 25, 27)  # per cent
_SCALE_ERRORS = (100, 1000, 0.01, 0.001)  # markup in cents, or a separator taken the wrong way


@dataclass(slots=True)
class Pricing:
    """A product's price or range of prices, with its source."""

    source: str = PAGE_TEXT
    price: float | None = None
    low: float | None = None
    high: float | None = None
    list_price: float | None = None
    currency: str | None = None
    note: tuple[str, str] | None = None  # a warning's code and message


def presented_offers(offers: list[Offer], shown: VisiblePrices) -> list[Offer]:
    """The offers that the page presents: new ones, at the price shown, that can be ordered."""
    priced = [offer for offer in offers if offer.price or offer.low] or offers
    offers = [offer for offer in priced if not offer.is_used] or priced
    best = shown.best
    offers = _in_one_currency(offers, (best and best.amount.sign) or "")
    if best and best.score >= MIN_SCORE and not (best.is_minimum or best.up_to or shown.runner_up):
        offers = [offer for offer in offers if offer.price == best.value] or offers
    return [offer for offer in offers if offer.availability not in CANNOT_BE_ORDERED] or offers


def _in_one_currency(offers: list[Offer], sign: str) -> list[Offer]:
    """Of offers in several currencies, those in the currency of the sign, or else the first."""
    currencies = [offer.currency for offer in offers if offer.currency]
    if len(set(currencies)) <= 1:
        return offers
    currency = next((code for code in currencies if may_mean(sign, code)), currencies[0])
    return [offer for offer in offers if offer.currency == currency]


def choose_price(
    offers: list[Offer], shown: VisiblePrices, context: PageContext, needed_score: float
) -> Pricing:
    """The price to report, given the offers in the markup and the prices on the page."""
    visible = _visible_pricing(shown, context, needed_score)
    values = [v for o in offers for v in ([o.price] if o.price else [o.low, o.high]) if v]
    if not values:
        return _without_markup(offers, visible)
    first = offers[0]
    markup = Pricing(first.source, currency=next(filter(None, (o.currency for o in offers)), None))
    sign = (shown.best and shown.best.amount.sign) or ""
    if markup.currency and (not sign or may_mean(sign, markup.currency)):
        visible.currency = markup.currency
    markup.currency = markup.currency or visible.currency
    if min(values) == max(values) and first.price:
        markup.price, markup.list_price = first.price, first.list_price
        return _reconcile(markup, visible, shown)
    if visible.price and min(values) <= visible.price <= max(values):
        return visible
    markup.low = min(values)
    markup.high = max(values) if max(values) > markup.low else None
    markup.note = _RANGE
    return markup


_RANGE = ("price_range", "The page gives a range of prices, and the URL selects no variant.")


def _visible_pricing(shown: VisiblePrices, context: PageContext, needed_score: float) -> Pricing:
    best, pricing = shown.best, Pricing()
    if not best or best.score < needed_score:
        seen = "The page's amounts are not clearly this product's price."
        pricing.note = ("unsure", seen) if shown.tags else ("no_price", "The page shows no price.")
        return pricing
    signs = (tag.amount.sign for tag in [best, *shown.tags] if tag.value == best.value)
    pricing.currency = currency_code(next(filter(None, signs), ""), context)
    if best.up_to or best.is_minimum:
        pricing.low, pricing.high, pricing.note = best.value, best.up_to, _RANGE
    elif shown.runner_up:
        both = f"{best.value:g} and {shown.runner_up.value:g}"
        pricing.note = ("unsure", f"The page shows {both}, and either could be the price.")
    else:
        pricing.price, pricing.list_price = best.value, shown.struck.value if shown.struck else None
    return pricing


def _without_markup(offers: list[Offer], visible: Pricing) -> Pricing:
    currency = next(filter(None, (offer.currency for offer in offers)), None)
    visible.currency = visible.currency or currency
    zero = next((offer for offer in offers if offer.price == 0), None)
    if not zero or visible.price or visible.low:
        return visible
    if zero.availability in CANNOT_BE_ORDERED:
        return Pricing(note=("no_price", "The product is out of stock, and its price is set to 0."))
    return Pricing(zero.source, 0.0, currency=visible.currency)


def _reconcile(markup: Pricing, visible: Pricing, shown: VisiblePrices) -> Pricing:
    """The markup's single price, unless the page shows that it is not what a buyer pays."""
    assert markup.price is not None
    roles = shown.roles_of(markup.price)
    if visible.price == markup.price:
        markup.list_price = markup.list_price or visible.list_price
    elif visible.low == markup.price and visible.high:
        return visible
    elif visible.price and not roles & {"price", "regular"}:
        if "struck" in roles and visible.price < markup.price:
            visible.list_price = markup.price
            visible.note = ("markup_outdated", "The markup has the struck-through price.")
            return visible
        if any(abs(markup.price - visible.price * factor) < 1e-6 for factor in _SCALE_ERRORS):
            return visible
        message = f"The markup says {markup.price:g}, but the page shows {visible.price:g}."
        markup.note = visible.note = ("price_differs", message)
        assert shown.best is not None
        is_taxed = any(abs(markup.price * (1 + t / 100) - visible.price) < 0.011 for t in _TAXES)
        if not roles and (is_taxed or shown.best.score >= OVERRULING_SCORE):
            return visible
    return markup
