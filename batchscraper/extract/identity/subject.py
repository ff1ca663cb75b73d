"""What a page says of itself: its headline, its codes and its own address."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from batchscraper.extract.dom.structured_data import first_text
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.identity.names import Name
from batchscraper.extract.identity.tiles import count_tiles, names_product_list
from batchscraper.extract.identity.words import Text, fold, telling_words
from batchscraper.extract.page import Page

_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_TITLE_SEPARATOR = re.compile(r"\s[|:·•»/–—-]+\s|\s?[|｜]\s?")
_CODES = ("sku", "productID", "mpn", "gtin", "gtin8", "gtin12", "gtin13", "gtin14")
_MAX_HEADLINE = 300
_OPENING = 3000
_MAX_TEXT = 20_000
_LISTING_TYPE = re.compile(r'"(?:Collection|SearchResults)Page"')
_MANY_TILES = 10
_LARGE_SHARE, _SOME_SHARE = 0.3, 0.15  # of the page's text that is in tiles


class Subject:
    """An HTML page with its parsed fields. Each answer is worked out on first use."""

    def __init__(self, page: Page, data: Mapping[str, Any]) -> None:
        self.page = page
        self.data = data
        self.title = (page.title or "")[:_MAX_HEADLINE]
        self.name = Name(page.capture.final_url)
        self._context = PageContext(page)

    @cached_property
    def heading(self) -> str:
        found = self.page.dom.body.find_all("h1", limit=2) if self.page.dom else []
        return " ".join(" ".join(h1.text[:_MAX_HEADLINE] for h1 in found).split())

    @cached_property
    def headline(self) -> Text:
        return Text(self.title, self.heading)

    @cached_property
    def prose(self) -> str:
        """The main content without its links' targets, which depend on the page's address."""
        return _LINK_TARGET.sub("]", self.page.markdown)

    @cached_property
    def text(self) -> Text:
        return Text(self.title, self.heading, self.prose[:_MAX_TEXT])

    @cached_property
    def opening(self) -> Text:
        """A long article has most words somewhere, but begins with those of its subject."""
        return Text(self.prose[:_OPENING])

    @cached_property
    def canonical(self) -> Name | None:
        found = self._context.canonical_url
        return Name(found[0]) if found else None

    @property
    def is_titled_as_site(self) -> bool:
        site = self._context.first_meta("og:site_name")
        return bool(site and fold(site[0]) == fold(self.title))

    @property
    def is_article(self) -> bool:
        """Whether it is one article, with a headline that the title sets beside the site's name."""
        parts = _TITLE_SEPARATOR.split(self.title)
        headings = self._context.select("article h1")
        return len(parts) > 1 and len(headings) == 1 and self.heading in parts

    @cached_property
    def is_listing(self) -> bool:
        # Not at the top: its patterns take a while to compile, and few pages need it.
        from batchscraper.extract.listing.detection import is_listing

        return is_listing(self._context)

    @property
    def is_category(self) -> bool:
        """Like `is_listing`, which takes longer than all the reading, so it decides only doubts."""
        dom = self.page.dom
        if not dom:
            return False
        tiles = count_tiles(dom.outline)
        if tiles.number >= _MANY_TILES and tiles.share >= _LARGE_SHARE and not self.products:
            return True
        may_be = (
            (tiles.number > 1 and tiles.share >= _SOME_SHARE)
            or names_product_list(dom.outline)
            or any(map(_LISTING_TYPE.search, dom.linked_data))
        )
        return may_be and self.is_listing

    @cached_property
    def products(self) -> list[dict[str, Any]]:
        """The markup of the product that the headline names, and of its variants."""
        return [
            item.properties
            for item in self._context.items
            if {"Product", "ProductGroup"}.intersection(item.types)
            and self.headline.share_of(telling_words(first_text(item.properties.get("name")) or ""))
            > 0.5
        ]

    @cached_property
    def codes(self) -> Text:
        """The SKUs and GTINs of the page's product."""
        marked = (first_text(product.get(key)) for product in self.products for key in _CODES)
        parsed = (self.data.get("sku"), self.data.get("gtin"))
        return Text(*(str(code) for code in (*marked, *parsed) if code))

    def shows_id(self, name: Name) -> bool:
        """Whether the page has the id of an address. A short number could be anything."""
        ids = [code for code in name.ids if len(code) > 3]
        return any(map(self.text.has_code, ids)) or any(map(self.codes.has_code, name.ids))

    def is_translation_of(self, name: Name) -> bool:
        links = self._context.select('link[rel~="alternate" i][hreflang][href]')
        urls = (self._context.absolute(link.attr("href") or "") for link in links)
        return any(url and Name(url).place == name.place for url in urls)


def own_parts(title: str, other: str) -> str:
    """A title without the parts after its first that the other has too, such as the site's name."""
    parts, others = _TITLE_SEPARATOR.split(title), _TITLE_SEPARATOR.split(other)
    return " ".join([part for part in parts if part not in others] or parts[:1])
