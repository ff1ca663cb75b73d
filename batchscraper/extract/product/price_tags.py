"""The amounts of money near a product's name, each with its role and a score as the price."""

import re
from dataclasses import dataclass

from turbohtml import Element

from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.currencies import currency_code
from batchscraper.extract.fields.numbers import Amount, amounts, to_price
from batchscraper.extract.product import vocabulary
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.shown_text import ShownText


@dataclass(slots=True)
class PriceTag:
    """An amount of money on the page, with its role and its score as the price."""

    amount: Amount
    value: float
    element: Element
    role: str = "price"  # or "struck", "regular" (yields to a lower price beside it), "other"
    score: float = 0.0
    is_minimum: bool = False  # "from 20 €"
    up_to: float | None = None  # "20 € to 30 €"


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
        names = [names_of(holder) for holder in visible.nearest_elements(element, 4)]
        if not amount.sign and not _is_unsigned_price(amount, text, names):
            continue
        if amount.sign not in codes:
            codes[amount.sign] = currency_code(amount.sign or "", context)
        value = to_price(amount.digits, currency or codes[amount.sign])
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
    label = text[max(0, amount.start - 12) : amount.start].lower()
    is_named = bool(vocabulary.PRICE_NAME.search(" ".join(names[:2])))
    is_count = re.search(r"qty|quantity|count|rating|percent", " ".join(names[:1]))
    has_cents = bool(re.search(r"\D\d\d$", amount.digits))
    is_labelled = bool(vocabulary.PRICE_LABEL.search(label)) and ":" in label
    return (is_named or is_labelled) and not is_count and (has_cents or len(amount.digits) > 1)


def _classify(tag: PriceTag, visible: ShownText, names: list[str], previous_end: int) -> None:
    """Set the tag's role and score from the words and element names around it."""
    text, start, end = visible.text, tag.amount.start, tag.amount.end
    line_start = text.rfind("\n", 0, start) + 1
    line_end = text.find("\n", end) % (len(text) + 1)
    before = text[max(line_start, previous_end, start - 45) : start].lower()
    if not before.strip() and previous_end < line_start:
        before = _label_above(tag, visible, line_start, previous_end)
    after = text[end : min(line_end, end + 30)].lower()
    tag.role = _role(before, after, names, visible.nearest_elements(tag.element, 4))
    tag.is_minimum = bool(vocabulary.FROM_LABEL.search(before))
    tag.score = _score(tag, visible, names, before, text[line_start:line_end])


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
        or vocabulary.STRUCK_LABEL.search(before[-25:])
    ):
        return "struck"
    is_named_regular = vocabulary.REGULAR_NAME.search(" ".join(names[:2]))
    if is_named_regular or vocabulary.REGULAR_LABEL.search(before[-25:] + after[:14]):
        return "regular"
    return "price"


def _score(tag: PriceTag, visible: ShownText, names: list[str], label: str, line: str) -> float:
    """About 2.5 for a bare amount under the heading, and 4.5 for one that is named a price."""
    near, wider = " ".join(names[:2]), " ".join(names)
    is_named = vocabulary.PRICE_NAME.search(near)
    letters = len(re.findall(r"[^\W\d]", line[:200]))
    if is_named and " " not in label.strip():
        letters = 0  # terms may follow a price on its line
    start, end = tag.amount.start, tag.amount.end
    distance = (
        start - visible.heading_end
        if start >= visible.heading_end
        else 250 + 2 * (visible.heading_end - end)
    )
    return float(
        1.5
        + (2 if is_named else 1.2 if vocabulary.PRICE_NAME.search(wider) else 0)
        + 0.5 * bool(vocabulary.CURRENT_NAME.search(near))
        + 1.0 * bool(vocabulary.PRICE_LABEL.search(label[-25:]))
        + (1 if letters <= 25 else 0 if letters <= 60 else -1.5)
        - 1.0 * (tag.amount.sign is None)
        - 1.0 * bool(re.search("swatch|seller", near))
        - (min(3.0, (distance / 500) ** 0.6) if visible.heading else 1 + start / 5000)
    )


def _describing_names(names: list[str]) -> str:
    """The names without such as free-shipping and has-old-price, which describe no amount."""
    return re.sub(r"\b(?:has|no|with|without|show|free|and)-\S+", "", " ".join(names[:3]))


def _own_names(holders: list[Element]) -> list[str]:
    """The names of the elements that hold this amount and little else."""
    texts = [squeeze(holder.text[:1000]) for holder in holders]
    numbers = [len(re.findall(r"\d[\d.,]*", text)) for text in texts]
    return [
        names_of(holder)
        for holder, text, count in zip(holders, texts, numbers, strict=True)
        if len(text) <= len(texts[0]) + 16 and count <= numbers[0] + 1
    ]


def _label_above(tag: PriceTag, visible: ShownText, line_start: int, previous_end: int) -> str:
    """Tables and lists put the label in the block before, within one small parent."""
    start = visible.text.rfind("\n", 0, max(0, line_start - 1)) + 1
    label = visible.text[start:line_start].strip().lower()
    if start < previous_end or len(label) > 30 or start < visible.heading_end <= line_start:
        return ""
    if vocabulary.FREE.search(label) and len(label.split()) <= 2:  # "Free delivery" names no amount
        return ""
    element = visible.element_at(start)
    if label.endswith((":", "：")) or element.closest("th, dt") or len(label) <= 6:
        return label
    is_pair = not set(visible.nearest_elements(element, 3)).isdisjoint(
        visible.nearest_elements(tag.element, 3)
    )
    return label if is_pair and len(label.split()) <= 2 else ""


def _is_struck(element: Element) -> bool:
    return (
        element.tag in ("del", "s", "strike")
        or "line-through" in (element.attr("style") or "").lower()
        or element.attr("data-a-strike") == "true"
    )
