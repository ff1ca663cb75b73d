"""What a page's markup and address say that it is, in whatever language it is written."""

import re
from functools import cached_property

from batchscraper.extract.dom import Dom
from batchscraper.extract.verdict.addresses import Route
from batchscraper.extract.verdict.finding import quoted
from batchscraper.extract.verdict.phrasebook import fold

_ERROR_CLASS = re.compile(
    r"(?<!\S)(?:(?:error|page|template|is)[-_]{0,2}404|(?:page-?)?not-?found"
    r"|cms-no-?route\S{0,9})(?!\S)"
)
_ERROR_ADDRESS = re.compile(r"/(?:404|(?:page-)?not-found)(?:\.\w{3,4}|/)?$")
_PRODUCT = re.compile(r'"@type"\s{0,9}:\s{0,9}"Product"')


class Template:
    """Facts from a page's markup and URL, each looked up on first use, as most are not needed."""

    def __init__(self, dom: Dom | None = None, route: Route | None = None) -> None:
        self._dom, self._route = dom, route
        self.clues: dict[str, str] = {}  # a kind of wall, and the evidence for it
        if dom and route:
            if missing := _marked_as_missing(dom, route):
                self.clues["soft_404"] = missing
            # A garage has a /maintenance page too.
            if route.detour and route.detour.kind != "maintenance":
                self.clues[route.detour.kind] = route.detour.evidence

    @cached_property
    def noindex(self) -> bool:
        return self._has('meta[name="robots" i][content*="noindex" i]')

    @cached_property
    def dated(self) -> bool:
        """As news and posts are."""
        return self._has('meta[property="article:published_time"], article:has(h1) time')

    @cached_property
    def product(self) -> bool:
        data = self._dom.linked_data if self._dom else []
        return self._has('[itemtype$="schema.org/Product"]') or any(map(_PRODUCT.search, data))

    @cached_property
    def asked_for(self) -> frozenset[str]:
        """The words that the listed URL's path ends with."""
        last = self._route.asked.segments[-1:] if self._route else []
        return frozenset(fold("".join(last)).split())

    def _has(self, selector: str) -> bool:
        return bool(self._dom and self._dom.document.select_one(selector))


def _marked_as_missing(dom: Dom, route: Route) -> str | None:
    names = f"{dom.body.attr('class') or ''} {dom.body.attr('id') or ''}"[:2000]
    if name := _ERROR_CLASS.search(names.lower()):
        return f"its body is marked {quoted(name[0])}"
    canonical = dom.document.select_one('link[rel="canonical"]')
    address = _ERROR_ADDRESS.search((canonical.attr("href") or "")[-40:]) if canonical else None
    if address and not _ERROR_ADDRESS.search(route.asked.path):
        return f"its canonical address ends in {quoted(address[0])}"
    return None
