"""Chooses the title among the texts of a card."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from urllib.parse import unquote, urlsplit

from turbohtml import Element, Text

from batchscraper.extract.colours import COLOURS
from batchscraper.extract.dom.runs import BREAK
from batchscraper.extract.dom.tags import HEADING_TAGS, INLINE_TAGS
from batchscraper.extract.dom.text import squeeze, words
from batchscraper.extract.fields.heading import overlap
from batchscraper.extract.fields.numbers import amounts
from batchscraper.extract.listing import vocabulary
from batchscraper.extract.listing.cards import Card
from batchscraper.extract.product.related_products import PRICE_LIKE, names_of
from batchscraper.extract.product.shown_text import nearest_elements
from batchscraper.extract.product.vocabulary import BUY

MAX_TITLE_CHARACTERS = 300
# What speaks for a text as the title, and against it.
IN_HEADING, NAMED_TITLE, IN_OWN_LINK = 2.0, 2.0, 1.0
IN_USUAL_SLOT = 3.0
LIKE_ADDRESS, LIKE_PICTURE = 2.0, 2.0  # times the share of words in common
NAMED_OTHERWISE, IN_OTHER_LINK, IN_MOST_CARDS, HAS_PRICE, PER_PLACE = -2.5, -2.0, -4.0, -2.0, -0.05
IS_PROSE, PROSE_CHARACTERS = -2.0, 100  # a long text that is neither a heading nor a link
CLEAR_SCORE, LEAST_SCORE = 0.5, -0.3
COLOUR_WORDS = 2  # at most, as in "Heather Grey"


_score = attrgetter("score")
_FILE_NAME = re.compile(r"\.(?:jpe?g|png|webp|gif)$")


@dataclass(slots=True)
class Part:
    """A heading, a line, or an element that stands by itself within a line."""

    text: str
    element: Element
    score: float = 0.0

    @property
    def slot(self) -> tuple[str | None, ...]:
        """Its place in the cards' template."""
        path = nearest_elements(self.element, 2, set())
        return tuple(name for each in path for name in (each.tag, each.attr("class")))


def title_candidates(card: Card) -> list[Part]:
    """The parts of a card's text that could be a name."""
    parts: list[Part] = []
    last = None
    for text, element in card.runs:
        if not text.strip():
            if parts:
                parts[-1].text += " " if text else ""
            last = None if text == BREAK else last
            continue
        holder = _holder(element, card.element)
        if parts and parts[-1].element == holder and (last or holder.tag in HEADING_TAGS):
            # Sibling elements are set apart by a style sheet.
            is_apart = last and last != element and _stands_alone(last) and _stands_alone(element)
            parts[-1].text += " " + text if is_apart else text
        else:
            parts.append(Part(text, holder))
        last = element
    return [Part(text, part.element) for part in parts if _may_be_name(text := squeeze(part.text))]


def score_titles(
    parts: list[Part],
    card: Element,
    links: dict[Element, str],
    url: str,
    described: str,
    common: set[str],
) -> None:
    """`described` is the picture's text, and `common` has the texts that most cards share."""
    path = urlsplit(url).path
    slug = unquote(path)[-150:]

    def score(place: int, part: Part) -> float:
        near = nearest_elements(part.element, 3, {card})
        leads_to = links.get(part.element.closest("a[href]") or card)
        is_own = bool(leads_to) and urlsplit(leads_to or "").path == path
        is_heading = part.element.tag in HEADING_TAGS
        return (
            IN_HEADING * is_heading
            + NAMED_TITLE * bool(vocabulary.TITLE_NAME.search(" ".join(map(names_of, near))))
            + (IN_OWN_LINK if is_own else IN_OTHER_LINK if leads_to else 0)
            + NAMED_OTHERWISE * bool(vocabulary.NOT_TITLE_NAME.search(names_of(part.element)))
            + LIKE_ADDRESS * _likeness(part.text, slug)
            + LIKE_PICTURE * _likeness(part.text, described)
            + IN_MOST_CARDS * (part.text in common)
            + HAS_PRICE * any(amount.sign for amount in amounts(part.text))
            + IS_PROSE * (len(part.text) > PROSE_CHARACTERS and not (is_heading or is_own))
            + PER_PLACE * place
        )

    for place, part in enumerate(parts):
        part.score = score(place, part)


def favour_usual_slot(cards: list[list[Part]]) -> None:
    """Cards share a template, so the title is where most of them have their best candidate."""
    slots = Counter(max(parts, key=_score).slot for parts in cards if parts)
    for usual, count in slots.most_common(1):
        for part in chain.from_iterable(cards if count > len(cards) / 2 else ()):
            part.score += IN_USUAL_SLOT * (part.score >= CLEAR_SCORE and part.slot == usual)


def best_title(parts: list[Part], labels: list[str]) -> str | None:
    """`labels` are the texts in the attributes of the card's links and picture."""
    chosen = max(parts, key=_score, default=None)
    best, title = (chosen.score, chosen.text) if chosen else (0, None)
    labels = list(filter(_may_be_name, labels))
    if not title or best < CLEAR_SCORE:
        return labels[0] if labels else title if best >= LEAST_SCORE else None
    start = title.rstrip(".… ")
    is_cut = title.endswith(("...", "…"))
    return next((label for label in labels if is_cut and label.startswith(start)), title)


def is_colour(title: str) -> bool:
    found = re.findall(r"\w+", title.casefold())
    return 0 < len(found) <= COLOUR_WORDS and found[-1] in COLOURS


def with_name(colour: str, url: str, texts: Iterable[str]) -> str:
    """A colour with its product's name: the first of the texts that the address bears out."""
    slug = words(unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2])
    for text in filter(_may_be_name, texts):
        name = words(text) - words(colour)
        if len(name & slug) > len(name) / 2:
            return text if overlap(colour, text) == 1 else f"{text} - {colour}"
    return colour


def _holder(element: Element, card: Element) -> Element:
    """The heading around a text; else the nearest element that is more than part of a sentence."""
    path = nearest_elements(element, 5, {card})
    heading = next((outer for outer in path if outer.tag in HEADING_TAGS), None)
    if heading and not (PRICE_LIKE.search(heading.text) or heading.select_one("[class*=badge i]")):
        return heading
    parts = (outer for outer in path if outer.tag not in INLINE_TAGS or _stands_alone(outer))
    return next(parts, card)


def _stands_alone(element: Element) -> bool:
    """Whether no text runs on beside it."""
    beside = (element.previous_sibling, element.next_sibling)
    is_in_sentence = any(isinstance(node, Text) and node.text.strip() for node in beside)
    return not is_in_sentence and element.tag not in ("mark", "sup", "sub", "em")


def _may_be_name(text: str) -> bool:
    lowered = text.lower()
    if not 1 < len(text) <= MAX_TITLE_CHARACTERS:
        return False
    is_amount = len(re.findall(r"[^\W\d]", text)) < 5 and any(a.sign for a in amounts(text))
    return not (
        is_amount
        or _FILE_NAME.search(lowered)
        or vocabulary.NOT_TITLE.fullmatch(lowered)
        or BUY.match(lowered)
    )


def _likeness(text: str, other: str) -> float:
    return (overlap(text, other) + overlap(other, text)) / 2
