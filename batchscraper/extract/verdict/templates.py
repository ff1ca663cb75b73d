"""What a page's markup and address say that it is, in whatever language it is written."""

import re
from dataclasses import dataclass, field

from turbohtml import Document

from batchscraper.extract.verdict.addresses import Route
from batchscraper.extract.verdict.finding import quoted
from batchscraper.extract.verdict.phrasebook import fold

_ERROR_CLASS = re.compile(
    r"(?<!\S)(?:(?:error|page|template|is)[-_]{0,2}404|(?:page-?)?not-?found"
    r"|cms-no-?route\S{0,9})(?!\S)"
)
_ERROR_ADDRESS = re.compile(r"/(?:404|(?:page-)?not-found)(?:\.\w{3,4}|/)?$")
_PRODUCT = re.compile(r'"@type"\s{0,9}:\s{0,9}"Product"')


@dataclass(frozen=True, slots=True)
class Template:
    clues: dict[str, str] = field(default_factory=dict)  # a kind of wall, and the evidence for it
    noindex: bool = False
    product: bool = False
    asked_for: frozenset[str] = frozenset()  # the words that the listed URL's path ends with

    @classmethod
    def of(cls, document: Document, route: Route) -> "Template":
        clues = {}
        if missing := _marked_as_missing(document, route):
            clues["soft_404"] = missing
        # A garage has a /maintenance page too.
        if route.detour and route.detour.kind != "maintenance":
            clues[route.detour.kind] = route.detour.evidence
        noindex = document.select_one('meta[name="robots" i][content*="noindex" i]')
        microdata = document.select_one('[itemtype$="schema.org/Product"]')
        product = bool(microdata) or any(map(_PRODUCT.search, linked_data(document)))
        words = frozenset(fold("".join(route.asked.segments[-1:])).split())
        return cls(clues, bool(noindex), product, words)


def linked_data(document: Document) -> list[str]:
    return [script.text for script in document.find_all("script", type="application/ld+json")]


def _marked_as_missing(document: Document, route: Route) -> str | None:
    body = document.find("body")
    names = f"{body.attr('class') or ''} {body.attr('id') or ''}"[:2000] if body else ""
    if name := _ERROR_CLASS.search(names.lower()):
        return f"its body is marked {quoted(name[0])}"
    canonical = document.select_one('link[rel="canonical"]')
    address = _ERROR_ADDRESS.search((canonical.attr("href") or "")[-40:]) if canonical else None
    if address and not _ERROR_ADDRESS.search(route.asked.path):
        return f"its canonical address ends in {quoted(address[0])}"
    return None
