"""Whether a product can be ordered, by the evidence on its page."""

import re

from turbohtml import Element

from batchscraper.contracts.builtin import CAN_BE_ORDERED, CANNOT_BE_ORDERED
from batchscraper.extract.fields.availability import availability_said
from batchscraper.extract.fields.facts import Facts
from batchscraper.extract.fields.parsed import Found
from batchscraper.extract.fields.product import vocabulary
from batchscraper.extract.fields.product.elsewhere import names_of
from batchscraper.extract.fields.product.offers import Offer
from batchscraper.extract.fields.product.view import View, is_hidden
from batchscraper.extract.fields.text import squeeze

NEAR_BEFORE, NEAR_AFTER = 300, 1500  # characters from the heading
_BUTTONS = (
    'button, input:is([type="submit" i], [type="button" i], [type="image" i]), [role="button"], '
    'a:is([class*="btn" i], [class*="button" i], [href*="cart" i]), img[alt][src*="cart" i], '
    ':is(a, img):is([class*="cart" i], [class*="buy" i], [id*="cart" i], [id*="buy" i], [onclick])'
)


def find_availability(offers: list[Offer], view: View, facts: Facts) -> Found | None:
    said = _statements(view)
    is_said_in_stock = any(availability in CAN_BE_ORDERED for availability, _ in said)
    if stated := [offer for offer in offers if offer.availability]:
        # One variant on sale is enough.
        offer = next((o for o in stated if o.availability in CAN_BE_ORDERED), stated[0])
        # Some templates write InStock whatever the stock is.
        is_denied = said and said[0][1] and not is_said_in_stock and len(stated) == 1
        if is_denied and offer.availability == "InStock" and not _can_buy(view, facts):
            return said[0][0], "page text"
        return offer.availability, offer.source
    can_buy = _can_buy(view, facts)
    for availability, is_firm in said:
        # Themes carry a "Sold out" badge on every page and hide it with a style sheet.
        is_contradicted = can_buy and (not is_firm or is_said_in_stock)
        if not (availability in CANNOT_BE_ORDERED and is_contradicted):
            return availability, "page text"
    return ("InStock", "page buy button") if can_buy else None


def _statements(view: View) -> list[tuple[str, bool]]:
    """What the lines near the heading say, nearest first, and whether each is a stock notice."""
    found = []
    for start, line in view.lines:
        offset = start - view.anchor
        if len(line) > 120 or line.endswith("?") or not -NEAR_BEFORE * 4 < offset < NEAR_AFTER * 2:
            continue
        if not (availability := availability_said(line)):
            continue
        # "We don't know when it will be in stock again" is no promise.
        if availability in CAN_BE_ORDERED and not availability_said(" ".join(line.split()[:5])):
            continue
        element = view.element_at(start)
        names = " ".join(map(names_of, view.lineage(element, 3)))
        is_notice = bool(vocabulary.STOCK_NAME.search(names) or element.closest("[disabled]"))
        is_choice = bool(
            vocabulary.CHOICE_NAME.search(names)
            or vocabulary.ASIDE_NAME.search(names)
            or element.closest("label")
        )
        if (is_notice or -NEAR_BEFORE < offset < NEAR_AFTER) and (is_notice or len(line) <= 70):
            distance = offset if offset >= 0 else -3 * offset
            found.append((is_choice, distance, availability, is_notice and not is_choice))
    return [(availability, is_firm) for *_, availability, is_firm in sorted(found)]


def _can_buy(view: View, facts: Facts) -> bool:
    """Whether the page has a buy button for this product that works."""
    for start, line in view.lines:
        if len(line) < 30 and start >= view.anchor and vocabulary.BUY.search(line.lower()):
            holders = view.lineage(view.element_at(start), 3)
            if not any(map(_is_disabled, holders)):
                return True
    for button in facts.select(_BUTTONS)[:600]:
        texts = (button.text[:400], *map(button.attr, ("value", "aria-label", "alt", "title")))
        labels = [squeeze(text).lower() for text in texts if text]
        if (
            any(map(_says_buy, labels))
            and not _is_disabled(button)
            and not button.closest("nav, footer, template, noscript")
            and not any(map(is_hidden, view.lineage(button, 6)))
            and not view.elsewhere.holds(button)
        ):
            return True
    return False


def _says_buy(label: str) -> bool:
    is_brief = len(label.split()) <= 2 and not re.search("status|history|guide|track|again", label)
    return len(label) < 60 and bool(
        vocabulary.BUY.search(label) or (is_brief and vocabulary.BUY_VERB.search(label))
    )


def _is_disabled(button: Element) -> bool:
    return (
        "disabled" in button.attrs
        or button.attr("aria-disabled") == "true"
        or any(name.endswith("disabled") for name in (button.attr("class") or "").split())
    )
