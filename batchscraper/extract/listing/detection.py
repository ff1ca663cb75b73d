"""Whether a page lists products, as a category or a search does, and is none itself."""

from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.heading import main_heading
from batchscraper.extract.listing.cards import Cards
from batchscraper.extract.listing.markup import items_in_markup
from batchscraper.extract.listing.paging import next_page
from batchscraper.extract.listing.repetition import is_in_carousel
from batchscraper.extract.product.buy_button import has_buy_button
from batchscraper.extract.product.confidence import has_sort_controls, is_under_heading
from batchscraper.extract.product.main_product import main_products
from batchscraper.extract.product.offers import meta_offer, offers_of
from batchscraper.extract.product.related_products import RelatedProducts
from batchscraper.extract.product.visible_price import MIN_SCORE, read_visible_prices
from batchscraper.extract.product.visible_text import FAR, VisibleText

FEWEST_ITEMS = 2
# A list is the page's subject if it has this share of the text below the heading,
MOST_TEXT = 0.4
# or this share and no more characters than this before it.
SOME_TEXT, SHORT_INTRODUCTION = 0.1, 1200
_LISTING_TYPES = frozenset({"CollectionPage", "SearchResultsPage"})


def is_listing(context: PageContext) -> bool:
    """Whether the page's subject is a list of products. A product with markup is told at once."""
    if not context.page.dom:
        return False
    related = RelatedProducts(context, main_heading(context))
    is_declared = _is_declared(context)
    if not is_declared and _has_own_offer(context, related):
        return False
    cards = Cards(context)
    visible = VisibleText(context, related, FAR)
    shown = read_visible_prices(visible, context, None)
    has_price = bool(shown.best and shown.best.score >= MIN_SCORE)
    has_own_price = has_price and is_under_heading(shown, visible)
    if len(cards.found) < FEWEST_ITEMS:
        has_items = len(items_in_markup(context, cards.links)) >= FEWEST_ITEMS
        return (is_declared or has_items) and not has_own_price
    if shown.best and cards.holds(shown.best.element):
        has_price = has_own_price = False
    if has_own_price and has_buy_button(visible, context):
        return False
    # Shops give a product with variants this type too, so it counts only beside a list.
    is_group = context.meta.get("og:type") == ["product.group"] and not has_own_price
    if is_declared or is_group or has_sort_controls(visible):
        return True
    introduction, share = cards.place_below(related.heading)
    if introduction is None:
        return share >= MOST_TEXT and not has_price
    if share >= MOST_TEXT or next_page(context):
        # A price above such a list is a featured item's, or a filter's.
        return not (has_own_price or (has_price and has_buy_button(visible, context)))
    comes_first = share >= SOME_TEXT and introduction <= SHORT_INTRODUCTION
    return comes_first and not (has_price or is_in_carousel(cards.found[0].element))


def _is_declared(context: PageContext) -> bool:
    return any(not _LISTING_TYPES.isdisjoint(item.types) for item in context.items if not item.path)


def _has_own_offer(context: PageContext, related: RelatedProducts) -> bool:
    """A range is none: categories are marked up as a product too, for stars in search results."""
    offers = [o for product in main_products(context, related) for o in offers_of(product, context)]
    return any(offer.price is not None or not offer.low for offer in offers) or any(
        offer.price for offer in meta_offer(context)
    )
