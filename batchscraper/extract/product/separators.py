"""Corrects a product's prices where 1,299 on the page or "1.299" in its markup has decimals.

Both are first read as thousands. The evidence is that of `fields.separators`, but only this
product's offers and the amounts near its name count.
"""

from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import currency_code
from batchscraper.extract.fields.separators import (
    MAY_HAVE_THREE_DECIMALS,
    THOUSAND,
    WITH_COMMA,
    Evidence,
    marks_in,
)
from batchscraper.extract.product.offers import Offer
from batchscraper.extract.product.price_tags import PriceTag
from batchscraper.extract.product.visible_price import VisiblePrices


def settle_separators(
    offers: list[Offer], shown: VisiblePrices, currency: str | None, context: PageContext
) -> float | None:
    """Correct the amounts that prove to be decimals. Returns the price if it stays in doubt."""
    with_comma = [
        tag
        for tag in shown.tags
        if WITH_COMMA.fullmatch(tag.amount.digits)
        and (currency or currency_code(tag.amount.sign or "", context)) in MAY_HAVE_THREE_DECIMALS
    ]
    mark = _decimal_mark(with_comma, offers, shown, context) if with_comma else "."
    if mark == ",":
        for tag in with_comma:
            tag.value, tag.up_to = tag.value / THOUSAND, _scaled(tag.up_to)
    elif not mark and shown.best and shown.best in with_comma:
        return shown.best.value

    unclear = [offer for offer in offers if offer.may_be_decimal]
    values = [value for offer in unclear if (value := offer.price or offer.low)]
    if not values or shown.tags_of(values):
        return None
    is_decimal = bool(shown.tags_of([value / THOUSAND for value in values]))
    for offer in unclear:
        amounts = offer.price, offer.low, offer.high, offer.list_price
        scaled = (_scaled(amount) if is_decimal else None for amount in amounts)
        offer.price, offer.low, offer.high, offer.list_price = scaled
    return None if is_decimal else values[0]


def _decimal_mark(
    with_comma: list[PriceTag], offers: list[Offer], shown: VisiblePrices, context: PageContext
) -> str | None:
    evidence = Evidence(
        marks_in(tag.amount for tag in shown.tags),
        {offer.price for offer in offers if offer.price and not offer.may_be_decimal},
        {offer.price for offer in offers if offer.price and offer.may_be_decimal},
        context.locale[0],
    )
    values = {tag.value for tag in with_comma}
    return evidence.decimal_mark(values, with_comma[0].amount.is_sign_last)


def _scaled(amount: float | None) -> float | None:
    return amount and amount / THOUSAND
