"""Reads sitemaps, sitemap indexes, and the RSS and Atom feeds that may stand for a sitemap."""

from collections.abc import Iterator
from itertools import islice
from typing import IO, TextIO, cast
from xml.etree.ElementTree import Element

from batchscraper.lists.elements import elements
from batchscraper.lists.limits import MAX_SITEMAPS, ListError
from batchscraper.lists.repair import RepairedXml
from batchscraper.model.entry import Entry

# The element of one entry, by the root's name.
FEED_RECORDS = {"rss": "item", "RDF": "item", "feed": "entry"}

_DETAILS = ("lastmod", "changefreq", "priority")
_FEED_DETAILS = {
    "title": "title",
    "pubDate": "published",
    "date": "published",
    "published": "published",
    "updated": "updated",
}


class SitemapIndex(ListError):
    """Raised for a sitemap index, with its sitemaps. Only a caller with a network can go on."""

    def __init__(self, sitemaps: list[str]) -> None:
        super().__init__("it is a sitemap index, which names no pages; give urls_from its address")
        self.sitemaps = sitemaps


def read_sitemap(text: TextIO) -> Iterator[Entry]:
    for position, page in enumerate(_records(text, "urlset", "url"), 1):
        details = {child.tag: (child.text or "").strip() for child in page if child.tag in _DETAILS}
        yield Entry(position, page.findtext("loc", "").strip(), input=details or None)


def read_index(text: TextIO) -> SitemapIndex:
    sitemaps = islice(_records(text, "sitemapindex", "sitemap"), MAX_SITEMAPS + 1)
    return SitemapIndex([sitemap.findtext("loc", "").strip() for sitemap in sitemaps])


def read_feed(text: TextIO, root: str) -> Iterator[Entry]:
    for position, item in enumerate(_records(text, root, FEED_RECORDS[root]), 1):
        details: dict[str, str] = {}
        for child in item:
            if name := _FEED_DETAILS.get(child.tag):
                details.setdefault(name, "".join(child.itertext()).strip())
        yield Entry(position, next(filter(None, _links(item)), ""), input=details or None)


def _records(text: TextIO, root: str, record: str) -> Iterator[Element]:
    return elements(cast(IO[str], RepairedXml(text, root, record)), {record})


def _links(item: Element) -> Iterator[str]:
    """The addresses of an item's page, best first."""
    links = item.findall("link")
    yield from ((link.text or "").strip() for link in links)
    for link in links:
        if link.get("rel", "alternate") == "alternate":
            yield link.get("href", "").strip()
    for guid in item.findall("guid"):
        if guid.get("isPermaLink") != "false":
            yield (guid.text or "").strip()
    yield from (each.get("url", "") for each in item.findall("enclosure"))
