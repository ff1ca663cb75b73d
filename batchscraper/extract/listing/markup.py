"""The items of a listing in its structured data."""

from batchscraper.contracts.field_types import CAN_BE_ORDERED
from batchscraper.contracts.paths import flat
from batchscraper.extract.dom.structured_data import Item, first_text
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.separators import THOUSAND, markup_readings
from batchscraper.extract.listing.item import FROM_PRICE, ListedItem
from batchscraper.extract.listing.links import Links
from batchscraper.extract.product.main_product import is_product
from batchscraper.extract.product.offers import offers_of

_LISTING_PROPERTIES = frozenset(
    {"mainEntity", "itemListElement", "item", "hasPart", "about", "itemOffered", "offers"}
    | {"hasOfferCatalog", "mainContentOfPage"}
)


def items_in_markup(context: PageContext, links: Links) -> list[ListedItem]:
    """The products, each with a page of its own, of the syntax that has the most."""
    by_syntax: dict[str, list[ListedItem]] = {}
    in_list = set()
    for thing in context.items:
        is_member = _LISTING_PROPERTIES.issuperset(thing.path) and is_product(thing)
        if is_member and (item := _item(thing, context, links)):
            by_syntax.setdefault(thing.syntax, []).append(item)
            if "itemListElement" in thing.path:
                in_list.add(thing.syntax)
    # One product outside a list is the page's own, under another address.
    lists = [items for syntax, items in by_syntax.items() if len(items) > 1 or syntax in in_list]
    return max(lists, key=len, default=[])


def _item(thing: Item, context: PageContext, links: Links) -> ListedItem | None:
    product, offers = thing.properties, offers_of(thing, context)
    addresses = [first_text(product.get("url")), *(offer.url for offer in offers[:1])]
    url = next(filter(None, (links.resolve(each) for each in addresses if each)), None)
    if not (url and (title := first_text(product.get("name")))):
        return None
    item = ListedItem(title, url)
    picture = next(flat(product.get("image")), None)
    picture = (
        picture.get("url") or picture.get("contentUrl") if isinstance(picture, dict) else picture
    )
    item.image = context.absolute(text) if (text := first_text(picture)) else None
    stated = [offer.availability for offer in offers if offer.availability]
    item.availability = min(stated, key=lambda state: state not in CAN_BE_ORDERED, default=None)
    priced = [(value, offer) for offer in offers if (value := offer.price or offer.low)]
    if priced:
        item.price, offer = min(priced, key=lambda pair: pair[0])
        item.currency = offer.currency
        item.list_price = offer.list_price if (offer.list_price or 0) > item.price else None
        if not offer.price or len({value for value, _ in priced}) > 1:
            item.note = FROM_PRICE
        readings = markup_readings(item.price, context) if offer.may_be_decimal else (item.price,)
        if len(readings) > 1:
            item.doubt_price(readings)
        elif readings[0] != item.price:
            item.price = readings[0]
            item.list_price = item.list_price and item.list_price / THOUSAND
    return item
