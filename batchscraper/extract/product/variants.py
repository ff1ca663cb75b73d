"""A product's variants, and the one that its price, SKU and stock are to describe."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from batchscraper.contracts.field_types import CANNOT_BE_ORDERED
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import may_mean
from batchscraper.extract.fields.parsed import Found
from batchscraper.extract.product import weights
from batchscraper.extract.product.offers import Offer, is_gtin
from batchscraper.extract.product.visible_price import VisiblePrices


@dataclass(slots=True)
class Selection:
    """The offers that a row describes, and what the page shows of them."""

    offers: list[Offer]
    others: list[Offer]  # the rest of the markup's
    by_url: bool = False  # the URL selects them
    # Until a script has run, many pages show their first variant whichever the URL selects.
    shows_other_variant: bool = False
    is_shown: bool = True  # whether the page is known to show these offers
    is_withdrawn: bool = False  # the URL asks for a variant that the page does not have
    is_unmatched: bool = False  # the page shows one price, which none of the variants has

    def foreign(self, field: str) -> set[str]:
        """The values of `sku` or `gtin` that belong to other variants, or to one of a range."""
        own = {getattr(offer, field) for offer in self.offers}
        others = {getattr(offer, field) for offer in self.others}
        is_range = len(own) > 1 and len({offer.price for offer in self.offers}) > 1
        return (others | own if is_range else others - own) - {None}


def select_offers(
    marked: list[Offer], shown: VisiblePrices, text: str, context: PageContext
) -> Selection:
    """The offers that the URL selects; else those that the page presents in `text`."""
    selected = selected_by_url(marked, context)
    if len(selected) == len(marked) > 1 and _asks_for_another(marked, context):
        return Selection([], marked, is_shown=False, is_withdrawn=True)
    offers = _presented(selected, shown, text)
    kept = set(map(id, offers))
    selection = Selection(offers, [offer for offer in marked if id(offer) not in kept])
    prices = {offer.price for offer in selected}
    selection.is_unmatched = len(prices) > 1 and shown.one_price not in (None, *prices)
    if len(selected) < len(marked):
        price = shown.best.value if shown.best else None
        is_ours, is_theirs = (
            price is not None and any(offer.price == price for offer in each)
            for each in (offers, selection.others)
        )
        selection.by_url = True
        selection.shows_other_variant = is_theirs and not is_ours
        printed = _printed(marked, text)
        is_printed = bool(printed) and id(printed[0]) in kept
        selection.is_shown = (is_ours and not is_theirs) or (is_printed and is_ours)
    return selection


def selected_by_url(offers: list[Offer], context: PageContext) -> list[Offer]:
    """The offers that the address picks out, as with ?variant=2; else all of them."""
    here = urlsplit(context.page.capture.final_url)
    asked = urlsplit(context.page.capture.url)
    parameters = {*parse_qsl(here.query), *parse_qsl(asked.fragment)}
    values = {value for _, value in parameters} | {asked.fragment}

    def fit(offer: Offer) -> int:
        there = urlsplit(context.absolute(offer.url or "") or "") if offer.url else None
        if there and there.path.rstrip("/") == here.path.rstrip("/"):
            own = {*parse_qsl(there.query)}
            if there.fragment and there.fragment == asked.fragment:
                return weights.FIT_BY_FRAGMENT
            if own <= parameters and (own or offer.sku not in values):
                return weights.FIT_BY_PATH + weights.FIT_PER_PARAMETER * len(own)
        return weights.FIT_BY_SKU if offer.sku and offer.sku in values else 0

    fits = [fit(offer) for offer in offers] if len(offers) > 1 else [0] * len(offers)
    best = max(fits, default=0)
    return [offer for offer, score in zip(offers, fits, strict=True) if score == best]


def _asks_for_another(marked: list[Offer], context: PageContext) -> bool:
    """Whether the variants' URLs differ in a parameter, and the listed one has an id of its own."""
    asked = parse_qsl(urlsplit(context.page.capture.url).query)
    for key, value in (pair for pair in asked if pair[1].isdigit()):
        queries = (urlsplit(context.absolute(offer.url or "") or "").query for offer in marked)
        offered = {dict(parse_qsl(query)).get(key) for query in queries} - {None}
        if len(offered) > 1 and value not in offered:
            # Markup may leave out variants that the page has. After = it only repeats the URL.
            return not re.search(rf"{value}(?<![=\w]{value})(?!\w)", context.page.source)
    return False


def _presented(offers: list[Offer], shown: VisiblePrices, text: str) -> list[Offer]:
    """New ones, at the price shown, with the SKU that is printed, that can be ordered."""
    priced = [offer for offer in offers if offer.price or offer.low] or offers
    offers = [offer for offer in priced if not offer.is_used] or priced
    best = shown.best
    offers = _in_one_currency(offers, (best and best.amount.sign) or "")
    if shown.one_price is not None:
        at_price = [offer for offer in offers if offer.price == shown.one_price]
        offers = at_price or _printed(offers, text) or offers
    if len({offer.price for offer in offers}) == 1:
        offers = _printed(offers, text) or offers
    return [offer for offer in offers if offer.availability not in CANNOT_BE_ORDERED] or offers


def _printed(offers: list[Offer], text: str) -> list[Offer]:
    """The offers of the one SKU, among several, that the page prints."""
    skus = {offer.sku for offer in offers if offer.sku and len(offer.sku) > 2}
    printed = skus.intersection(re.findall(r"\w(?:[\w./-]*\w)?", text)) if len(skus) > 1 else ()
    return [offer for offer in offers if offer.sku in printed] if len(printed) == 1 else []


def _in_one_currency(offers: list[Offer], sign: str) -> list[Offer]:
    """Of offers in several currencies, those in the currency of the sign, or else the first."""
    currencies = [offer.currency for offer in offers if offer.currency]
    if len(set(currencies)) <= 1:
        return offers
    currency = next((code for code in currencies if may_mean(sign, code)), currencies[0])
    return [offer for offer in offers if offer.currency == currency]


def list_variants(marked: list[Offer], currency: str | None, context: PageContext) -> Found | None:
    """The members of `variants`: the offers that the markup tells apart, if there are several."""
    if len(marked) < 2:
        return None
    found: dict[tuple[str | None, ...], dict[str, Any]] = {}
    in_currency = [offer for offer in marked if offer.currency in (None, currency)] or marked
    for offer in in_currency:
        url = context.absolute(offer.url) if offer.url else None
        price = offer.price if offer.price and offer.price > 0 else None
        variant = {
            "title": offer.name,
            "url": url if url and url.startswith("http") else None,
            "sku": offer.sku,
            "gtin": offer.gtin if offer.gtin and is_gtin(offer.gtin) else None,
            "price": price,
            "list_price": offer.list_price if price and (offer.list_price or 0) > price else None,
            "currency": offer.currency or currency,
            "availability": offer.availability,
        }
        if not offer.is_used:
            found.setdefault((offer.sku, offer.url, offer.name, offer.gtin), variant)
    return (list(found.values()), marked[0].source) if len(found) > 1 else None
