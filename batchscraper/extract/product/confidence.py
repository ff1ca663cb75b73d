"""How much evidence a visible price needs, by the kind of page that it is on."""

from math import inf

from batchscraper.contracts.field_types import CANNOT_BE_ORDERED
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.product import vocabulary, weights
from batchscraper.extract.product.offers import Offer
from batchscraper.extract.product.visible_price import VisiblePrices
from batchscraper.extract.product.visible_text import VisibleText

_NO_PRODUCT = ("CollectionPage", "SearchResultsPage", "Article", "NewsArticle", "BlogPosting")


def needed_score(
    offers: list[Offer],
    shown: VisiblePrices,
    visible: VisibleText,
    availability: str | None,
    *,
    is_non_product: bool,
) -> float:
    """The score that the visible price needs in order to be accepted."""
    if _is_free(offers, visible):
        return inf
    is_near = is_under_heading(shown, visible)
    # What is gone or free often has no price, so a faint one is likely another product's.
    may_have_none = availability in CANNOT_BE_ORDERED or any(o.price == 0 for o in offers)
    score = weights.MIN_SCORE + weights.DOUBT_IF_GONE_OR_FREE * (may_have_none and not is_near)
    if is_non_product and (has_sort_controls(visible) or not availability):
        return score + weights.DOUBT_IN_LIST
    return score + weights.DOUBT_IN_ARTICLE if is_non_product and not is_near else score


def is_under_heading(shown: VisiblePrices, visible: VisibleText) -> bool:
    return bool(
        shown.best and 0 <= shown.best.amount.start - visible.heading_end <= weights.UNDER_HEADING
    )


def _is_free(offers: list[Offer], visible: VisibleText) -> bool:
    """Markup's 0 is mostly a placeholder. If the page says "Free" too, its prices are extras'."""
    is_zero = bool(offers) and all(offer.price == 0 for offer in offers)
    return is_zero and any(vocabulary.FREE_PRODUCT.match(line.lower()) for _, line in visible.lines)


def has_sort_controls(visible: VisibleText) -> bool:
    """Whether sort controls follow the heading. Reviews have them too, but further down."""
    near = (
        line
        for start, line in visible.lines
        if 0 <= start - visible.heading_end < weights.SORT_CONTROLS
    )
    return any(vocabulary.LISTING.search(line[:40].lower()) for line in near)


def is_non_product_page(context: PageContext, visible: VisibleText) -> bool:
    """Whether the page is a category or a review, which names prices but has none of its own."""
    kinds = {kind for item in context.items if not item.path for kind in item.types}
    return (
        not kinds.isdisjoint(_NO_PRODUCT)
        or visible.related.card_count >= weights.MANY_CARDS
        or has_sort_controls(visible)
    )
