"""Finds the cards of a page's main list of products."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from turbohtml import Element

from batchscraper.extract.dom import Dom
from batchscraper.extract.dom.runs import Runs
from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.dom.zones import Zone, zone_of
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.listing import vocabulary
from batchscraper.extract.listing.links import Links
from batchscraper.extract.listing.repetition import Lists, ancestors_of, has_picture, is_in_carousel
from batchscraper.extract.product.related_products import PRICE_LIKE, names_of
from batchscraper.extract.product.shown_text import Run, nearest_elements
from batchscraper.extract.product.vocabulary import PRICE_NAME

MAX_CARD_CHARACTERS = 1500
_FEW, _LONGEST_CARD = 0.1, 4 * MAX_CARD_CHARACTERS
CLEAR_LIST = 3  # cards; with fewer, lists that are hidden or show no prices are looked for
_DIGIT = re.compile(r"\d")


@dataclass(slots=True)
class Card:
    """One item's box, with its visible text."""

    element: Element
    runs: list[Run] = field(default_factory=list)


class Cards:
    """Of the lists on a page, the longest. `found` has its cards in the page's order."""

    def __init__(self, context: PageContext) -> None:
        self.links = Links(context)
        self._lists = Lists(self.links)
        self._runs = list(context.runs.after(None, _is_never_listed)) if context.runs else []
        self.found = self._with_text(self._main_list())
        dom = context.page.dom
        if dom and len(self.found) < CLEAR_LIST and (grids := _hidden_grids(dom)):
            self._runs = list(Runs(dom, grids).after(None, _is_never_listed))
            self.found = self._with_text(self._main_list())

    def holds(self, element: Element) -> bool:
        """Whether the element is part of a card."""
        boxes = {card.element for card in self.found}
        return not boxes.isdisjoint([element, *element.ancestors])

    def place_below(self, heading: Element | None) -> tuple[int | None, float]:
        """The characters between the heading and the list, and the list's share from there on.

        The first is None if no heading stands above the list.
        """
        holders = [element for _, element in self._runs]
        first = holders.index(self.found[0].runs[0][1])
        inside = set(heading.iter_elements(None, True)) if heading else set()
        start = next((place for place in range(first) if holders[place] in inside), 0)
        listed = sum(_length(card.runs) for card in self.found)
        between = _length(self._runs[start:first]) if holders[start] in inside else None
        return between, listed / max(1, _length(self._runs[start:]))

    def _main_list(self) -> list[Element]:
        lists = self._lists
        prices = list(self._price_elements())
        priced = lists.longest(lists.around(prices))
        if len(priced) >= CLEAR_LIST:
            return priced
        grids = (cards for cards in lists.around(self._product_links()) if has_picture(cards[0]))
        named = lists.longest([cards for cards in grids if not is_in_carousel(cards[0])])
        return named if len(named) >= CLEAR_LIST else priced or self._only_card(prices)

    def _only_card(self, prices: list[Element]) -> list[Element]:
        """A search may find one item. Nothing repeats then, so it goes by the list's name."""
        for price in prices[:20]:
            for box, outer in pairwise(ancestors_of(price, 12)):
                if vocabulary.LIST_NAME.search(names_of(outer)):
                    is_card = self.links.key_of(box) and not box.select_one("h1")
                    if is_card and not self._lists.is_aside(box):
                        return [box]
        return []

    def _price_elements(self) -> Iterator[Element]:
        holds_price = cache(_holds_price)  # neighbouring numbers have the same ancestors
        for text, element in self._runs:
            if len(text) < 400 and _DIGIT.search(text):
                text = squeeze(text)
                # The sign may be in an element of its own, or drawn by a style sheet.
                around = nearest_elements(element, 3, set()) if len(text) < 16 else ()
                if PRICE_LIKE.search(text) or any(map(holds_price, around)):
                    yield element

    def _product_links(self) -> Iterator[Element]:
        holders = dict.fromkeys(element for _, element in self._runs)
        links = dict.fromkeys(element.closest("a[href]") for element in holders)
        return (link for link in links if link and self.links.names_product(link))

    def _with_text(self, elements: list[Element]) -> list[Card]:
        owners = {}
        for element in elements:
            owners.update(dict.fromkeys(element.iter_elements(None, True), Card(element)))
        cards = {}
        for run in self._runs if owners else ():
            if card := owners.get(run[1]):
                cards[card.element] = card
                card.runs.append(run)
        short = [card for card in cards.values() if _length(card.runs) <= MAX_CARD_CHARACTERS]
        if len(short) < CLEAR_LIST or len(cards) - len(short) > max(1, _FEW * len(cards)):
            return short
        # A few long cards among short ones are items too: they list their variants, say.
        return [card for card in cards.values() if _length(card.runs) <= _LONGEST_CARD]


def _is_never_listed(element: Element) -> bool:
    return element.tag in ("nav", "dialog", "pre")


def _holds_price(element: Element) -> bool:
    if PRICE_NAME.search(names_of(element)):
        return True
    return len(text := squeeze(element.text[:300])) < 24 and bool(PRICE_LIKE.search(text))


def _hidden_grids(dom: Dom) -> list[int]:
    """The hidden parts of the content that hold linked pictures, for a script or a tab to show."""
    start = dom.body.select_one("main, [role=main]") or dom.body.select_one("h1")
    first = dom.number_of(start) if start else len(dom.elements)
    hidden = ((number, dom.elements[number]) for number in dom.outline.hidden if number > first)
    return [
        number
        for number, element in hidden
        if len(element.find_all("img", limit=CLEAR_LIST)) == CLEAR_LIST
        and len(element.find_all("a", limit=CLEAR_LIST)) == CLEAR_LIST
        and zone_of(element, Zone.BODY, hidden=False, in_content=True) is Zone.BODY
    ]


def _length(runs: list[Run]) -> int:
    return sum(len(text.strip()) for text, _ in runs)
