"""The price that a visitor reads beside the product's name."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.product import vocabulary
from batchscraper.extract.product.price_tags import PriceTag, find_price_tags
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.shown_text import ShownText
from batchscraper.extract.product.visible_text import VisibleText

MIN_SCORE = 2.0  # the score that a price needs to be believed without markup
CLEAR_LEAD = 0.25
NEIGHBOURING = 60  # characters between prices of one offer


@dataclass(slots=True)
class VisiblePrices:
    """The amounts near the product's name, and which of them is most likely its price."""

    tags: list[PriceTag] = field(default_factory=list)
    best: PriceTag | None = None
    runner_up: PriceTag | None = None  # another price that is about as likely
    struck: PriceTag | None = None  # the higher, former price beside the best

    def roles_of(self, value: float) -> set[str]:
        return {tag.role for tag in self.tags if abs(tag.value - value) < 0.0051}


def read_visible_prices(
    visible: VisibleText, context: PageContext, currency: str | None
) -> VisiblePrices:
    """Find the amounts in the visible text and rank them."""
    tags = classified_tags(visible, context, currency)
    prices = [tag for tag in tags if tag.role in ("price", "regular")]
    _score_by_repetition(prices, visible)
    if not prices:
        return VisiblePrices(tags)
    best = max(prices, key=lambda tag: tag.score)
    close = (t for t in prices if t.value != best.value and t.score > best.score - CLEAR_LEAD)
    former = (t for t in tags if t.role == "struck" and t.value > best.value and _beside(t, best))
    return VisiblePrices(tags, best, next(close, None), next(former, None))


def classified_tags(shown: ShownText, context: PageContext, currency: str | None) -> list[PriceTag]:
    """The amounts of a text, with the roles that their labels and their neighbours give them."""
    tags = find_price_tags(shown, context, currency)
    _join_ranges(tags, shown.text)
    _classify_neighbours(tags, shown.text)
    return tags


def _score_by_repetition(prices: list[PriceTag], visible: VisibleText) -> None:
    """Adjust scores: a page repeats its own price in several forms, and lists others in one."""
    forms = [
        " ".join(map(names_of, visible.nearest_elements(tag.element, 2))).strip() for tag in prices
    ]
    values_in, forms_of = defaultdict(set), defaultdict(set)
    for tag, form in zip(prices, forms, strict=True):
        values_in[form].add(tag.value)
        forms_of[tag.value].add(form)
    for tag, form in zip(prices, forms, strict=True):
        link = tag.element.closest("a[href]")
        tag.score += (
            0.3 * (len(forms_of[tag.value]) > 1)
            - (min(2.5, 0.75 * max(0, len(values_in[form]) - 2)) if form else 0)
            - 1.0 * bool(link and visible.related.links_to_other_page(link))
            - 2.0 * (tag.value == 0)
            + 1.0 * (len(forms_of) == 1 and _leads_to_buying(tag, visible))
        )


def _leads_to_buying(tag: PriceTag, visible: VisibleText) -> bool:
    following = visible.text[tag.amount.end : tag.amount.end + 80].lower().split("\n")
    is_below = tag.amount.start >= visible.heading_end
    return is_below and any(vocabulary.BUY.search(line.strip()) for line in following)


def _beside(one: PriceTag, other: PriceTag) -> bool:
    first, second = sorted((one, other), key=lambda tag: tag.amount.start)
    return second.amount.start - first.amount.end <= NEIGHBOURING


def _join_ranges(tags: list[PriceTag], text: str) -> None:
    for low, high in pairwise(tags):
        if low.value < high.value and vocabulary.RANGE_SEPARATOR.fullmatch(
            text, low.amount.end, high.amount.start
        ):
            low.up_to, high.role = high.value, "other"


def _classify_neighbours(tags: list[PriceTag], text: str) -> None:
    """Of two prices side by side, the higher is a former one, struck through by a style sheet."""
    prices = [tag for tag in tags if tag.role in ("price", "regular") and tag.value]
    for pair in pairwise(prices):
        low, high = sorted(pair, key=lambda tag: tag.value)
        if low.value == high.value or not _beside(low, high) or "struck" in (low.role, high.role):
            continue
        between = text[pair[0].amount.end : pair[1].amount.start]
        is_bare = not any(map(str.isalnum, between)) and low.amount.sign == high.amount.sign
        if high is pair[0] and vocabulary.REDUCED_TO.fullmatch(between.lower()):
            high.role, low.score = "struck", max(low.score, high.score)
        elif low.role == "regular" and high.role == "price":
            low.role = "other"  # without tax, or for members
        elif low.role == "price" and low.value > high.value / 5:
            is_alike = names_of(low.element) == names_of(high.element)
            if high.role == "regular" or (is_bare and not is_alike):
                high.role, low.score = "struck", max(low.score, high.score)
