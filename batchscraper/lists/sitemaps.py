"""Reads sitemaps and sitemap indexes."""

from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from batchscraper.lists.elements import elements
from batchscraper.lists.limits import MAX_SITEMAPS, ListError
from batchscraper.model.entry import Entry

_DETAILS = ("lastmod", "changefreq", "priority")


class SitemapIndex(ListError):
    """Raised for a sitemap index, with its sitemaps. Only a caller with a network can go on."""

    def __init__(self, sitemaps: list[str]) -> None:
        super().__init__("it is a sitemap index, which names no pages; give urls_from its address")
        self.sitemaps = sitemaps


def read_sitemap(text: TextIO) -> Iterator[Entry]:
    for position, page in enumerate(elements(text, {"url"}), 1):
        details = {child.tag: (child.text or "").strip() for child in page if child.tag in _DETAILS}
        yield Entry(position, page.findtext("loc", "").strip(), input=details or None)


def read_index(text: TextIO) -> SitemapIndex:
    sitemaps = islice(elements(text, {"sitemap"}), MAX_SITEMAPS + 1)
    return SitemapIndex([sitemap.findtext("loc", "").strip() for sitemap in sitemaps])
