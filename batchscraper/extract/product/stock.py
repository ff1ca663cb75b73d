"""Whether a product can be ordered, by the evidence on its page."""

from batchscraper.contracts.field_types import CAN_BE_ORDERED, CANNOT_BE_ORDERED
from batchscraper.extract.fields.availability import availability_in_text
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.parsed import Found
from batchscraper.extract.product import vocabulary
from batchscraper.extract.product.buy_button import has_buy_button
from batchscraper.extract.product.offers import Offer
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.visible_text import VisibleText

NEAR_BEFORE, NEAR_AFTER = 300, 1500  # characters from the heading


def find_availability(
    offers: list[Offer], visible: VisibleText, context: PageContext
) -> Found | None:
    """The availability: from the markup, else the page's words, else its buy button."""
    stated = [offer for offer in offers if offer.availability]
    return _from_markup(stated, visible, context) if stated else _from_page(visible, context)


def _from_markup(offers: list[Offer], visible: VisibleText, context: PageContext) -> Found:
    # One variant on sale is enough.
    offer = next((o for o in offers if o.availability in CAN_BE_ORDERED), offers[0])
    # Some templates write InStock whatever the stock is.
    if len(offers) == 1 and offer.availability == "InStock":
        said = _statements(visible)
        if said and said[0][1] and not (_any_in_stock(said) or has_buy_button(visible, context)):
            return said[0][0], "page text"
    return offer.availability, offer.source


def _from_page(visible: VisibleText, context: PageContext) -> Found | None:
    said = _statements(visible) or _named_stock(visible, context)
    has_button = has_buy_button(visible, context)
    for availability, is_notice in said:
        # Themes carry a "Sold out" badge on every page and hide it with a style sheet.
        is_contradicted = has_button and (not is_notice or _any_in_stock(said))
        if not (availability in CANNOT_BE_ORDERED and is_contradicted):
            return availability, "page text"
    if has_button:
        return "InStock", "page buy button"
    near = (
        line.lower()
        for start, line in visible.lines
        if 0 <= start - visible.heading_end < NEAR_BEFORE
    )
    return ("InStock", "page text") if any(map(vocabulary.SHIPS_SOON.match, near)) else None


def has_stock_notice(visible: VisibleText) -> bool:
    """Whether the nearest statement about stock is in an element meant for it."""
    return any(is_notice for _, is_notice in _statements(visible)[:1])


def _any_in_stock(said: list[tuple[str, bool]]) -> bool:
    return any(availability in CAN_BE_ORDERED for availability, _ in said)


def _named_stock(visible: VisibleText, context: PageContext) -> list[tuple[str, bool]]:
    """Platforms name a stock notice in English, whatever language its words are in."""
    found = set()
    for element in context.select('[class*="stock" i]')[:50]:
        names = names_of(element)
        if (
            (named := vocabulary.STOCK_STATE_NAME.search(names))
            and 0 < len(element.text.strip()) <= 70
            and not (vocabulary.CHOICE_NAME.search(names) or vocabulary.ASIDE_NAME.search(names))
            and visible.shows(element)
        ):
            found.add("OutOfStock" if named["gone"] else "InStock")
    return [(found.pop(), False)] if len(found) == 1 else []


def _statements(visible: VisibleText) -> list[tuple[str, bool]]:
    """What the lines near the heading say, nearest first, and whether each is a stock notice."""
    found = []
    for start, line in visible.lines:
        offset = start - visible.heading_end
        is_near = -NEAR_BEFORE * 4 < offset < NEAR_AFTER * 2
        if not (is_near and (availability := _stated_in(line))):
            continue
        element = visible.element_at(start)
        names = " ".join(map(names_of, visible.nearest_elements(element, 3)))
        is_notice = bool(vocabulary.STOCK_NAME.search(names) or element.closest("[disabled]"))
        is_choice = bool(
            vocabulary.CHOICE_NAME.search(names)
            or vocabulary.ASIDE_NAME.search(names)
            or element.closest("label")
        )
        if (is_notice or -NEAR_BEFORE < offset < NEAR_AFTER) and (is_notice or len(line) <= 70):
            distance = offset if offset >= 0 else -3 * offset
            found.append((is_choice, distance, availability, is_notice and not is_choice))
    return [(availability, is_notice) for *_, availability, is_notice in sorted(found)]


def _stated_in(line: str) -> str | None:
    """The availability that a line states of the product, unless it only asks or mentions it."""
    if len(line) > 120 or line.endswith("?"):
        return None
    availability, lowered = availability_in_text(line), line.lower()
    if not availability or vocabulary.STOCK_PROMPT.match(lowered):
        return None
    if availability in CANNOT_BE_ORDERED:
        return None if vocabulary.OTHER_UNAVAILABLE.search(lowered) else availability
    # "We don't know when it will be in stock again" is no promise.
    return availability if availability_in_text(" ".join(line.split()[:5])) else None
