"""The amounts of money near a product's name, each with its role and a score as the price."""

import re
from dataclasses import dataclass

from turbohtml import Element

from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import currency_code
from batchscraper.extract.fields.numbers import Amount, amounts, multiplier, to_multiple, to_price
from batchscraper.extract.fields.separators import language_mark
from batchscraper.extract.product import vocabulary, weights
from batchscraper.extract.product.price_score import is_in_sentence, is_price_tag, score_as_price
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.shown_text import ShownText


@dataclass(slots=True)
class PriceTag:
    """An amount of money on the page, with its role and its score as the price."""

    amount: Amount
    value: float
    element: Element
    # Or "struck", "regular" (yields to a lower price beside it), "net" (without tax), "other".
    role: str = "price"
    score: float = 0.0
    is_minimum: bool = False  # "from 20 €"
    up_to: float | None = None  # "20 € to 30 €"
    is_price_tag: bool = False  # it is named or labelled a price, or stands alone
    is_in_sentence: bool = False
    is_only_named_old: bool = False  # struck by a class name, and by nothing that a reader sees
    says_net: bool = False  # its label or its name says that it is without tax
    is_small: bool = False  # in small print, or named for tax


def find_price_tags(
    visible: ShownText, context: PageContext, currency: str | None
) -> list[PriceTag]:
    """Every amount of money in the visible text, classified and scored."""
    text, tags = visible.text, list[PriceTag]()
    codes: dict[str | None, str | None] = {None: currency}
    for amount in amounts(text):
        element = visible.element_at(text.index(amount.digits[0], amount.start))
        if not amount.sign and not _stands_alone(amount, text):
            continue
        names = [
            names_of(holder) for holder in visible.nearest_elements(element, weights.WIDER_LEVELS)
        ]
        if not amount.sign and not _is_unsigned_price(amount, text, names):
            continue
        if amount.sign not in codes:
            codes[amount.sign] = currency_code(amount.sign or "", context)
        value = to_price(amount.digits, currency or codes[amount.sign])
        # A letter in an element of its own is something else, such as a size.
        if (times := multiplier(text, amount)) > 1 and visible.element_at(amount.end) == element:
            value = to_multiple(amount.digits, language_mark(context), times)
        if value is None or (amount.sign in ("R", "DH") and not codes[amount.sign]):
            continue
        tag = PriceTag(amount, value, element)
        _classify(tag, visible, names, tags[-1].amount.end if tags else 0)
        tags.append(tag)
    return tags


def _stands_alone(amount: Amount, text: str) -> bool:
    before = text[max(0, amount.start - 2) : amount.start].rstrip(" ")
    after = text[amount.end : amount.end + 3].lstrip(" *")
    return before[-1:] in ("", "\n", ":", "|") and after[:1] in ("", "\n", "|")


def _is_unsigned_price(amount: Amount, text: str, names: list[str]) -> bool:
    """The sign may be drawn by CSS, or stand in a block of its own."""
    label = text[max(0, amount.start - weights.UNSIGNED_LABEL) : amount.start].lower()
    is_named = bool(vocabulary.PRICE_NAME.search(" ".join(names[: weights.NEAR_LEVELS])))
    is_count = re.search(r"qty|quantity|count|rating|percent", " ".join(names[:1]))
    has_cents = bool(re.search(r"\D\d\d$", amount.digits))
    is_labelled = bool(vocabulary.PRICE_LABEL.search(label)) and ":" in label
    return (is_named or is_labelled) and not is_count and (has_cents or len(amount.digits) > 1)


def _classify(tag: PriceTag, visible: ShownText, names: list[str], previous_end: int) -> None:
    """Set the tag's role and score from the words and element names around it."""
    text, start, end = visible.text, tag.amount.start, tag.amount.end
    line_start = text.rfind("\n", 0, start) + 1
    line_end = text.find("\n", end) % (len(text) + 1)
    before = text[max(line_start, previous_end, start - weights.LABEL_BEFORE) : start].lower()
    if not before.strip() and previous_end < line_start:
        before = _label_above(tag, visible, line_start, previous_end)
    after = text[end : min(line_end, end + weights.LABEL_AFTER)].lower()
    holders = visible.nearest_elements(tag.element, weights.WIDER_LEVELS)
    label, near = before[-weights.CLOSE_BEFORE :], " ".join(names[: weights.NEAR_LEVELS])
    line = text[line_start:line_end]
    tag.role = _role(before, after, names, holders)
    tag.is_minimum = bool(vocabulary.FROM_LABEL.search(before))
    tag.score = score_as_price(tag.amount, visible, names, label, line)
    tag.is_price_tag = is_price_tag(names, before, after)
    tag.is_in_sentence = is_in_sentence(before, after)
    tag.is_only_named_old = tag.role == "struck" and not (
        any(map(_is_struck, holders)) or vocabulary.STRUCK_LABEL.search(label)
    )
    tag.says_net = bool(
        vocabulary.NET_LABEL.search(label)
        or vocabulary.NET_LABEL.match(after.lstrip(" (*"))
        or vocabulary.NET_NAME.search(near)
    )
    tag.is_small = bool(vocabulary.SMALL_NAME.search(near) or tag.element.closest("small"))


def _role(before: str, after: str, names: list[str], holders: list[Element]) -> str:
    label = vocabulary.FREE_SHIPPING.split(before)[-1]
    excluded = vocabulary.NOT_PRICE_BEFORE.search(label)
    # In "Fast delivery. Price: $20" only the last sentence is the amount's label.
    if excluded and not re.search(r"[.!|] ", label[excluded.end() :]):
        return "other"
    if vocabulary.NOT_PRICE_AFTER.match(after) or vocabulary.NOT_PRICE_NAME.search(
        _describing_names(names)
    ):
        return "other"
    if any(e.tag == "label" and e.select_one('[type="checkbox"]') for e in holders):
        return "other"  # an extra to tick
    if (
        any(map(_is_struck, holders))
        or vocabulary.STRUCK_NAME.search(_describing_names(_own_names(holders)))
        or vocabulary.STRUCK_LABEL.search(before[-weights.CLOSE_BEFORE :])
    ):
        return "struck"
    is_named_regular = vocabulary.REGULAR_NAME.search(" ".join(names[: weights.NEAR_LEVELS]))
    close = before[-weights.CLOSE_BEFORE :]
    # In "Special Price $34 Regular Price $45" each label is the next amount's.
    if not (vocabulary.PRICE_LABEL.search(close) and vocabulary.PRICE_LABEL.search(after)):
        close += after[: weights.CLOSE_AFTER]
    if is_named_regular or vocabulary.REGULAR_LABEL.search(close):
        return "regular"
    return "price"


def _describing_names(names: list[str]) -> str:
    """The names without such as free-shipping and has-old-price, which describe no amount."""
    return re.sub(
        r"\b(?:has|no|with|without|show|free|and)-\S+",
        "",
        " ".join(names[: weights.DESCRIBING_LEVELS]),
    )


def _own_names(holders: list[Element]) -> list[str]:
    """The names of the elements that hold this amount and little else."""
    texts = [squeeze(holder.text[:1000]) for holder in holders]
    numbers = [len(re.findall(r"\d[\d.,]*", text)) for text in texts]
    return [
        names_of(holder)
        for holder, text, count in zip(holders, texts, numbers, strict=True)
        if len(text) <= len(texts[0]) + weights.OWN_ELEMENT_SLACK and count <= numbers[0] + 1
    ]


def _label_above(tag: PriceTag, visible: ShownText, line_start: int, previous_end: int) -> str:
    """Tables and lists put the label in the block before, within one small parent."""
    start = visible.text.rfind("\n", 0, max(0, line_start - 1)) + 1
    label = visible.text[start:line_start].strip().lower()
    if start < previous_end or len(label) > weights.LABEL_ABOVE:
        return ""
    if start < visible.heading_end <= line_start:
        return ""
    is_brief = len(label.split()) <= weights.LABEL_ABOVE_WORDS
    if vocabulary.FREE.search(label) and is_brief:  # "Free delivery" names no amount
        return ""
    element = visible.element_at(start)
    if (
        label.endswith((":", "："))
        or element.closest("th, dt")
        or len(label) <= weights.TINY_LABEL_ABOVE
    ):
        return label
    is_pair = not set(visible.nearest_elements(element, weights.DESCRIBING_LEVELS)).isdisjoint(
        visible.nearest_elements(tag.element, weights.DESCRIBING_LEVELS)
    )
    return label if is_pair and is_brief else ""


def _is_struck(element: Element) -> bool:
    return (
        element.tag in ("del", "s", "strike")
        or "line-through" in (element.attr("style") or "").lower()
        or element.attr("data-a-strike") == "true"
    )
