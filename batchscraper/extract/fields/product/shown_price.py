"""The price that a visitor reads beside the product's name."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from turbohtml import Element

from batchscraper.extract.fields.currencies import currency_code
from batchscraper.extract.fields.facts import Facts
from batchscraper.extract.fields.numbers import Amount, amounts, to_price
from batchscraper.extract.fields.product import vocabulary as words
from batchscraper.extract.fields.product.elsewhere import names_of
from batchscraper.extract.fields.product.view import View

MAX_TAGS = 120
SURE = 2.0  # the score that a price needs to be believed without markup
CLEAR_LEAD = 0.25
NEIGHBOURING = 60  # characters between prices of one offer


@dataclass(slots=True)
class Tag:
    """An amount of money on the page."""

    amount: Amount
    value: float
    element: Element
    role: str = "price"  # or "struck", "regular" (yields to a lower price beside it), "other"
    score: float = 0.0
    is_minimum: bool = False  # "from 20 €"
    up_to: float | None = None  # "20 € to 30 €"


@dataclass(slots=True)
class Shown:
    tags: list[Tag] = field(default_factory=list)
    best: Tag | None = None
    rival: Tag | None = None  # another price that is about as likely
    struck: Tag | None = None  # the higher, former price beside the best

    def roles_of(self, value: float) -> set[str]:
        return {tag.role for tag in self.tags if abs(tag.value - value) < 0.0051}


def read_shown(view: View, facts: Facts, currency: str | None) -> Shown:
    tags = _tags(view, facts, currency)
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
            - 1.0 * bool(form and len(values_in[form]) > 2)
            - 1.0 * bool(link and view.elsewhere.leads_away(link))
            - 3.0 * (tag.value == 0)
        )


def _tags(view: View, facts: Facts, currency: str | None) -> list[Tag]:
    text, tags = view.text, list[Tag]()
    codes: dict[str | None, str | None] = {None: currency}
    for amount in amounts(text):
        element = view.element_at(text.index(amount.digits[0], amount.start))
        if not amount.sign and not _stands_alone(amount, text):
            continue
        names = [names_of(holder) for holder in view.lineage(element, 4)]
        if not amount.sign and not _is_unsigned_price(amount, text, names):
            continue
        if amount.sign not in codes:
            codes[amount.sign] = currency_code(amount.sign or "", facts)
        value = to_price(amount.digits, currency or codes[amount.sign])
        if value is None or (amount.sign == "R" and not codes["R"]):
            continue
        tag = Tag(amount, value, element)
        _judge(tag, view, names, tags[-1].amount.end if tags else 0)
        tags.append(tag)
    return sorted(
        sorted(tags, key=lambda t: abs(t.amount.start - view.anchor))[:MAX_TAGS], key=_start
    )


def _start(tag: Tag) -> int:
    return tag.amount.start


def _stands_alone(amount: Amount, text: str) -> bool:
    after = text[amount.end : amount.end + 3].lstrip(" *")
    return after[:1] in ("", "\n", "|") and text[max(0, amount.start - 2) : amount.start].rstrip(
        " "
    )[-1:] in ("", "\n", ":", "|")


def _is_unsigned_price(amount: Amount, text: str, names: list[str]) -> bool:
    """The sign may be drawn by CSS, or stand in a block of its own."""
    label = text[max(0, amount.start - 12) : amount.start].lower()
    is_named = bool(words.PRICE_NAME.search(" ".join(names[:2])))
    is_count = re.search(r"qty|quantity|count|rating|percent", " ".join(names[:1]))
    has_cents = bool(re.search(r"\D\d\d$", amount.digits))
    is_labelled = bool(words.PRICE_LABEL.search(label)) and ":" in label
    return (is_named or is_labelled) and not is_count and (has_cents or len(amount.digits) > 1)


def _judge(tag: Tag, view: View, names: list[str], previous_end: int) -> None:
    text, (start, end, _, sign) = view.text, tag.amount
    line_start = text.rfind("\n", 0, start) + 1
    line_end = text.find("\n", end) % (len(text) + 1)
    before = text[max(line_start, previous_end, start - 45) : start].lower()
    if not before.strip() and previous_end < line_start:
        before = _label_above(tag, view, line_start, previous_end)
    after = text[end : min(line_end, end + 30)].lower()
    near, wider = " ".join(names[:2]), " ".join(names)
    holders = view.lineage(tag.element, 4)

    label = words.FREE_SHIPPING.split(before)[-1]
    not_price = words.NOT_PRICE_BEFORE.search(label)
    # In "Free shipping. Price: $20" the later label is the price's.
    if not_price and re.search(r"[.!|] ", label[not_price.end() :]):
        not_price = None
    if not_price or words.NOT_PRICE_AFTER.match(after) or words.NOT_PRICE_NAME.search(_own(names)):
        tag.role = "other"
    elif (
        any(_is_struck(holder) for holder in holders)
        or words.STRUCK_NAME.search(_own(names, holders))
        or words.STRUCK_LABEL.search(before[-25:])
    ):
        tag.role = "struck"
    elif words.REGULAR_NAME.search(near) or words.REGULAR_LABEL.search(before[-25:] + after[:14]):
        tag.role = "regular"
    tag.is_minimum = bool(words.FROM_LABEL.search(before))

    prose = len(re.findall(r"[^\W\d]", text[line_start:line_end]))
    distance = start - view.anchor if start >= view.anchor else 150 + 2 * (view.anchor - end)
    tag.score = (
        1.5
        + (2 if words.PRICE_NAME.search(near) else 1.2 if words.PRICE_NAME.search(wider) else 0)
        + 0.5 * bool(words.CURRENT_NAME.search(near))
        + 1.0 * bool(words.PRICE_LABEL.search(before[-25:]))
        + (1 if prose <= 25 else 0 if prose <= 60 else -1.5)
        - 1.0 * (sign is None)
        - (min(3.0, (distance / 500) ** 0.6) if view.heading else 1 + start / 5000)
    )


def _own(names: list[str], holders: list[Element] | None = None) -> str:
    """Names that speak of this amount alone: a wrapper named has-old-price holds both prices."""
    if holders is not None:
        size = len(holders[0].text.strip()) + 16 if holders else 0
        signs = len(re.findall(r"\d[\d.,]*", holders[0].text)) if holders else 0
        names = [
            name
            for name, holder in zip(names, holders, strict=True)
            if len(" ".join(holder.text.split())) <= size
            and len(re.findall(r"\d[\d.,]*", holder.text)) <= signs + 1
        ]
    return re.sub(r"\S*\b(?:has|no|with|without|show|free)-\S+", "", " ".join(names[:3]))


def _label_above(tag: Tag, view: View, line_start: int, previous_end: int) -> str:
    """Tables and lists put the label in the block before, within one small parent."""
    start = view.text.rfind("\n", 0, max(0, line_start - 1)) + 1
    label = view.text[start:line_start].strip().lower()
    if start < previous_end or len(label) > 30 or start < view.anchor <= line_start:
        return ""
    element = view.element_at(start)
    if label.endswith((":", "：")) or element.closest("th, dt") or len(label) <= 6:
        return label
    is_pair = not set(view.lineage(element, 3)).isdisjoint(view.lineage(tag.element, 3))
    return label if is_pair and len(label.split()) <= 2 else ""


def _is_struck(element: Element) -> bool:
    return (
        element.tag in ("del", "s", "strike")
        or "line-through" in (element.attr("style") or "")
        or element.attr("data-a-strike") == "true"
    )


def _beside(one: Tag, other: Tag) -> bool:
    first, second = sorted((one, other), key=_start)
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
        if low.role == "regular" and high.role == "price":
            low.role = "other"  # without tax, or for members
        elif low.role == "price" and low.value > high.value / 5:
            is_alike = names_of(low.element) == names_of(high.element)
            if high.role == "regular" or (is_bare and not is_alike):
                high.role, low.score = "struck", max(low.score, high.score)
