"""Weighs the markup's offers against the visible price. A wrong price is worse than none."""

from dataclasses import dataclass

from batchscraper.contracts.builtin import CANNOT_BE_ORDERED
from batchscraper.extract.fields.currencies import currency_code, may_mean
from batchscraper.extract.fields.facts import Facts
from batchscraper.extract.product.offers import Offer
from batchscraper.extract.product.shown_price import SURE, Shown

SHOWN = "page text"
UNMISTAKABLE = 4.5  # the score at which the page's price overrules the markup's
_TAXES = (5, 7, 8, 10, 15, 16, 18, 19, 20, 21, 22, 23, 24, 25, 27)  # per cent
_SLIPS = (100, 1000, 0.01, 0.001)  # markup in cents, or a separator taken the wrong way


@dataclass(slots=True)
class Pricing:
    source: str = SHOWN
    price: float | None = None
    low: float | None = None
    high: float | None = None
    list_price: float | None = None
    currency: str | None = None
    note: tuple[str, str] | None = None  # a warning's code and message


def narrow(offers: list[Offer], shown: Shown) -> list[Offer]:
    """The offers that the page presents: new ones, at the price shown, that can be ordered."""
    priced = [offer for offer in offers if offer.price or offer.low] or offers
    offers = [offer for offer in priced if not offer.is_used] or priced
    best = shown.best
    if len({offer.currency for offer in offers} - {None}) > 1:
        sign = (best and best.amount.sign) or ""
        currencies = [offer.currency for offer in offers if offer.currency]
        currency = next((code for code in currencies if may_mean(sign, code)), currencies[0])
        offers = [offer for offer in offers if offer.currency == currency]
    if best and best.score >= SURE and not (best.is_minimum or best.up_to or shown.rival):
        offers = [offer for offer in offers if offer.price == best.value] or offers
    return [offer for offer in offers if offer.availability not in CANNOT_BE_ORDERED] or offers


def decide(offers: list[Offer], shown: Shown, facts: Facts, needed_score: float) -> Pricing:
    visible = _visible(shown, facts, needed_score)
    values = [v for o in offers for v in ([o.price] if o.price else [o.low, o.high]) if v]
    if not values:
        return _without_markup(offers, visible)
    first = offers[0]
    marked = Pricing(first.source, currency=next(filter(None, (o.currency for o in offers)), None))
    sign = (shown.best and shown.best.amount.sign) or ""
    if marked.currency and (not sign or may_mean(sign, marked.currency)):
        visible.currency = marked.currency
    marked.currency = marked.currency or visible.currency
    if min(values) == max(values) and first.price:
        marked.price, marked.list_price = first.price, first.list_price
        return _checked(marked, visible, shown)
    if visible.price and min(values) <= visible.price <= max(values):
        return visible
    marked.low = min(values)
    marked.high = max(values) if max(values) > marked.low else None
    marked.note = _RANGE
    return marked


_RANGE = ("price_range", "The page gives a range of prices, and the URL selects no variant.")


def _visible(shown: Shown, facts: Facts, needed_score: float) -> Pricing:
    best, pricing = shown.best, Pricing()
    if not best or best.score < needed_score:
        seen = "The page's amounts are not clearly this product's price."
        pricing.note = ("unsure", seen) if shown.tags else ("no_price", "The page shows no price.")
        return pricing
    signs = (tag.amount.sign for tag in [best, *shown.tags] if tag.value == best.value)
    pricing.currency = currency_code(next(filter(None, signs), ""), facts)
    if best.up_to or best.is_minimum:
        pricing.low, pricing.high, pricing.note = best.value, best.up_to, _RANGE
    elif shown.rival:
        both = f"{best.value:g} and {shown.rival.value:g}"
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


def _checked(marked: Pricing, visible: Pricing, shown: Shown) -> Pricing:
    """The markup's single price, unless the page shows that it is not what a buyer pays."""
    assert marked.price is not None
    roles = shown.roles_of(marked.price)
    if visible.price == marked.price:
        marked.list_price = marked.list_price or visible.list_price
    elif visible.low == marked.price and visible.high:
        return visible
    elif visible.price and not roles & {"price", "regular"}:
        if "struck" in roles and visible.price < marked.price:
            visible.list_price = marked.price
            visible.note = ("markup_outdated", "The markup has the struck-through price.")
            return visible
        if any(abs(marked.price - visible.price * slip) < 1e-6 for slip in _SLIPS):
            return visible
        message = f"The markup says {marked.price:g}, but the page shows {visible.price:g}."
        marked.note = visible.note = ("price_differs", message)
        assert shown.best is not None
        is_taxed = any(abs(marked.price * (1 + t / 100) - visible.price) < 0.011 for t in _TAXES)
        if not roles and (is_taxed or shown.best.score >= UNMISTAKABLE):
            return visible
    return marked
