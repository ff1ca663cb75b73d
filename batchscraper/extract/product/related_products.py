"""Finds the parts of a page that are not about its main product: other products, the cart."""

import re
from functools import cached_property, lru_cache
from itertools import islice
from urllib.parse import urlsplit

from turbohtml import Element, Node

from batchscraper.extract.currency_signs import LEADING_SYMBOLS, SIGN_WORD, TRAILING_SYMBOLS
from batchscraper.extract.dom.text import squeeze, text_of
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.product import vocabulary, weights
from batchscraper.extract.product.shown_text import nearest_elements

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NAMING = ("class", "id", "data-testid", "data-test", "data-qa", "itemprop", "data-price-type")
_RARE_NAMING = frozenset(_NAMING[2:])
# It starts at a digit in every case, so that a search passes quickly over all other text.
PRICE_LIKE = re.compile(
    rf"\d(?:[.,]\d\d|(?<=[{LEADING_SYMBOLS}]\d)|(?<=[{LEADING_SYMBOLS}]\s\d)"
    rf"|\s?(?:[{TRAILING_SYMBOLS}]|(?:{SIGN_WORD})(?![^\W\d])))"
)
_CARD_TAGS = frozenset({"li", "div", "article", "a", "tr", "td", "section", "aside"})
_TITLED_LINK = "a[href]:has(img, h2, h3, h4, h5), :is(h2, h3, h4, h5) a[href]"
_NO_PAGE = re.compile(r"\.(?:jpe?g|png|webp|gif)\b|cart|basket|review", re.IGNORECASE)


def names_of(element: Element) -> str:
    """What the page's code calls an element, as lower-case words joined by dashes."""
    return _names(element)[0]


def _names(element: Element) -> tuple[str, bool]:
    attribute = element.attr
    if _RARE_NAMING.isdisjoint(element.attrs):
        return _read_names(attribute("class"), attribute("id"))
    return _read_names(*map(attribute, _NAMING))


@lru_cache(maxsize=4096)
def _read_names(*attributes: str | None) -> tuple[str, bool]:
    """The names, and whether they mark something else. Pages repeat them endlessly."""
    read = list(map(_read_name, " ".join(filter(None, attributes))[:400].split()))
    names, are_other = zip(*read, strict=True) if read else ((), ())
    return " ".join(names), any(are_other)


@lru_cache(maxsize=16384)
def _read_name(written: str) -> tuple[str, bool]:
    name = _CAMEL.sub("-", written).lower().replace("_", "-")
    return name, bool(vocabulary.RELATED_NAME.search(name))


def _has_price(text: str) -> bool:
    # Most of a box's text is indentation, which split() passes far sooner than a pattern does.
    return bool(PRICE_LIKE.search(squeeze(text)))


class RelatedProducts:
    """The sections and cards of a page that belong to other products, found on demand."""

    def __init__(self, context: PageContext, heading: Element | None) -> None:
        self._context = context
        self.heading = heading
        self.card_count = 0  # other products' boxes met so far
        self._known: dict[Element, bool] = {}
        self._without_price: set[Node] = set()
        # What holds the heading belongs to the main product, whatever it is called.
        self.heading_path: set[Node] = {heading, *heading.ancestors} if heading else set()

    def contains(self, element: Element) -> bool:
        """Whether the element is, or is inside, such a part."""
        return any(map(self.starts_at, self.nearest_elements(element, weights.BOX_LEVELS)))

    def starts_at(self, element: Element) -> bool:
        """Whether the element itself is such a part."""
        if element not in self._known:
            self._known[element] = (
                element in self._sections
                or bool(self.heading and _names(element)[1])
                or self._is_card(element)
            )
        return self._known[element]

    def nearest_elements(self, element: Element, levels: int) -> list[Element]:
        """The element and its nearest ancestors, short of those that also hold the heading."""
        return nearest_elements(element, levels, self.heading_path)

    def links_to_other_page(self, link: Element) -> bool:
        href = (link.attr("href") or "").strip()
        if not href or href.startswith(("#", "?")) or _NO_PAGE.search(href):
            return False
        url = self._context.absolute(href)
        here = urlsplit(self._context.page.capture.final_url)
        return bool(url and urlsplit(url)[2:4] != here[2:4])

    @cached_property
    def _sections(self) -> set[Element]:
        """What stands under a heading such as "You may also like", up to the next like it."""
        found: set[Element] = set()
        dom = self._context.page.dom
        for title in islice(dom.body.iter_elements(("h2", "h3", "h4")), 300) if dom else ():
            text = squeeze(title.text[:1000]).lower()
            if len(text) > weights.SECTION_HEADING or not vocabulary.OTHER_PRODUCTS_HEADING.search(
                text
            ):
                continue
            wrappers = (
                e
                for e in self.nearest_elements(title, weights.SECTION_HEADER_LEVELS)
                if len(squeeze(e.text[:2000])) < weights.SECTION_HEADER
            )
            *_, top = title, *(e for e in wrappers if not PRICE_LIKE.search(e.text))
            for sibling in top.next_siblings if title not in self.heading_path else ():
                if isinstance(sibling, Element):
                    if sibling.tag == title.tag or sibling in self.heading_path or sibling in found:
                        break
                    found.add(sibling)
        return found

    def _is_card(self, element: Element) -> bool:
        """A small box with a price, whose picture or title links to another page."""
        if element.parent in self._without_price:
            self._without_price.add(element)
            return False
        if element.tag not in _CARD_TAGS:
            return False
        link = element if element.tag == "a" else element.select_one("a[href]")
        if not link or len(text := element.text) > weights.CARD_SOURCE:
            return False
        if not _has_price(text):
            self._without_price.add(element)
            return False
        # A card starts with its link. In a row of a price table, a link comes last.
        name = link.text.strip()
        is_one_of_many = not PRICE_LIKE.search(text[: text.find(name)]) and _has_similar_sibling(
            element
        )
        if not is_one_of_many:
            # The box that holds the product's own price may have its brand's logo.
            if element.parent in self.heading_path and element.tag not in ("a", "aside"):
                return False
            titled = element.matches(_TITLED_LINK)
            link = element if titled else element.select_one(_TITLED_LINK)
            if not link or not _is_product_link(link, text):
                return False
        limit = weights.CARD_IN_LIST if is_one_of_many else weights.LONE_CARD
        if len(squeeze(text)) > limit and not element.select_one("script, style"):
            return False
        is_card = self.links_to_other_page(link) and len(text_of(element)) <= limit
        self.card_count += is_card
        return is_card


def _is_product_link(link: Element, card_text: str) -> bool:
    """A card's link is a title, or a picture that the card names, unlike a badge beside a price."""
    picture = link.select_one("img")
    described = squeeze(picture.attr("alt") or "") if picture else ""
    is_named = bool(described) and described in squeeze(card_text)
    return not picture or is_named or len(link.text.strip()) >= weights.SHORTEST_TITLE_LINK


def _has_similar_sibling(element: Element) -> bool:
    """Whether a neighbour is built alike and has a price and a link too, as cards of a list do."""
    kind = (element.attr("class") or "").split()[:1]
    for siblings in (element.next_siblings, element.previous_siblings):
        sibling = next((node for node in siblings if isinstance(node, Element)), None)
        if (
            sibling
            and sibling.tag == element.tag
            and (sibling.attr("class") or "").split()[:1] == kind
            and (sibling.tag == "a" or sibling.select_one("a[href]"))
            and not sibling.select_one("h1")
            and _has_price(sibling.text[: weights.CARD_SOURCE])
            and _first_tags(sibling) == _first_tags(element)
        ):
            return True
    return False


def _first_tags(element: Element) -> list[str]:
    return [inner.tag for inner in element.find_all(limit=2)]
