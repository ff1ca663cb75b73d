"""Reads a card's URL, availability and picture, and puts its item together."""

from collections import Counter
from itertools import product

from turbohtml import Element

from batchscraper.contracts.field_types import CANNOT_BE_ORDERED
from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.fields.availability import availability_in_text
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.listing import vocabulary
from batchscraper.extract.listing.card_price import read_prices
from batchscraper.extract.listing.card_title import (
    COLOUR_WORDS,
    best_title,
    favour_usual_slot,
    is_colour,
    score_titles,
    title_candidates,
    with_name,
)
from batchscraper.extract.listing.cards import MAX_CARD_CHARACTERS, Card, Cards
from batchscraper.extract.listing.item import ListedItem
from batchscraper.extract.product import vocabulary as shop_words
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.shown_text import ShownText, within_reach

# Cards are products if this share has a price, or this share has a link that says so.
PRICED_SHARE, NAMED_SHARE = 0.25, 0.8
COLOUR_SHARE = 0.3  # of known colours among the titles, for all to be colours; shops invent many
_MAX_HEADINGS = 100
_PICTURE_SOURCES = ("data-src", "data-original", "data-lazy-src", "src", "data-srcset", "srcset")
_Link = tuple[Element, str]


def items_in_cards(cards: Cards, context: PageContext) -> list[ListedItem]:
    """An item for each card that has a title, if the cards are products."""
    candidates = [title_candidates(card) for card in cards.found]
    links = [cards.links.in_box(card.element) for card in cards.found]
    texts = Counter(text for each in candidates for text in {part.text for part in each})
    common = {text for text, count in texts.items() if count > max(1, len(candidates) / 2)}
    linked_from = Counter(url for each in links for url in {url for _, url in each})
    urls = [_own_url(own, linked_from) for own in links]
    pictures = [_picture(card.element) for card in cards.found]
    each_card = list(zip(cards.found, candidates, links, urls, pictures, strict=True))
    for card, parts, own, url, picture in each_card:
        score_titles(parts, card.element, dict(own), url, _description(picture), common)
    favour_usual_slot(candidates)
    items, texts_shown, names = [], [], []
    for card, parts, own, url, picture in each_card:
        labels = [*_labels(own, url), _description(picture)]
        if title := best_title(parts, labels):
            item, shown = ListedItem(title, url), _text_of(card)
            item.image = _picture_url(picture, context) if picture else None
            item.availability = _availability(shown, title, card.element)
            items.append(item)
            texts_shown.append(shown)
            names.append([*labels, *(part.text for part in parts)])
    read_prices(items, texts_shown, context)
    if sum(is_colour(item.title) for item in items) >= COLOUR_SHARE * len(items) > 0:
        _name_colours(items, names, context)
    # Teasers of articles and of sales name amounts too.
    priced = sum(bool(item.price or item.note) for item in items)
    named = sum(any(cards.links.names_product(link) for link, _ in own) for own in links)
    return items if priced >= PRICED_SHARE * len(items) or named >= NAMED_SHARE * len(links) else []


def _name_colours(items: list[ListedItem], names: list[list[str]], context: PageContext) -> None:
    """The product's name is then elsewhere in the card, or in a heading over its colours."""
    headings = [squeeze(each.text) for each in context.select("h1, h2, h3")[:_MAX_HEADINGS]]
    headings.sort(key=len, reverse=True)
    for item, own in zip(items, names, strict=True):
        if len(item.title.split()) <= COLOUR_WORDS:
            item.title = with_name(item.title, item.url, [*own, *headings])


def _description(picture: Element | None) -> str:
    return squeeze(picture.attr("alt") or "") if picture else ""


def _labels(links: list[_Link], url: str) -> list[str]:
    own = (link for link, leads_to in links if leads_to == url)
    return [squeeze(link.attr(name) or "") for link in own for name in ("title", "aria-label")]


def _own_url(links: list[_Link], linked_from: Counter[str]) -> str:
    """Where the card's picture and heading lead. A brand's link is in other cards too."""
    votes: Counter[str] = Counter()
    for link, url in links:
        is_heading = link.closest("h2, h3, h4, h5") or link.select_one("h2, h3, h4, h5")
        is_title = is_heading or vocabulary.TITLE_NAME.search(names_of(link))
        signs = (True, link.text.strip(), link.select_one("img"), is_title, url == links[0][1])
        votes[url] += (
            0 if vocabulary.NOT_TITLE_NAME.search(names_of(link)) else sum(map(bool, signs))
        )
    return max(votes, key=lambda url: votes[url] / linked_from[url])


def _text_of(card: Card) -> ShownText:
    shown = ShownText({card.element})
    for run in within_reach(card.runs, 2 * MAX_CARD_CHARACTERS):
        shown.add(*run)
    return shown


def _picture(card: Element) -> Element | None:
    for picture in card.find_all("img", limit=10):
        file = (picture.attr("src") or "")[:300].rpartition("/")[2].lower()
        is_lazy = any(picture.attr(name) for name in _PICTURE_SOURCES if name != "src")
        if not vocabulary.NOT_PICTURE.search(f"{names_of(picture)} {'' if is_lazy else file}"):
            return picture
    return None


def _picture_url(picture: Element, context: PageContext) -> str | None:
    frame = picture.closest("picture")
    holders = [picture, *(frame.select("source")[:1] if frame else ())]
    for holder, name in product(holders, _PICTURE_SOURCES):
        source = (holder.attr(name) or "").strip()
        if "srcset" in name:
            source = source.partition(" ")[0].rstrip(",")
        file = source.partition("?")[0].rpartition("/")[2].lower()
        is_real = source and "{" not in source and not vocabulary.PLACEHOLDER_PICTURE.search(file)
        if is_real and (url := context.absolute(source)):
            return url
    return None


def _availability(shown: ShownText, title: str, card: Element) -> str | None:
    """What the card says. Themes put both a button and a "Sold out" badge in every card."""
    lines = [(start, line) for start, line in shown.lines if len(line) <= 40 and line not in title]
    stated = {
        availability_in_text(line)
        for _, line in lines
        if not shop_words.OTHER_UNAVAILABLE.search(line.lower())
    } - {None}
    can_buy = any(
        shop_words.BUY.search(line.lower()) and not shown.element_at(start).closest("[disabled]")
        for start, line in lines
    )
    if not stated and (named := shop_words.STOCK_STATE_NAME.search(names_of(card))):
        stated = {"OutOfStock" if named["gone"] else "InStock"}
    if len(stated) > 1 or (can_buy and not stated.isdisjoint(CANNOT_BE_ORDERED)):
        return None
    return stated.pop() if stated else "InStock" if can_buy else None
