"""Tells a page that lists products, as a category or a search does, from a product's own."""

from enum import Enum, auto

from batchscraper.extract.dom.structured_data import first_text
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.heading import main_heading, overlap, page_titles
from batchscraper.extract.listing.cards import Cards
from batchscraper.extract.listing.markup import items_in_markup
from batchscraper.extract.listing.paging import next_page
from batchscraper.extract.listing.repetition import is_in_carousel
from batchscraper.extract.product import weights
from batchscraper.extract.product.buy_button import has_buy_button
from batchscraper.extract.product.confidence import has_sort_controls, is_under_heading
from batchscraper.extract.product.main_product import main_products
from batchscraper.extract.product.offers import meta_offer, offers_of
from batchscraper.extract.product.related_products import RelatedProducts
from batchscraper.extract.product.visible_price import VisiblePrices, read_visible_prices
from batchscraper.extract.product.visible_text import VisibleText

FEWEST_ITEMS = 2
# A list is the page's subject if it has this share of the text below the heading,
MOST_TEXT = 0.4
# or this share and no more characters than this before it.
SOME_TEXT, SHORT_INTRODUCTION = 0.1, 1200
FEATURE_CHARACTERS = 1000  # of the box of an item that a category shows first
_LISTING_TYPES = frozenset({"CollectionPage", "SearchResultsPage"})


class PageType(Enum):
    """What a shop's page is about."""

    PRODUCT = auto()
    LISTING = auto()
    UNCLEAR = auto()


def page_type(
    context: PageContext,
    related: RelatedProducts | None = None,
    cards: Cards | None = None,
    visible: VisibleText | None = None,
) -> PageType:
    """A product with markup is told at once. The other arguments save finding them again."""
    related = related or RelatedProducts(context, main_heading(context))
    is_declared = _is_declared(context)
    if not is_declared and _has_own_offer(context, related):
        return PageType.PRODUCT
    cards = cards or Cards(context)
    if not visible or visible.reach != weights.FAR:
        visible = VisibleText(context, related, weights.FAR)
    shown = read_visible_prices(visible, context, None)
    best = shown.best
    has_price = bool(best and best.score >= weights.MIN_SCORE and not cards.holds(best.element))
    if has_price and _is_featured(shown, visible, cards):
        return PageType.LISTING
    is_buyable = has_price and has_buy_button(visible, context)
    has_own_price = has_price and is_under_heading(shown, visible)
    if has_own_price and is_buyable:
        return PageType.PRODUCT
    if len(cards.found) < FEWEST_ITEMS:
        has_items = len(items_in_markup(context, cards.links)) >= FEWEST_ITEMS
        is_only_result = bool(cards.found) and has_sort_controls(visible)
        is_list = (is_declared or has_items or is_only_result) and not has_own_price
    else:
        # Shops give a product with variants this type too.
        is_group = context.meta.get("og:type") == ["product.group"] and not has_own_price
        is_list = (
            is_declared
            or is_group
            or has_sort_controls(visible)
            or (not (has_own_price or is_buyable) and _leads(cards, related, has_price, context))
        )
    return PageType.LISTING if is_list else PageType.UNCLEAR


def _is_featured(shown: VisiblePrices, visible: VisibleText, cards: Cards) -> bool:
    """Whether the likeliest price stands under a heading of its own, above a long list."""
    if not (shown.best and visible.heading) or len(cards.found) < FEWEST_ITEMS:
        return False
    for box in visible.nearest_elements(shown.best.element, weights.WIDER_LEVELS):
        title = box.select_one("h2, h3, h4")
        if title and len(box.text) < FEATURE_CHARACTERS:
            is_other = overlap(title.text, visible.heading.text) < 1 and cards.links.key_of(box)
            return bool(is_other) and cards.place_below(visible.heading)[1] >= MOST_TEXT
    return False


def _leads(cards: Cards, related: RelatedProducts, has_price: bool, context: PageContext) -> bool:
    """Whether the list is most of the page, or the first thing on it."""
    introduction, share = cards.place_below(related.heading)
    if introduction is None:
        return share >= MOST_TEXT and not has_price
    if share >= MOST_TEXT or next_page(context):
        return True  # a price above such a list is a filter's or an advertisement's
    comes_first = share >= SOME_TEXT and introduction <= SHORT_INTRODUCTION
    return comes_first and not (has_price or is_in_carousel(cards.found[0].element))


def _is_declared(context: PageContext) -> bool:
    return any(not _LISTING_TYPES.isdisjoint(item.types) for item in context.items if not item.path)


def _has_own_offer(context: PageContext, related: RelatedProducts) -> bool:
    """A range is none: categories are marked up as a product too, for stars in search results."""
    titles = [related.heading.text] if related.heading else page_titles(context)
    products = main_products(context, related)
    # A category's only markup may be its first item's.
    names = [name for each in products if (name := first_text(each.properties.get("name")))]
    fits = (overlap(name, title) for name in names for title in titles)
    if max(fits, default=1) <= weights.LEAST_FIT:
        return False
    offers = [offer for product in products for offer in offers_of(product, context)]
    return any(offer.price is not None or not offer.low for offer in offers) or any(
        offer.price for offer in meta_offer(context)
    )
