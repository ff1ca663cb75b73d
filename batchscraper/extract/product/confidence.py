"""Signs that an amount on a page is not the price of the page's own product."""

from math import inf

from batchscraper.contracts.builtin import CANNOT_BE_ORDERED
from batchscraper.extract.fields.facts import Facts
from batchscraper.extract.product import vocabulary
from batchscraper.extract.product.offers import Offer
from batchscraper.extract.product.shown_price import SURE, Shown
from batchscraper.extract.product.visible_text import View

MANY_CARDS = 12
_NO_PRODUCT = ("CollectionPage", "SearchResultsPage", "Article", "NewsArticle", "BlogPosting")


def needed_score(
    offers: list[Offer], shown: Shown, view: View, availability: str | None, *, is_other_page: bool
) -> float:
    """What the visible price must score to be believed."""
    if _is_free(offers, view):
        return inf
    is_near = is_under_heading(shown, view)
    # What is gone or free often has no price, so a faint one is likely another product's.
    may_have_none = availability in CANNOT_BE_ORDERED or any(o.price == 0 for o in offers)
    score = SURE + 2 if may_have_none and not is_near else SURE
    if is_other_page and (_is_list(view) or not availability):
        return score + 3
    return score + 1.5 if is_other_page and not is_near else score


def is_under_heading(shown: Shown, view: View) -> bool:
    return bool(shown.best and 0 <= shown.best.amount.start - view.anchor <= 200)


def _is_free(offers: list[Offer], view: View) -> bool:
    """Markup's 0 is mostly a placeholder. If the page says "Free" too, its prices are extras'."""
    is_zero = bool(offers) and all(offer.price == 0 for offer in offers)
    return is_zero and any(vocabulary.FREE_PRODUCT.match(line.lower()) for _, line in view.lines)


def _is_list(view: View) -> bool:
    """Reviews can be sorted too, but further down."""
    near = (line for start, line in view.lines if 0 <= start - view.anchor < 150)
    return any(vocabulary.LISTING.search(line[:40].lower()) for line in near)


def is_about_other_things(facts: Facts, view: View) -> bool:
    """A category or a review names prices, and has none of its own."""
    kinds = {kind for item in facts.items if not item.under for kind in item.types}
    return not kinds.isdisjoint(_NO_PRODUCT) or view.elsewhere.cards >= MANY_CARDS or _is_list(view)
