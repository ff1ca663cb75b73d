"""Chooses the price among the amounts of a card."""

from itertools import pairwise

from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import currency_code
from batchscraper.extract.fields.numbers import multiplier
from batchscraper.extract.fields.separators import THOUSAND, price_readings
from batchscraper.extract.listing.item import FROM_PRICE, ListedItem
from batchscraper.extract.product import weights
from batchscraper.extract.product.price_tags import PriceTag
from batchscraper.extract.product.shown_text import ShownText
from batchscraper.extract.product.visible_price import classified_tags


def read_prices(items: list[ListedItem], texts: list[ShownText], context: PageContext) -> None:
    """Set each item's price, former price and currency from the text of its card."""
    cards = [_amounts(item, shown, context) for item, shown in zip(items, texts, strict=True)]
    # A maker's list gives its "list price" and no other.
    has_no_other = not any(map(_best, cards))
    for item, shown, tags in zip(items, texts, cards, strict=True):
        listed = (tag for tag in tags if tag.role == "struck" and not tag.element.closest("del, s"))
        if best := next(listed, None) if has_no_other else _best(tags):
            _put_price(item, best, tags, shown, context)


def _amounts(item: ListedItem, shown: ShownText, context: PageContext) -> list[PriceTag]:
    """Without those in the title, and without bare numbers if an amount has a sign."""
    title = shown.text.find(item.title)
    in_title = range(title, title + len(item.title)) if title >= 0 else ()
    tags = classified_tags(shown, context, None)
    tags = [tag for tag in tags if tag.value and tag.amount.start not in in_title]
    tags = [tag for tag in tags if tag.amount.sign] or tags
    for tag in tags:
        has_decimals = price_readings(tag.amount, context) == (tag.value / THOUSAND,)
        if has_decimals and multiplier(shown.text, tag.amount) == 1:
            tag.value /= THOUSAND
    return tags


def _put_price(
    item: ListedItem, best: PriceTag, tags: list[PriceTag], shown: ShownText, context: PageContext
) -> None:
    former = [t.value for t in tags if t.role in ("struck", "regular")]
    if lower := _reduced(best, tags, shown.text):
        best, former = lower, [best.value]
    item.currency = currency_code(best.amount.sign or "", context)
    if len(readings := price_readings(best.amount, context)) > 1 and best.value in readings:
        item.doubt_price(readings)
        return
    item.price = best.value
    item.list_price = next((value for value in former if value > best.value), None)
    if best.is_minimum or best.up_to:
        item.note = FROM_PRICE


def _reduced(best: PriceTag, tags: list[PriceTag], text: str) -> PriceTag | None:
    """A lower price right beside the best, which a style sheet then strikes through."""
    for first, second in pairwise(tags):
        other = second if first is best else first if second is best else None
        if other and not text[first.amount.end : second.amount.start].strip():
            is_lower = best.value / weights.DEEPEST_REDUCTION < other.value < best.value
            is_current = other.role == "price" or other.is_only_named_old
            if is_lower and is_current and other.amount.sign == best.amount.sign:
                return other
    return None


def _best(tags: list[PriceTag]) -> PriceTag | None:
    current = [tag for tag in tags if tag.role == "price"]
    candidates = current or [tag for tag in tags if tag.role == "regular"]
    if not candidates and len({tag.value for tag in tags}) == 1:
        # A former price needs a present one. Themes give the only price such class names too.
        candidates = [tag for tag in tags if tag.is_only_named_old]
    return max(candidates, key=lambda tag: tag.score, default=None)
