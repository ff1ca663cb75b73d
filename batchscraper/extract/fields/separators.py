"""Decides whether 1,299 and 1.299 are thousands or decimals, by the rest of their page.

They mostly are thousands. But fuel and small parts are priced to three decimals, and some shops
write every price so in their markup: "19.000".
"""

import re
from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from batchscraper.contracts.paths import flat
from batchscraper.extract.dom.text import set_of, text_of
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import currency_code
from batchscraper.extract.fields.numbers import Amount, amounts, to_number, to_price

THOUSAND = 1000
DECIMAL_COMMA_LANGUAGES = set_of(
    "bg ca cs da de el es et fi fr hr hu id is it lt lv nb nl nn no pl pt ro ru sk sl sr sv tr uk "
    "vi"
)
# Currencies written with a decimal comma, whose unit is worth enough for a third decimal to matter.
MAY_HAVE_THREE_DECIMALS = set_of("EUR BGN BRL PLN RON")
WITH_COMMA = re.compile(r"[1-9]\d{0,2},\d{3}")
WITH_DOT = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_DECIMAL_MARK = re.compile(r"[.,](?=\d\d$)|(?<=^0)[.,]")
_PRICE_META = ("product:price:amount", "og:price:amount")

# What an amount can mean: nothing, one value, or two if the page leaves it open, lower first.
Readings = tuple[float, ...]


class Evidence(NamedTuple):
    """What a page tells of its decimal mark."""

    marks: set[str]  # of its amounts that can be read in one way only
    clear_prices: set[float]  # in its markup
    dotted_prices: set[float]  # in its markup as "1.299", and read as thousands
    language: str

    def decimal_mark(self, values: set[float], is_sign_last: bool) -> str | None:
        """The mark, given the amounts written as 1,299. None if the evidence leaves it open."""
        if not values.isdisjoint(self.clear_prices):
            return "."
        if len(self.marks) == 1:
            return next(iter(self.marks))
        markup_has_dot = any(
            value in self.dotted_prices or value / THOUSAND in self.clear_prices for value in values
        )
        if self.language in DECIMAL_COMMA_LANGUAGES:
            return "," if markup_has_dot else None
        # A sign after the number goes with a decimal comma.
        if not (markup_has_dot and is_sign_last):
            return "."
        return None if self.language else ","


def marks_in(found: Iterable[Amount]) -> set[str]:
    """The decimal marks that these amounts leave no doubt about."""
    return {mark[0] for amount in found if (mark := _DECIMAL_MARK.search(amount.digits))}


def price_readings(amount: Amount, context: PageContext) -> Readings:
    """The values that an amount of this page can have."""
    digits = amount.digits
    currency = currency_code(amount.sign, context) if amount.sign else context.default_currency
    if (value := to_price(digits, currency)) is None:
        return ()
    if value < THOUSAND or (currency and currency not in MAY_HAVE_THREE_DECIMALS):
        return (value,)
    if WITH_COMMA.fullmatch(digits) and (currency or not amount.sign):
        return _numbers_of(context).with_comma(amount, value)
    if WITH_DOT.fullmatch(digits) and not amount.sign:
        return _numbers_of(context).with_dot(digits, value)
    return (value,)


def markup_readings(thousands: float, context: PageContext) -> Readings:
    """The values that a price can have which the markup writes as "1.299"."""
    return _numbers_of(context).shown_of(thousands)


def language_mark(context: PageContext) -> str:
    return "," if context.locale[0] in DECIMAL_COMMA_LANGUAGES else "."


def number_mark(text: str, context: PageContext) -> str:
    """The decimal mark of a plain number: its language's, but a dot if it is only in markup."""
    mark, number = language_mark(context), text.strip().lstrip("-")
    if mark == "," and WITH_DOT.fullmatch(number) and number not in _numbers_of(context).text:
        return "."
    return mark


def either(readings: Readings) -> str:
    return " or ".join(f"{value:g}" for value in readings)


class _PageNumbers:
    """A page's text, amounts and marked-up prices. Few pages have a number that needs them."""

    def __init__(self, context: PageContext) -> None:
        page = context.page
        text = text_of(page.dom.body, as_price=True) if page.dom else page.source
        self.text = "" if page.kind in ("json", "xml") else text  # what people read
        signed = {each.digits: each for each in amounts(text) if each.sign}
        marks = marks_in(signed.values())
        self._evidence = Evidence(marks, *_marked_prices(context), context.locale[0])
        self._shown: dict[str, Readings] = {}  # of the amounts with a sign, by their digits
        with_comma = {}
        for digits, amount in signed.items():
            currency = currency_code(amount.sign or "", context)
            if value := to_price(digits, currency):
                self._shown[digits] = (value,)
                if WITH_COMMA.fullmatch(digits) and currency in MAY_HAVE_THREE_DECIMALS:
                    with_comma[amount] = value
        # A page has one decimal mark, so what settles one of its amounts settles all.
        is_sign_last = any(amount.is_sign_last for amount in with_comma)
        self._mark = self._evidence.decimal_mark({*with_comma.values()}, is_sign_last)
        self._shown |= {each.digits: self._by_mark(value) for each, value in with_comma.items()}
        self._clear = {readings[0] for readings in self._shown.values() if len(readings) == 1}

    def with_comma(self, amount: Amount, thousands: float) -> Readings:
        if not amount.sign and amount.digits in self._shown:  # its sign has its own element
            return self._shown[amount.digits]
        return self._by_mark(thousands)

    def _by_mark(self, thousands: float) -> Readings:
        both = thousands / THOUSAND, thousands
        return both if not self._mark else both[:1] if self._mark == "," else both[1:]

    def with_dot(self, digits: str, thousands: float) -> Readings:
        """For a number without a sign, which the page may show or only have in its markup."""
        if digits not in self.text:
            return self.shown_of(thousands)
        if self._evidence.language in DECIMAL_COMMA_LANGUAGES:
            return (thousands,)
        by_marks = thousands / THOUSAND if self._evidence.marks == {"."} else thousands
        return self._shown.get(digits, (by_marks,))

    def shown_of(self, thousands: float) -> Readings:
        both = thousands / THOUSAND, thousands
        return next(((value,) for value in reversed(both) if value in self._clear), both)


_known: WeakKeyDictionary[PageContext, _PageNumbers] = WeakKeyDictionary()


def _numbers_of(context: PageContext) -> _PageNumbers:
    if context not in _known:
        _known[context] = _PageNumbers(context)
    return _known[context]


def _marked_prices(context: PageContext) -> tuple[set[float], set[float]]:
    """The prices that can be read in one way only, and those written as "1.299"."""
    stated = [item.properties.get(key) for item in context.items for key in ("price", "lowPrice")]
    clear, dotted = set[float](), set[float]()
    for price in flat([stated, *map(context.meta.get, _PRICE_META)]):
        if isinstance(price, str):
            for amount in amounts(price[:200]):
                # Microdata may only repeat the 1,299 that is in question.
                if not WITH_COMMA.fullmatch(amount.digits) and (
                    value := to_number(amount.digits, None)
                ):
                    (dotted if WITH_DOT.fullmatch(amount.digits) else clear).add(value)
        elif isinstance(price, int | float):
            clear.add(price)
    return clear, dotted
