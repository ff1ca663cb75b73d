"""What a page says of itself: its headline, its codes and its own address."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from batchscraper.extract.dom.structured_data import first_text
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.identity.names import UrlName
from batchscraper.extract.identity.words import HALF, Text, fold, keywords
from batchscraper.extract.page import Page

# An unclosed one matches too, or else each in a block of code would be read to the page's end.
_LINK_TARGET = re.compile(r"\]\([^)\n]*+\)?")
_TITLE_SEPARATOR = re.compile(r"\s[|:·•»/–—-]+\s|\s?[|｜]\s?")
_CODES = ("sku", "productID", "mpn", "gtin", "gtin8", "gtin12", "gtin13", "gtin14")
_MAX_HEADLINE = 300
_OPENING = 3000
_SHORTEST_SHOWN_ID = 4
_MAX_TEXT = 20_000
_LIST_CLASSES = [f"product{joint}{noun}" for joint in "-_" for noun in ("grid", "list", "card")]
_LIST_TYPES = ('"CollectionPage"', '"SearchResultsPage"')
_CHARACTERS_PER_LINK = 300  # at most, in the main content of a list


class Subject:
    """An HTML page with its parsed fields. Each answer is worked out on first use."""

    def __init__(self, page: Page, data: Mapping[str, Any]) -> None:
        self.page = page
        self.data = data
        self.title = (page.title or "")[:_MAX_HEADLINE]
        self._context = PageContext(page)

    @cached_property
    def name(self) -> UrlName:
        return UrlName(self.page.capture.final_url)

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

    @property
    def canonical_url(self) -> str:
        found = self._context.canonical_url
        return found[0] if found else ""

    @cached_property
    def canonical(self) -> UrlName | None:
        if not (url := self.canonical_url):
            return None
        return self.name if url == self.page.capture.final_url else UrlName(url)

    @property
    def is_titled_as_site(self) -> bool:
        site = self._open_graph("og:site_name")
        return bool(site and fold(site) == fold(self.title))

    @property
    def _is_dated(self) -> bool:
        return bool(self._open_graph("article:published_time"))

    def _open_graph(self, name: str) -> str:
        tags = self.page.dom.metadata["meta"] if self.page.dom else []
        found = (tag.attr("content") for tag in tags if tag.attr("property") == name)
        return (next(found, None) or "").strip()

    @property
    def is_article(self) -> bool:
        """Whether it is one article, with a headline that the title sets beside the site's name."""
        parts = _TITLE_SEPARATOR.split(self.title)
        if len(parts) < 2 or self.heading not in parts:
            return False
        return self._is_dated or len(self._context.select("article h1")) == 1

    @property
    def is_listing(self) -> bool:
        return self._page_type == "LISTING"

    @property
    def is_product(self) -> bool:
        return bool(self.products) or self._page_type == "PRODUCT"

    @cached_property
    def _page_type(self) -> str:
        # Not at the top: its patterns take a while to compile, and few pages need it.
        from batchscraper.extract.listing.detection import page_type

        return page_type(self._context).name

    @property
    def may_be_list(self) -> bool:
        """A quick guess at `is_listing`, which also takes in lists of articles."""
        dom, markdown = self.page.dom, self.page.markdown
        if not dom or self._is_dated:
            return False
        return (
            markdown.count("](") * _CHARACTERS_PER_LINK > len(markdown)
            or any(map(dom.outline.has_name, _LIST_CLASSES))
            or any(kind in script for script in dom.linked_data for kind in _LIST_TYPES)
        )

    @cached_property
    def products(self) -> list[dict[str, Any]]:
        """The markup of the product that the headline names, and of its variants."""
        if not self._may_have_products:
            return []
        return [
            item.properties
            for item in self._context.items
            if {"Product", "ProductGroup"}.intersection(item.types)
            and self.headline.share_of(keywords(first_text(item.properties.get("name")) or ""))
            > HALF
        ]

    @property
    def _may_have_products(self) -> bool:
        """Saves reading the markup of most pages."""
        dom = self.page.dom
        return dom is not None and (
            any('Product"' in script or "ProductGroup" in script for script in dom.linked_data)
            or bool(dom.document.select_one('[itemtype*="Product"], [typeof*="Product"]'))
        )

    @cached_property
    def codes(self) -> Text:
        """The SKUs and GTINs of the page's product."""
        marked = (first_text(product.get(key)) for product in self.products for key in _CODES)
        parsed = (self.data.get("sku"), self.data.get("gtin"))
        return Text(*(str(code) for code in (*marked, *parsed) if code))

    def shows_id(self, name: UrlName) -> bool:
        """Whether the page has the id of an address. A short number could be anything."""
        ids = [code for code in name.ids if len(code) >= _SHORTEST_SHOWN_ID]
        return any(map(self.text.has_code, ids)) or any(map(self.codes.has_code, name.ids))

    def may_show_id(self) -> bool:
        """A quick test for `shows_id` of its own address, where that id is a number."""
        scripts = self.page.dom.linked_data if self.page.dom else []
        texts = [self.prose, str(self.data.get("sku")), *scripts]
        ids = [code for code in self.name.ids if len(code) >= _SHORTEST_SHOWN_ID]
        return any(not code.isdigit() or code in text for code in ids for text in texts)

    def is_translation_of(self, name: UrlName) -> bool:
        links = self._context.select('link[rel~="alternate" i][hreflang][href]')
        urls = (self._context.absolute(link.attr("href") or "") for link in links)
        return any(url and UrlName(url).place == name.place for url in urls)


def own_parts(title: str, other: str) -> str:
    """A title without the parts after its first that the other has too, such as the site's name."""
    parts, others = _TITLE_SEPARATOR.split(title), _TITLE_SEPARATOR.split(other)
    return " ".join([part for part in parts if part not in others] or parts[:1])
