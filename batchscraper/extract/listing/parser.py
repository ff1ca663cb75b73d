"""The listing contract's parser, which joins what the cards show with what the markup says."""

from urllib.parse import urlsplit

from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.listing.card_fields import items_in_cards
from batchscraper.extract.listing.cards import Cards
from batchscraper.extract.listing.item import ListedItem
from batchscraper.extract.listing.markup import items_in_markup


def find_items(context: PageContext, cards: Cards) -> tuple[list[ListedItem], str]:
    """The page's items, each once, and their source."""
    shown = _distinct(items_in_cards(cards, context))
    marked = _distinct(items_in_markup(context, cards.links))
    by_key = {_key(item): item for item in marked}
    shared = sum(_key(item) in by_key for item in shown)
    # Scripts may draw all but the first cards, or all but a carousel.
    if len(marked) > len(shown) and (shared or len(marked) > 2 * len(shown)):
        by_key = {_key(item): item for item in shown}
        return [_completed(by_key.get(_key(item), item), item) for item in marked], "markup"
    return [_completed(item, by_key.get(_key(item), item)) for item in shown], "page cards"


def _distinct(items: list[ListedItem]) -> list[ListedItem]:
    """Carousels repeat their cards, and a page may have a grid and a list of the same items."""
    first: dict[tuple[str, str], ListedItem] = {}
    for item in items:
        first.setdefault((item.url, item.title), item)
    return list(first.values())


def _key(item: ListedItem) -> str:
    """Cards link through the collection, and markup does not. A script's query names the item."""
    address = urlsplit(item.url)
    last = address.path.rstrip("/").rpartition("/")[2]
    return (
        f"{last}?{address.query}"
        if not last or last.endswith((".php", ".aspx"))
        else item.url.partition("?")[0].rstrip("/").rpartition("/")[2]
    )


def _completed(shown: ListedItem, marked: ListedItem) -> ListedItem:
    """What a buyer sees comes first."""
    if shown.price is None and marked.price is not None:
        shown.price, shown.list_price, shown.note = marked.price, marked.list_price, marked.note
    if shown.price == marked.price:
        shown.currency = marked.currency or shown.currency
    shown.availability = shown.availability or marked.availability
    shown.image = shown.image or marked.image
    return shown
