"""The links of a listing that may lead to an item's own page."""

from functools import lru_cache
from urllib.parse import urldefrag, urlsplit

from turbohtml import Element

from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.listing import vocabulary
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.shown_text import nearest_elements

MAX_LINKS = 40  # looked at in one card


class Links:
    """Resolves a page's links, and tells an item's from a filter's or the cart's."""

    def __init__(self, context: PageContext) -> None:
        self._context = context
        self._here = urlsplit(context.page.capture.final_url)
        self._targets: dict[str, str | None] = {}
        self._keys: dict[Element, str | None] = {}

    def target(self, link: Element) -> str | None:
        """The URL of the page that a link leads to, unless that can be no item's."""
        href = (link.attr("href") or "").strip()
        if href not in self._targets:
            self._targets[href] = self.resolve(href)
        return self._targets[href]

    def in_box(self, box: Element) -> list[tuple[Element, str]]:
        links = [box] if box.tag == "a" else box.find_all("a", limit=MAX_LINKS)
        return [(link, url) for link in links if (url := self.target(link))]

    def key_of(self, box: Element) -> str | None:
        """What tells one card from another: its links together, since the first may be a badge."""
        if box not in self._keys:
            self._keys[box] = " ".join(sorted({url for _, url in self.in_box(box)})) or None
        return self._keys[box]

    def names_product(self, link: Element) -> bool:
        """Whether the link's address or its class says that it leads to a product."""
        is_named = any(_names_item(names_of(each)) for each in nearest_elements(link, 4, set()))
        href = (link.attr("href") or "").strip()
        # Most of a page's links end here, before the dearer work of `target`.
        if not (is_named or vocabulary.PRODUCT_PATH.search(self._context.absolute(href) or "")):
            return False
        url = self.target(link)
        if not url or vocabulary.CATEGORY_PATH.search(url):
            return False
        return is_named or bool(vocabulary.PRODUCT_PATH.search(url))

    def resolve(self, href: str) -> str | None:
        if not href or href.startswith("#") or vocabulary.NO_ITEM_LINK.search(href):
            return None
        url = self._context.absolute(href)
        if not url or not url.startswith(("http://", "https://")):
            return None
        there = urlsplit(url)
        # Only a script such as index.php serves both a list and its items.
        is_here = (there.netloc, there.path) == (self._here.netloc, self._here.path)
        if is_here and (there.query == self._here.query or not vocabulary.ITEM_QUERY.search(url)):
            return None
        return urldefrag(url).url


@lru_cache(maxsize=4096)  # links repeat them
def _names_item(names: str) -> bool:
    return bool(vocabulary.ITEM_NAME.search(names))
