"""Decides whether 1,299 on the page and "1.299" in its markup are thousands or decimals.

Both are first read as thousands, which they mostly are. But fuel and small parts are priced to
three decimals, and some shops write every price so in their markup: "19.000".
"""

import re

from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import currency_code
from batchscraper.extract.fields.numbers import DECIMAL_COMMA_LANGUAGES, MAY_HAVE_THREE_DECIMALS
from batchscraper.extract.product.offers import Offer
from batchscraper.extract.product.price_tags import PriceTag
from batchscraper.extract.product.visible_price import VisiblePrices

_THOUSAND = 1000
_WITH_COMMA = re.compile(r"[1-9]\d{0,2},\d{3}")
_DECIMAL_MARK = re.compile(r"([.,])\d\d$")


def settle_separators(
    offers: list[Offer], shown: VisiblePrices, currency: str | None, context: PageContext
) -> float | None:
    """Correct the amounts that prove to be decimals. Returns the price if it stays in doubt."""
    with_comma = [
        tag
        for tag in shown.tags
        if _WITH_COMMA.fullmatch(tag.amount.digits)
        and (currency or currency_code(tag.amount.sign or "", context)) in MAY_HAVE_THREE_DECIMALS
    ]
    mark = _decimal_mark(with_comma, offers, shown, context) if with_comma else "."
    if mark == ",":
        for tag in with_comma:
            tag.value, tag.up_to = tag.value / _THOUSAND, _scaled(tag.up_to)
    elif not mark and shown.best and shown.best in with_comma:
        return shown.best.value

    unclear = [offer for offer in offers if offer.may_be_decimal]
    values = [value for offer in unclear if (value := offer.price or offer.low)]
    if not values or shown.tags_of(values):
        return None
    is_decimal = bool(shown.tags_of([value / _THOUSAND for value in values]))
    for offer in unclear:
        amounts = offer.price, offer.low, offer.high, offer.list_price
        scaled = (_scaled(amount) if is_decimal else None for amount in amounts)
        offer.price, offer.low, offer.high, offer.list_price = scaled
    return None if is_decimal else values[0]


def _decimal_mark(
    with_comma: list[PriceTag], offers: list[Offer], shown: VisiblePrices, context: PageContext
) -> str | None:
    """By the markup, the page's other amounts, then its language. None if they leave it open."""
    values = {tag.value for tag in with_comma}
    if any(offer.price in values and not offer.may_be_decimal for offer in offers):
        return "."
    marks = {found[1] for tag in shown.tags if (found := _DECIMAL_MARK.search(tag.amount.digits))}
    if len(marks) == 1:
        return marks.pop()
    decimals = {value / _THOUSAND for value in values}
    markup_has_dot = any(offer.price in values | decimals for offer in offers)
    language = context.locale[0]
    if language in DECIMAL_COMMA_LANGUAGES:
        return "," if markup_has_dot else None
    # A sign after the number goes with a decimal comma.
    is_sign_last = with_comma[0].amount.is_sign_last
    if not (markup_has_dot and is_sign_last):
        return "."
    return None if language else ","


def _scaled(amount: float | None) -> float | None:
    return amount and amount / _THOUSAND
