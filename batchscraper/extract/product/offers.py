"""A product's offers in markup: one for each variant, seller or currency."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from batchscraper.contracts.paths import flat
from batchscraper.extract.dom.structured_data import Item, first_text, types_of
from batchscraper.extract.fields.availability import availability_in_markup
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import currency_code
from batchscraper.extract.fields.numbers import amounts, to_price
from batchscraper.extract.fields.separators import MAY_HAVE_THREE_DECIMALS, WITH_DOT

MAX_OFFERS = 2000
GTIN_PROPERTIES = ("gtin13", "gtin12", "gtin14", "gtin8", "gtin", "ean", "upc", "isbn")
_PRICES = ("price", "lowPrice")
_LIST_PRICE = re.compile(r"list|strike|msrp|srp|regular", re.IGNORECASE)
_PART_OF_PRICE = re.compile(r"instal|down|fee|delivery|payment|minimum", re.IGNORECASE)
Node = dict[str, Any]


@dataclass(slots=True)
class Offer:
    """One offer in structured data or Open Graph: a price or range, and its availability."""

    source: str
    price: float | None = None
    low: float | None = None
    high: float | None = None
    list_price: float | None = None
    currency: str | None = None
    availability: str | None = None
    sku: str | None = None
    gtin: str | None = None
    url: str | None = None
    is_used: bool = False
    name: str | None = None
    may_be_decimal: bool = False  # its price is written "1.299", and was read as 1299


def offers_of(item: Item, context: PageContext) -> list[Offer]:
    """A product's offers: its variants' if these have prices, else its own."""
    product = item.properties
    variants = [v for v in flat(product.get("hasVariant")) if isinstance(v, dict)][:MAX_OFFERS]
    offers = list(
        islice((o for v in variants for o in _offers(v, item.syntax, context)), MAX_OFFERS)
    )
    if any(offer.price or offer.low for offer in offers):
        return offers
    return list(_offers(product, item.syntax, context))


def meta_offer(context: PageContext) -> list[Offer]:
    """Open Graph's price, as one offer."""

    def text(*names: str) -> str | None:
        found = context.first_meta(*(f"{p}:{name}" for name in names for p in ("product", "og")))
        return found[0] if found else None

    currency = currency_code(text("sale_price:currency", "price:currency") or "", context)
    sale, regular, original = (
        _money(text(*names), currency, context)[0]
        for names in (
            ["sale_price:amount"],
            ["price:amount", "price"],
            ["original_price:amount", "price:standard_amount"],
        )
    )
    stock = availability_in_markup(text("availability") or "")
    if not (sale or regular or stock):
        return []
    former = original or (regular if sale else None)
    offer = Offer("open graph", sale or regular, None, None, former, currency, stock)
    offer.may_be_decimal = _may_be_decimal(text("sale_price:amount", "price:amount"), offer)
    return [offer]


def is_gtin(code: str) -> bool:
    """Whether the code has a GTIN's length and a right check digit."""
    if not (code.isascii() and code.isdigit() and len(code) in (8, 12, 13, 14) and int(code)):
        return False
    return sum(int(d) * (3 if i % 2 else 1) for i, d in enumerate(reversed(code))) % 10 == 0


def _offers(product: Node, syntax: str, context: PageContext) -> Iterator[Offer]:
    listed = [o for o in flat(product.get("offers") or product.get("offerDetails")) if _is_node(o)]
    if not listed and ("price" in product or "lowPrice" in product):
        listed = [product]
    for node in listed[:MAX_OFFERS]:
        inner = [o for o in flat(node.get("offers")) if _is_node(o)][:MAX_OFFERS]
        offers = [_offer({**node, "lowPrice": None, **o}, product, syntax, context) for o in inner]
        whole = _offer(node, product, syntax, context)
        prices = [offer.price for offer in offers if offer.price]
        # The listed offers may be only some of those that the range covers.
        is_whole = prices and min(prices) <= (whole.low or math.inf)
        yield from offers if is_whole and max(prices) >= (whole.high or 0) else [whole]


def _is_node(value: Any) -> bool:
    return isinstance(value, dict)


def _offer(node: Node, product: Node, syntax: str, context: PageContext) -> Offer:
    specifications = [s for s in flat(node.get("priceSpecification")) if _is_node(s)][:20]
    thing: Node = next(filter(_is_node, flat(node.get("itemOffered"))), {})

    def text(*names: str) -> str | None:
        holders = (node, *specifications, thing, product)
        return next(filter(None, (first_text(h.get(n)) for h in holders for n in names)), None)

    currency = currency_code(text("priceCurrency", "currency") or "", context)
    price, signed = _money(node.get("price"), currency, context)
    offer = Offer(
        syntax,
        price,
        low=_money(node.get("lowPrice"), currency, context)[0],
        high=_money(node.get("highPrice"), currency, context)[0],
        currency=currency or signed,
        availability=availability_in_markup(_availability(node) or _availability(product)),
        sku=text("sku"),
        gtin=text(*GTIN_PROPERTIES),
        url=text("url") or first_text(product.get("@id")),
        is_used=bool(re.search("Used|Refurb|Damaged", text("itemCondition") or "")),
        name=next(filter(None, (first_text(h.get("name")) for h in (node, thing, product))), None),
    )
    stated = [_money(value, currency, context)[0] for value in flat(node.get("price"))][:20]
    if len(distinct := set(filter(None, stated))) > 1:
        offer.price, offer.low, offer.high = None, min(distinct), max(distinct)
    _apply_specifications(specifications, offer, context)
    if offer.low and offer.low == offer.high and not offer.price:
        offer.price = offer.low
    if offer.low and offer.high and offer.low < offer.high and "AggregateOffer" in types_of(node):
        offer.price = None
    holders = (node, *specifications)
    written = (next(flat(holder.get(key)), None) for holder in holders for key in _PRICES)
    offer.may_be_decimal = _may_be_decimal(next(filter(None, written), None), offer)
    return offer


def _may_be_decimal(written: Any, offer: Offer) -> bool:
    is_unclear = isinstance(written, str) and bool(WITH_DOT.fullmatch(written.strip()))
    return is_unclear and offer.currency in MAY_HAVE_THREE_DECIMALS


def _availability(node: Node) -> str:
    value = next(flat(node.get("availability")), "")
    text = str(value.get("@id", "") if isinstance(value, dict) else value)
    return {"true": "InStock", "false": "OutOfStock"}.get(text.lower(), text)


def _apply_specifications(specifications: list[Node], offer: Offer, context: PageContext) -> None:
    """Complete the offer from its priceSpecification items."""
    for specification in sorted(specifications, key=_last_if_special):
        kind = " ".join(
            [
                *types_of(specification),
                *(
                    first_text(specification.get(k)) or ""
                    for k in ("priceType", "priceComponentType")
                ),
            ]
        )
        price = _money(specification.get("price"), offer.currency, context)[0]
        is_conditional = specification.keys() & {"validForMemberTier", "billingDuration"}
        per: Node = next(filter(_is_node, flat(specification.get("referenceQuantity"))), {})
        if (
            _PART_OF_PRICE.search(kind)
            or is_conditional
            or first_text(per.get("unitCode")) not in (None, "C62", "H87", "EA")
        ):
            continue
        if _LIST_PRICE.search(kind):
            offer.list_price = offer.list_price or price
        elif price and "SalePrice" in kind and offer.price and price < offer.price:
            offer.price, offer.list_price = price, offer.price
        elif not offer.price and price is not None:
            offer.price = price
        elif not offer.price:
            offer.low = (
                offer.low or _money(specification.get("minPrice"), offer.currency, context)[0]
            )
            offer.high = (
                offer.high or _money(specification.get("maxPrice"), offer.currency, context)[0]
            )
    if offer.price is None and offer.low is None:
        offer.price, offer.list_price = offer.list_price, None


def _last_if_special(specification: Node) -> tuple[bool, bool]:
    """A price for several pieces, or without tax, counts only where there is no other."""
    quantity: Node = next(filter(_is_node, flat(specification.get("eligibleQuantity"))), {})
    is_for_several = first_text(quantity.get("minValue")) not in (None, "0", "1", "1.0")
    return is_for_several, str(specification.get("valueAddedTaxIncluded")).lower() == "false"


def _money(
    value: Any, currency: str | None, context: PageContext
) -> tuple[float | None, str | None]:
    """A price in markup, and the currency if the value has a sign."""
    value = next(flat(value), None)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return (float(value) if abs(value) < 1e15 else None), None
    text = (first_text(value) or "")[:200]
    found = list(amounts(text))
    found = [amount for amount in found if amount.sign] or found
    if not found or len({amount.digits for amount in found}) > 1:
        return None, None
    signed = currency_code(found[0].sign, context) if found[0].sign else None
    price = to_price(found[0].digits, currency or signed)
    return (-price if price and text.startswith("-") else price), signed
