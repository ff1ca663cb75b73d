"""Finds lists by repetition: boxes that are built alike, and each link to a page of their own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from turbohtml import Element, Node

from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.listing import vocabulary
from batchscraper.extract.listing.links import Links
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.shown_text import nearest_elements
from batchscraper.extract.product.vocabulary import OTHER_PRODUCTS_HEADING

# What a card counts for when lists are compared, where one with a picture in a grid counts 1.
CAROUSEL_WEIGHT, TEXT_WEIGHT = 0.3, 0.3
LIKENESS = 0.75  # the share of its elements that another box must have in common with the cards
LEAST_LIKENESS = 0.3  # and that one with a price must
_DIGITS = re.compile(r"\d+")

Shape = tuple[str, ...]
Kind = tuple[str, str]  # an element's tag and first class


class Lists:
    """The lists of one page, less those in its menus and its suggestions."""

    def __init__(self, links: Links) -> None:
        self.links = links
        self._aside: dict[Node | None, bool] = {None: False}
        self._kinds_in = cache(_kinds_in)

    def around(self, seeds: Iterable[Element]) -> list[list[Element]]:
        """The cards around the seeds, by shape: a grid may be cut into rows or sections."""
        children: dict[Element, list[Element]] = defaultdict(list)
        for element in dict.fromkeys(seeds):
            while isinstance(parent := element.parent, Element):
                is_known = parent in children
                if not is_known or children[parent][-1] != element:
                    children[parent].append(element)
                if is_known:
                    break
                element = parent
        lists: dict[Shape, list[Element]] = defaultdict(list)
        holds_list: set[Node] = set()
        # Innermost first: what holds a list is no card.
        forks = [parent for parent, inner in children.items() if len(inner) > 1]
        for parent in sorted(forks, key=lambda node: -sum(1 for _ in node.ancestors)):
            cards = self._alike([each for each in children[parent] if each not in holds_list])
            if cards:
                # Two links with prices may as well be two parts of one card.
                if sum(map(has_picture, cards)) > 1:
                    holds_list.update([parent, *parent.ancestors])
                if not self.is_aside(parent):
                    lists[_shape(cards[0])] += cards
        return [self._completed(cards) for cards in lists.values()]

    def _alike(self, boxes: list[Element]) -> list[Element]:
        """The largest set of boxes that are built alike, if they lead to different pages."""
        kinds: dict[tuple[str, ...], list[Element]] = defaultdict(list)
        for box in boxes:
            if self.links.key_of(box):
                kinds[box.tag, _first_class(box)].append(box)
        cards = max(kinds.values(), key=len, default=[])
        if len(cards) < len(boxes):  # a first class such as "odd", "first" or "sale"
            inner = {_inner_tags(card) for card in cards}
            alike = (b for each in kinds.values() for b in each if _inner_tags(b) in inner)
            cards = list(dict.fromkeys([*cards, *(b for b in alike if b.tag == cards[0].tag)]))
        return cards if len({self.links.key_of(card) for card in cards}) > 1 else []

    def _completed(self, cards: list[Element]) -> list[Element]:
        """With the cards that show no price, and the one that is alone in the last row."""
        shapes, inner = {_shape(card) for card in cards}, {_inner_tags(card) for card in cards}
        rows: set[Node] = {card.parent for card in cards if card.parent}
        grids = {row.parent for row in rows if row.parent}
        rows.update(row for grid in grids for row in grid if not self.is_aside(row))
        others = (
            box
            for row in rows
            if isinstance(row, Element)
            for box in row
            if isinstance(box, Element) and box.tag == cards[0].tag and _inner_tags(box) in inner
        )
        known = self._usual_kinds(cards)
        alike = (
            box
            for box in others
            if _shape(box) in shapes and self.links.key_of(box) and self._is_like(box, known)
        )
        # A grid may hold an advertisement that names an amount.
        own = (card for card in cards if self._is_like(card, known, LEAST_LIKENESS))
        return list(dict.fromkeys([*own, *alike])) or cards

    def longest(self, lists: list[list[Element]]) -> list[Element]:
        def weight(cards: list[Element]) -> float:
            distinct = {self.links.key_of(card): card for card in cards}.values()
            pages = sum(1 if has_picture(card) else TEXT_WEIGHT for card in distinct)
            return pages * (CAROUSEL_WEIGHT if is_in_carousel(cards[0]) else 1)

        main = max(lists, key=weight, default=[])
        if not main or is_in_carousel(main[0]):
            return main
        # A page in sections sets the same cards at different depths.
        known = self._usual_kinds(main)
        own = set(main)
        covered = {outer for card in main for outer in (card, *card.ancestors)}
        return main + [
            card
            for cards in lists
            if (cards[0].tag, _first_class(cards[0])) == (main[0].tag, _first_class(main[0]))
            and self._is_like(cards[0], known)
            and not is_in_carousel(cards[0])
            for card in cards
            if card not in covered and own.isdisjoint(card.ancestors)
        ]

    def _usual_kinds(self, cards: list[Element]) -> set[Kind]:
        """The kinds of element that several of the first cards have."""
        first = cards[:20]
        counts = Counter(kind for card in first for kind in self._kinds_in(card))
        return {kind for kind, count in counts.items() if count > len(first) / 5}

    def _is_like(self, box: Element, usual: set[Kind], share: float = LIKENESS) -> bool:
        kinds = self._kinds_in(box)
        return len(kinds & usual) >= share * len(kinds)

    def is_aside(self, node: Node | None) -> bool:
        """Whether it lies in the site's frame or among suggestions."""
        path = []
        while node not in self._aside:
            path.append(node)
            node = node.parent if node else None
        is_aside = self._aside[node]
        for outer in reversed(path):
            is_aside = is_aside or (isinstance(outer, Element) and _starts_aside(outer))
            self._aside[outer] = is_aside
        return is_aside


def _starts_aside(element: Element) -> bool:
    is_named = element.tag in ("header", "footer", "aside") or vocabulary.ASIDE_NAME.search(
        names_of(element)
    )
    if not is_named:
        before = next((n for n in element.previous_siblings if isinstance(n, Element)), None)
        if not before or not (before.matches("h2, h3, h4") or before.select_one("h2, h3, h4")):
            return False
        title = squeeze(before.text[:2000]).lower()
        if len(title) > 80 or not OTHER_PRODUCTS_HEADING.search(title) or before.select_one("h1"):
            return False
    # Wrappers of the whole page carry such names too.
    return element.tag not in ("html", "body", "main") and not element.select_one("main, h1")


def has_picture(card: Element) -> bool:
    return next(card.iter_elements(("img", "picture")), None) is not None


def is_in_carousel(card: Element) -> bool:
    names = (f"{each.tag} {names_of(each)}" for each in [card, *ancestors_of(card, 3)])
    return any(map(vocabulary.CAROUSEL_NAME.search, names))


def ancestors_of(element: Element, levels: int) -> list[Element]:
    return nearest_elements(element, levels + 1, set())[1:]


def _first_class(element: Element) -> str:
    return _first_name(element.attr("class") or "")


@lru_cache(maxsize=1024)  # cards repeat them
def _first_name(classes: str) -> str:
    return _DIGITS.sub("", next(iter(classes.split()), ""))


def _inner_tags(element: Element) -> Shape:
    return tuple(f"{inner.tag}.{_first_class(inner)}" for inner in element.find_all(limit=2))


def _kinds_in(box: Element) -> set[Kind]:
    return {(inner.tag, _first_class(inner)) for inner in box.find_all(limit=100)}


def _shape(card: Element) -> Shape:
    return (_first_class(card), card.tag, *(outer.tag for outer in ancestors_of(card, 40)))
