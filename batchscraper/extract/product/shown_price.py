"""The price that a visitor reads beside the product's name."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from batchscraper.extract.fields.facts import Facts
from batchscraper.extract.product import vocabulary as words
from batchscraper.extract.product.price_tags import Tag, find_tags
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.visible_text import View

SURE = 2.0  # the score that a price needs to be believed without markup
CLEAR_LEAD = 0.25
NEIGHBOURING = 60  # characters between prices of one offer


@dataclass(slots=True)
class Shown:
    tags: list[Tag] = field(default_factory=list)
    best: Tag | None = None
    rival: Tag | None = None  # another price that is about as likely
    struck: Tag | None = None  # the higher, former price beside the best

    def roles_of(self, value: float) -> set[str]:
        return {tag.role for tag in self.tags if abs(tag.value - value) < 0.0051}


def read_shown(view: View, facts: Facts, currency: str | None) -> Shown:
    tags = find_tags(view, facts, currency)
    _join_ranges(tags, view.text)
    _settle_neighbours(tags, view.text)
    prices = [tag for tag in tags if tag.role in ("price", "regular")]
    _compare(prices, view)
    if not prices:
        return Shown(tags)
    best = max(prices, key=lambda tag: tag.score)
    rivals = (t for t in prices if t.value != best.value and t.score > best.score - CLEAR_LEAD)
    former = (t for t in tags if t.role == "struck" and t.value > best.value and _beside(t, best))
    return Shown(tags, best, next(rivals, None), next(former, None))


def _compare(prices: list[Tag], view: View) -> None:
    """A page repeats its own price in several forms, and lists other prices in one form."""
    forms = [" ".join(map(names_of, view.lineage(tag.element, 2))).strip() for tag in prices]
    values_in, forms_of = defaultdict(set), defaultdict(set)
    for tag, form in zip(prices, forms, strict=True):
        values_in[form].add(tag.value)
        forms_of[tag.value].add(form)
    for tag, form in zip(prices, forms, strict=True):
        link = tag.element.closest("a[href]")
        tag.score += (
            0.3 * (len(forms_of[tag.value]) > 1)
            - (min(2.5, 0.75 * max(0, len(values_in[form]) - 2)) if form else 0)
            - 1.0 * bool(link and view.elsewhere.leads_away(link))
            - 2.0 * (tag.value == 0)
            + 1.0 * (len(forms_of) == 1 and _leads_to_buying(tag, view))
        )


def _leads_to_buying(tag: Tag, view: View) -> bool:
    following = view.text[tag.amount.end : tag.amount.end + 80].lower().split("\n")
    is_below = tag.amount.start >= view.anchor
    return is_below and any(words.BUY.search(line.strip()) for line in following)


def _beside(one: Tag, other: Tag) -> bool:
    first, second = sorted((one, other), key=lambda tag: tag.amount.start)
    return second.amount.start - first.amount.end <= NEIGHBOURING


def _join_ranges(tags: list[Tag], text: str) -> None:
    for low, high in pairwise(tags):
        if low.value < high.value and words.RANGE_JOINT.fullmatch(
            text, low.amount.end, high.amount.start
        ):
            low.up_to, high.role = high.value, "other"


def _settle_neighbours(tags: list[Tag], text: str) -> None:
    """Of two prices side by side, the higher is a former one, struck through by a style sheet."""
    prices = [tag for tag in tags if tag.role in ("price", "regular") and tag.value]
    for pair in pairwise(prices):
        low, high = sorted(pair, key=lambda tag: tag.value)
        if low.value == high.value or not _beside(low, high) or "struck" in (low.role, high.role):
            continue
        between = text[pair[0].amount.end : pair[1].amount.start]
        is_bare = not any(map(str.isalnum, between)) and low.amount.sign == high.amount.sign
        if high is pair[0] and words.REDUCED_TO.fullmatch(between.lower()):
            high.role, low.score = "struck", max(low.score, high.score)
        elif low.role == "regular" and high.role == "price":
            low.role = "other"  # without tax, or for members
        elif low.role == "price" and low.value > high.value / 5:
            is_alike = names_of(low.element) == names_of(high.element)
            if high.role == "regular" or (is_bare and not is_alike):
                high.role, low.score = "struck", max(low.score, high.score)
