"""Whether a product can be ordered, by the evidence on its page."""

from typing import NamedTuple

from turbohtml import Element

from batchscraper.contracts.field_types import CAN_BE_ORDERED, CANNOT_BE_ORDERED
from batchscraper.extract.fields.availability import availability_in_text
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.parsed import Found
from batchscraper.extract.product import vocabulary, weights
from batchscraper.extract.product.buy_button import delay_on_button, has_buy_button
from batchscraper.extract.product.offers import Offer
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.variants import Selection
from batchscraper.extract.product.visible_text import VisibleText, once_per_text

_DELAYED = ("PreOrder", "BackOrder")


class _Statement(NamedTuple):
    availability: str
    is_notice: bool = False  # in an element that is meant for it
    is_under_heading: bool = False


def find_availability(
    selection: Selection, by_syntax: list[list[Offer]], visible: VisibleText, context: PageContext
) -> Found | None:
    """The selected variant's availability: from the markup, else the page's words or its button."""
    # Another syntax, like the page, may describe another variant.
    sources = [selection.offers, *(by_syntax if selection.is_shown else ())]
    stated = next(filter(None, ([o for o in each if o.availability] for each in sources)), None)
    states = {each.availability for each in [*(stated or ()), *selection.others]} - {None}
    if not stated or (selection.is_unmatched and len(states) > 1):
        return _from_page(visible, context) if selection.is_shown else None
    # One variant on sale is enough.
    offer = next((o for o in stated if o.availability in CAN_BE_ORDERED), stated[0])
    # Markup that tells its variants apart is kept up to date. A template says the same of all.
    may_be_template = len(states) == 1 and not selection.shows_other_variant
    # But platforms mark up all that can be ordered as in stock, and leave the wait to the page.
    may_hide_wait = selection.is_shown and offer.availability == "InStock"
    said = _delay(visible, offer) if may_be_template or may_hide_wait else None
    if may_be_template and not said:
        said = _contradiction(offer, visible, context)
    if said and said != offer.availability:
        return (said, "page text") if selection.is_shown else None
    return offer.availability, offer.source


def _delay(visible: VisibleText, offer: Offer) -> str | None:
    """A pre-order or a back order, by the buy button, or by a notice if the product is on sale."""
    said = _statements(visible)
    if any(each.availability == "InStock" for each in said):
        return None
    is_noted = bool(said) and said[0].is_notice and said[0].availability in _DELAYED
    if is_noted and offer.availability == "InStock":
        return said[0].availability
    return delay_on_button(visible)


def _contradiction(offer: Offer, visible: VisibleText, context: PageContext) -> str | None:
    """What the page says against the markup, if its words and its buy button agree."""
    said = _statements(visible)
    if not said or not (said[0].is_notice or said[0].is_under_heading):
        return None
    if offer.availability in _DELAYED and {each.availability for each in said} == {"InStock"}:
        return "InStock" if has_buy_button(visible, context) else None
    is_on_sale = offer.availability in CAN_BE_ORDERED
    if any((each.availability in CAN_BE_ORDERED) == is_on_sale for each in said):
        return None
    return said[0].availability if has_buy_button(visible, context) != is_on_sale else None


def _from_page(visible: VisibleText, context: PageContext) -> Found | None:
    if delay := delay_on_button(visible):
        return delay, "page buy button"
    said = _statements(visible) or _named_stock(visible, context)
    has_button = has_buy_button(visible, context)
    for availability, is_notice, _ in said:
        # Themes carry a "Sold out" badge on every page and hide it with a style sheet.
        is_contradicted = has_button and (not is_notice or _any_in_stock(said))
        if not (availability in CANNOT_BE_ORDERED and is_contradicted):
            return availability, "page text"
    if has_button:
        return "InStock", "page buy button"
    near = (
        line.lower()
        for start, line in visible.lines
        if 0 <= start - visible.heading_end < weights.STOCK_BEFORE
    )
    return ("InStock", "page text") if any(map(vocabulary.SHIPS_SOON.match, near)) else None


def has_stock_notice(visible: VisibleText) -> bool:
    """Whether the nearest statement about stock is in an element meant for it."""
    return any(each.is_notice for each in _statements(visible)[:1])


def _any_in_stock(said: list[_Statement]) -> bool:
    return any(each.availability in CAN_BE_ORDERED for each in said)


def _named_stock(visible: VisibleText, context: PageContext) -> list[_Statement]:
    """Platforms name a stock notice in English, whatever language its words are in."""
    found = set()
    for element in context.select('[class*="stock" i]')[:50]:
        names = names_of(element)
        if (
            (named := vocabulary.STOCK_STATE_NAME.search(names))
            and 0 < len(element.text.strip()) <= weights.STOCK_LINE
            and not (vocabulary.CHOICE_NAME.search(names) or vocabulary.ASIDE_NAME.search(names))
            and visible.shows(element)
        ):
            found.add("OutOfStock" if named["gone"] else "InStock")
    return [_Statement(found.pop())] if len(found) == 1 else []


@once_per_text
def _statements(visible: VisibleText) -> list[_Statement]:
    """What the lines near the heading say, nearest first."""
    found = []
    for start, line in visible.lines:
        offset = start - visible.heading_end
        is_near = -weights.NOTICE_BEFORE < offset < weights.NOTICE_AFTER
        if not is_near or len(line) > weights.LONGEST_STOCK_NOTICE:
            continue
        element = visible.element_at(start)
        is_close = -weights.STOCK_BEFORE < offset < weights.STOCK_AFTER
        # The names rule out most lines, and are read sooner than the words.
        may_count = (is_close and len(line) <= weights.STOCK_LINE) or _is_notice(element, visible)
        if not (may_count and (availability := _stated_in(line))):
            continue
        names = _names_around(element, visible)
        is_choice = bool(
            vocabulary.CHOICE_NAME.search(names)
            or vocabulary.ASIDE_NAME.search(names)
            or element.closest("label")
        )
        distance = offset if offset >= 0 else -weights.STOCK_ABOVE_FACTOR * offset
        is_under = 0 <= offset <= weights.UNDER_HEADING
        kinds = (_is_notice(element, visible) and not is_choice, is_under and not is_choice)
        found.append((is_choice, distance, _Statement(availability, *kinds)))
    return [statement for *_, statement in sorted(found)]


def _is_notice(element: Element, visible: VisibleText) -> bool:
    names = _names_around(element, visible)
    return bool(vocabulary.STOCK_NAME.search(names) or element.closest("[disabled]"))


def _names_around(element: Element, visible: VisibleText) -> str:
    return " ".join(map(names_of, visible.nearest_elements(element, weights.DESCRIBING_LEVELS)))


def _stated_in(line: str) -> str | None:
    """The availability that a line states of the product, unless it only asks or mentions it."""
    if line.endswith("?"):
        return None
    availability, lowered = availability_in_text(line), line.lower()
    if not availability or vocabulary.STOCK_PROMPT.match(lowered):
        return None
    if availability in CANNOT_BE_ORDERED:
        return None if vocabulary.OTHER_UNAVAILABLE.search(lowered) else availability
    # "We don't know when it will be in stock again" is no promise.
    opening = " ".join(line.split()[: weights.STOCK_OPENING_WORDS])
    return availability if availability_in_text(opening) else None
