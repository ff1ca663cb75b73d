"""The listing contract's parser, which joins what the cards show with what the markup says."""

from collections import Counter
from urllib.parse import urlsplit

from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.field_reader import MAX_MEMBERS
from batchscraper.extract.fields.heading import heading_text, main_heading, overlap
from batchscraper.extract.fields.metadata import put_request_fields
from batchscraper.extract.fields.parsed import Parsed
from batchscraper.extract.listing.card_fields import items_in_cards
from batchscraper.extract.listing.cards import Cards
from batchscraper.extract.listing.detection import PageType, page_type
from batchscraper.extract.listing.item import ListedItem
from batchscraper.extract.listing.markup import items_in_markup
from batchscraper.extract.listing.paging import next_page
from batchscraper.extract.product.related_products import RelatedProducts

_NO_PRICE = ("no_price", "The item shows no price.")
_SCRIPT_ENDINGS = (".php", ".asp", ".aspx", ".jsp", ".cfm")


def parse_listing(context: PageContext, parsed: Parsed) -> None:
    """Find the page's title, its items and its next page."""
    heading, cards = main_heading(context), Cards(context)
    put_request_fields(context, parsed)
    title = heading_text(heading) if heading and not cards.holds(heading) else ""
    parsed.put("title", (title, "page heading") if title else (context.page.title, "page title"))
    if page_type(context, RelatedProducts(context, heading), cards) is PageType.PRODUCT:
        parsed.warn("items", "is_product", "The page is one product's, not a list.")
        return
    parsed.put("next_page", next_page(context))
    items, source = _find_items(context, cards)
    if len(items) > MAX_MEMBERS:
        raise ValueError(f"items has {len(items)} members, and the limit is {MAX_MEMBERS}")
    if not items:
        parsed.warn("items", "no_items", "The page has no list of items.")
        parsed.wants_browser = bool(context.select("script[src]"))
        return
    parsed.put("items", ([item.fields() for item in items], source))
    for index, item in enumerate(items):
        if note := item.note or (_NO_PRICE if item.price is None else None):
            parsed.warn(f"items.{index}.price", *note)


def _find_items(context: PageContext, cards: Cards) -> tuple[list[ListedItem], str]:
    """The page's items, each once, and their source."""
    shown = _distinct(items_in_cards(cards, context))
    marked = _distinct(items_in_markup(context, cards.links))
    by_key = _by_key(marked, shown)
    shared = sum(_key(item) in by_key for item in shown)
    # Scripts may draw all but the first cards, or all but a carousel.
    if len(marked) > len(shown) and (shared or len(marked) > 2 * len(shown)):
        by_key = _by_key(shown, marked)
        return [_completed(by_key.get(_key(item), item), item) for item in marked], "markup"
    return [_completed(item, by_key.get(_key(item), item)) for item in shown], "page cards"


def _distinct(items: list[ListedItem]) -> list[ListedItem]:
    """Carousels repeat their cards, and a page may have a grid and a list of the same items."""
    first: dict[tuple[str, str], ListedItem] = {}
    for item in items:
        first.setdefault((item.url, item.title), item)
    return list(first.values())


def _by_key(items: list[ListedItem], others: list[ListedItem]) -> dict[str, ListedItem]:
    """The items whose key is theirs alone in both lists: variants and /p/1/view share one."""
    ours, theirs = Counter(map(_key, items)), Counter(map(_key, others))
    return {_key(i): i for i in items if ours[_key(i)] == 1 and theirs[_key(i)] <= 1}


def _key(item: ListedItem) -> str:
    """Cards link through the collection, and markup does not. A script's query names the item."""
    address = urlsplit(item.url)
    last = address.path.rstrip("/").rpartition("/")[2]
    return f"{last}?{address.query}" if not last or last.endswith(_SCRIPT_ENDINGS) else last


def _completed(shown: ListedItem, marked: ListedItem) -> ListedItem:
    """What a buyer sees comes first."""
    if not overlap(shown.title, marked.title):  # a brand or a badge
        shown.title = marked.title
    if shown.price is None and (marked.price is not None or marked.note):
        shown.price, shown.list_price, shown.note = marked.price, marked.list_price, marked.note
    if shown.price == marked.price:
        shown.currency = marked.currency or shown.currency
    shown.availability = shown.availability or marked.availability
    shown.image = shown.image or marked.image
    return shown
