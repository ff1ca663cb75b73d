"""The price that a visitor reads beside the product's name."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.product import vocabulary, weights
from batchscraper.extract.product.price_tags import PriceTag, find_price_tags
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.shown_text import ShownText
from batchscraper.extract.product.visible_text import VisibleText, once_per_text


@dataclass(slots=True)
class VisiblePrices:
    """The amounts near the product's name, and which of them is most likely its price."""

    tags: list[PriceTag] = field(default_factory=list)
    best: PriceTag | None = None
    runner_up: PriceTag | None = None  # another price that is about as likely
    struck: PriceTag | None = None  # the higher, former price beside the best

    @property
    def one_price(self) -> float | None:
        """The page's price, if it shows a clear one that is no range."""
        best = self.best
        if not best or best.is_minimum or best.up_to or self.runner_up:
            return None
        return best.value if best.score >= weights.MIN_SCORE else None

    def tags_of(self, values: list[float]) -> list[PriceTag]:
        """The places where the page shows one of these amounts."""
        distinct = set(values)
        return [
            t for t in self.tags if any(abs(t.value - v) < weights.SAME_AMOUNT for v in distinct)
        ]

    def rivals_best(self, tag: PriceTag) -> bool:
        """An amount in a sentence, such as a threshold for free shipping, rivals no price tag."""
        return not self.best or _plainness(tag) >= _plainness(self.best)


def _plainness(tag: PriceTag) -> int:
    return 0 if not tag.is_price_tag else 1 if tag.is_in_sentence else 2


@once_per_text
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
    close = (
        t for t in prices if t.value != best.value and t.score > best.score - weights.CLEAR_LEAD
    )
    former = (t for t in tags if t.role == "struck" and t.value > best.value and _beside(t, best))
    return VisiblePrices(tags, best, next(close, None), next(former, None))


def classified_tags(shown: ShownText, context: PageContext, currency: str | None) -> list[PriceTag]:
    """The amounts of a text, with the roles that their labels and their neighbours give them."""
    tags = find_price_tags(shown, context, currency)
    _join_ranges(tags, shown.text)
    _mark_net_prices(tags, shown.text)
    _classify_neighbours(tags, shown.text)
    return tags


def _score_by_repetition(prices: list[PriceTag], visible: VisibleText) -> None:
    """Adjust scores: a page repeats its own price in several forms, and lists others in one."""
    forms = [
        " ".join(map(names_of, visible.nearest_elements(tag.element, weights.NEAR_LEVELS))).strip()
        for tag in prices
    ]
    values_in, forms_of = defaultdict(set), defaultdict(set)
    for tag, form in zip(prices, forms, strict=True):
        values_in[form].add(tag.value)
        forms_of[tag.value].add(form)
    for tag, form in zip(prices, forms, strict=True):
        link = tag.element.closest("a[href]")
        listed = max(0, len(values_in[form]) - weights.FREELY_LISTED) if form else 0
        is_only = len(forms_of) == 1
        tag.score += (
            weights.REPEATED * (len(forms_of[tag.value]) > 1)
            + max(weights.MOST_FOR_LISTED, weights.PER_LISTED * listed)
            + weights.IN_LINK_AWAY * bool(link and visible.related.links_to_other_page(link))
            + weights.ZERO * (tag.value == 0)
            + weights.ONLY_AMOUNT_BEFORE_BUYING * (is_only and _leads_to_buying(tag, visible))
        )


def _leads_to_buying(tag: PriceTag, visible: VisibleText) -> bool:
    end = tag.amount.end
    following = visible.text[end : end + weights.BUYING_DISTANCE].lower().split("\n")
    is_below = tag.amount.start >= visible.heading_end
    return is_below and any(vocabulary.BUY.search(line.strip()) for line in following)


def _beside(one: PriceTag, other: PriceTag) -> bool:
    first, second = sorted((one, other), key=lambda tag: tag.amount.start)
    return second.amount.start - first.amount.end <= weights.NEIGHBOURING


def _join_ranges(tags: list[PriceTag], text: str) -> None:
    for low, high in pairwise(tags):
        if low.value < high.value and vocabulary.RANGE_SEPARATOR.fullmatch(
            text, low.amount.end, high.amount.start
        ):
            low.up_to, high.role = high.value, "other"


def is_with_tax(net: float, gross: float) -> bool:
    """Whether the two differ by exactly a usual rate of tax."""
    rates = weights.TAX_RATES
    return any(abs(net * (1 + rate / 100) - gross) < weights.TAX_ROUNDING for rate in rates)


def _mark_net_prices(tags: list[PriceTag], text: str) -> None:
    """Of a price without tax and one with it, side by side, a buyer pays the higher."""
    least, most = weights.GROSS_FACTORS
    current = [tag for tag in tags if tag.role in ("price", "regular") or tag.is_only_named_old]
    for pair in pairwise(current):
        low, high = sorted(pair, key=lambda tag: tag.value)
        between = text[pair[0].amount.end : pair[1].amount.start].lower()
        shares_label = "\n" not in between and vocabulary.NET_LABEL.search(between)
        if (high.says_net and not shares_label) or not _beside(low, high):
            continue
        is_exact = is_with_tax(low.value, high.value)
        # A price that is named old may be just that, beside a reduced one without tax.
        is_near = low.value * least <= high.value <= low.value * most and not high.is_only_named_old
        is_small = low.is_small and not high.is_small
        if (low.says_net and is_near) or ((low.says_net or is_small) and is_exact):
            low.role, high.score = "net", max(low.score, high.score)
            high.role = "regular" if high.is_only_named_old else high.role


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
        elif low.role == "price" and low.value > high.value / weights.DEEPEST_REDUCTION:
            is_alike = names_of(low.element) == names_of(high.element)
            if high.role == "regular" or (is_bare and not is_alike):
                high.role, low.score = "struck", max(low.score, high.score)
