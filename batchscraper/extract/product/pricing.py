"""Chooses between the markup's price and the visible one. A wrong price is worse than none."""

from dataclasses import dataclass
from math import isclose

from batchscraper.contracts.field_types import CANNOT_BE_ORDERED
from batchscraper.extract.currency_signs import SHARED
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import currency_code, may_mean
from batchscraper.extract.fields.separators import THOUSAND
from batchscraper.extract.product import weights
from batchscraper.extract.product.offers import Offer
from batchscraper.extract.product.variants import Selection
from batchscraper.extract.product.visible_price import VisiblePrices, is_with_tax

PAGE_TEXT = "page text"
_RANGE = ("price_range", "The page gives a range of prices, and the URL selects no variant.")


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


def choose_price(
    selection: Selection, shown: VisiblePrices, context: PageContext, needed_score: float
) -> Pricing:
    """The price to report, given the offers in the markup and the prices on the page."""
    if selection.is_withdrawn:
        return Pricing(note=("price_differs", "The page no longer has the URL's variant."))
    offers = selection.offers
    visible = _visible_pricing(shown, context, needed_score)
    values = [v for o in offers for v in ([o.price] if o.price else [o.low, o.high]) if v]
    if not values:
        if selection.shows_other_variant:
            return Pricing(note=("no_price", "The variant that the URL selects has no price."))
        return _without_markup(offers, visible)
    first = offers[0]
    markup = Pricing(first.source, currency=next(filter(None, (o.currency for o in offers)), None))
    sign = (shown.best and shown.best.amount.sign) or ""
    if markup.currency and (not sign or may_mean(sign, markup.currency)):
        visible.currency = markup.currency
    markup.currency = markup.currency or visible.currency
    if min(values) == max(values) and first.price:
        markup.price, markup.list_price = first.price, first.list_price
    elif visible.price and any(_covers(offer, visible.price) for offer in offers):
        return visible
    else:
        markup.low, markup.note = min(values), _RANGE
        markup.high = max(values) if max(values) > markup.low else None
    if selection.shows_other_variant or not shown.best or shown.best.score < needed_score:
        return markup
    if selection.by_url and markup.price and markup.price == visible.low:
        return markup  # the range is that of all variants
    # Themes write the shop's home currency into the markup, whichever the amount is in.
    if markup.price and visible.price == markup.price and sign not in SHARED:
        markup.currency = visible.currency or markup.currency
    return _agreed(markup, visible) or _settled(markup, visible, shown, values, selection.by_url)


def unclear_price(thousands: float, currency: str | None) -> Pricing:
    """No price, as its separator may be a decimal one."""
    said = f"The price could be {_written(thousands / THOUSAND)} or {_written(thousands)}."
    return Pricing(currency=currency, note=("price_differs", said))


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
        both = f"{_written(best.value)} and {_written(shown.runner_up.value)}"
        pricing.note = ("unsure", f"The page shows {both}, and either could be the price.")
    else:
        pricing.price, pricing.list_price = best.value, shown.struck.value if shown.struck else None
    return pricing


def _covers(offer: Offer, price: float) -> bool:
    if offer.price:
        return offer.price == price
    return (offer.low or offer.high or 0) <= price <= (offer.high or offer.low or 0)


def _without_markup(offers: list[Offer], visible: Pricing) -> Pricing:
    currency = next(filter(None, (offer.currency for offer in offers)), None)
    visible.currency = visible.currency or currency
    zero = next((offer for offer in offers if offer.price == 0), None)
    if not zero or visible.price or visible.low:
        return visible
    if zero.availability in CANNOT_BE_ORDERED:
        return Pricing(note=("no_price", "The product is out of stock, and its price is set to 0."))
    return Pricing(zero.source, 0.0, currency=visible.currency)


def _agreed(markup: Pricing, visible: Pricing) -> Pricing | None:
    """The price, unless the page and the markup contradict each other."""
    if markup.price and visible.price == markup.price:
        markup.list_price = markup.list_price or visible.list_price
        return markup
    if markup.price and visible.low == markup.price and visible.high:
        return visible
    if visible.low:
        low, high = markup.price or markup.low or 0, markup.price or markup.high
        overlaps = (not high or visible.low <= high) and (not visible.high or low <= visible.high)
        return markup if overlaps else None
    return markup if markup.low and not markup.high and (visible.price or 0) > markup.low else None


def _settled(
    markup: Pricing, visible: Pricing, shown: VisiblePrices, values: list[float], by_url: bool
) -> Pricing:
    """The side that the evidence is on, where the page's likeliest price is not the markup's."""
    best = shown.best
    assert best
    marked = shown.tags_of(values)
    if any(tag.role in ("price", "regular") and shown.rivals_best(tag) for tag in marked):
        return markup
    said = f"The markup says {_written(min(values))}, but the page shows {_written(best.value)}."
    if visible.price and markup.price:
        if visible.price < markup.price and any(tag.role == "struck" for tag in marked):
            visible.list_price = markup.price
            visible.note = ("markup_outdated", "The markup has the struck-through price.")
            return visible
        is_scaled = any(isclose(markup.price, visible.price * f) for f in weights.SCALE_ERRORS)
        is_net = any(tag.role == "net" for tag in marked)
        is_taxed = best.is_price_tag and not marked and is_with_tax(markup.price, visible.price)
        if is_scaled or is_net or is_taxed:
            return visible
    # What the page shows may be its first variant's price, whichever the URL selects.
    is_unmistakable = best.score >= weights.OVERRULING_SCORE and not by_url
    is_disputed = any(tag.score >= best.score and not tag.is_in_sentence for tag in marked)
    if visible.price and is_unmistakable and not is_disputed:
        visible.note = ("markup_outdated", said) if visible.currency == markup.currency else None
        return visible
    # A price in another currency, or an amount in a sentence, contradicts nothing.
    if visible.currency not in (None, markup.currency) or not best.is_price_tag or not best.value:
        return markup
    return Pricing(currency=markup.currency, note=("price_differs", said))


def _written(amount: float) -> str:
    return f"{amount:.3f}".rstrip("0").rstrip(".")
