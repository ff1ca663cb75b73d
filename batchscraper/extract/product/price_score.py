"""Scores an amount as the product's price, by its names, its label and its place."""

import re

from batchscraper.extract.fields.numbers import Amount
from batchscraper.extract.product import vocabulary, weights
from batchscraper.extract.product.shown_text import ShownText

_LETTER = re.compile(r"[^\W\d]")


def score_as_price(
    amount: Amount, shown: ShownText, names: list[str], label: str, line: str
) -> float:
    """`names` are those of the amount's element and its ancestors, and `line` holds the amount."""
    near = " ".join(names[: weights.NEAR_LEVELS])
    is_named = bool(vocabulary.PRICE_NAME.search(near))
    is_named_further_out = not is_named and bool(vocabulary.PRICE_NAME.search(" ".join(names)))
    # Terms may follow a price on its line.
    letters = 0 if is_named and " " not in label.strip() else len(_LETTER.findall(line[:200]))
    return (
        weights.BASE_SCORE
        + weights.NAMED_PRICE * is_named
        + weights.NAMED_PRICE_FURTHER_OUT * is_named_further_out
        + weights.NAMED_CURRENT * bool(vocabulary.CURRENT_NAME.search(near))
        + weights.LABELLED_PRICE * bool(vocabulary.PRICE_LABEL.search(label))
        + weights.SHORT_LINE * (letters <= weights.SHORT_LINE_LETTERS)
        + weights.LONG_LINE * (letters > weights.LONG_LINE_LETTERS)
        + weights.NO_SIGN * (amount.sign is None)
        + weights.IN_SWATCH * bool(re.search("swatch|seller", near))
        - _cost_of_distance(amount, shown)
    )


def is_price_tag(names: list[str], before: str, after: str) -> bool:
    """Whether an amount is set as a price, by its names or its label, or by standing alone."""
    label = before[-weights.CLOSE_BEFORE :]
    if any("seller" in name for name in names):
        return False  # one of several sellers' offers
    near = " ".join(names[: weights.NEAR_LEVELS])
    if vocabulary.PRICE_NAME.search(near) or vocabulary.PRICE_LABEL.search(label):
        return True
    return _letters_around(before, after) <= weights.BARE_LETTERS


def is_in_sentence(before: str, after: str) -> bool:
    """Platforms give every amount the class of a price, also in a note about shipping."""
    is_labelled = vocabulary.PRICE_LABEL.search(before[-weights.CLOSE_BEFORE :])
    return not is_labelled and _letters_around(before, after) > weights.SENTENCE_LETTERS


def _letters_around(before: str, after: str) -> int:
    words = vocabulary.FROM_LABEL.sub("", before) + vocabulary.WITH_TAX.sub("", after)
    return len(_LETTER.findall(words))


def _cost_of_distance(amount: Amount, shown: ShownText) -> float:
    if not shown.heading:
        return weights.NO_HEADING + amount.start / weights.NO_HEADING_UNIT
    distance = amount.start - shown.heading_end
    if distance < 0:
        above = shown.heading_end - amount.end
        distance = weights.ABOVE_HEADING + weights.ABOVE_HEADING_FACTOR * above
    cost: float = (distance / weights.DISTANCE_UNIT) ** weights.DISTANCE_POWER
    return min(weights.MOST_FOR_DISTANCE, cost)
