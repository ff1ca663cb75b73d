"""The page as the field parsers see it."""

import re
from functools import cached_property
from typing import Any
from urllib.parse import urljoin, urlsplit

import turbohtml
from turbohtml import Document, Element
from w3lib.url import safe_url_string

from batchscraper.extract.dom.runs import Runs
from batchscraper.extract.dom.structured_data import Item, load_json, read_items
from batchscraper.extract.fields.parsed import Found, Parsed
from batchscraper.extract.page import Page
from batchscraper.extract.plain_urls import join_plain

_LANGUAGE = re.compile(r"([A-Za-z]{2,3})((?:[-_][A-Za-z0-9]{2,8}){0,3})(?![\w-])")
_CURRENCY = re.compile(
    r"""urrency(?:_?[cC]ode)?\\?["']?\s?[:=]\s?(?:\{"active":)?\\?["']([A-Z]{3})\b"""
)


class PageContext:
    """A page with its structured data, meta tags and locale, each worked out on first use."""

    def __init__(self, page: Page, default_currency: str | None = None) -> None:
        self.page = page
        self.default_currency = default_currency  # the contract's default, which says whose $ it is
        self.built_in: dict[str, Parsed] = {}  # what each built-in parser found, once asked

    def select(self, selector: str) -> list[Element]:
        return self.page.document.select(selector) if self.page.document else []

    def absolute(self, reference: str) -> str | None:
        if plain := join_plain(self.page.base_url, reference):
            return plain
        try:
            url = safe_url_string(urljoin(self.page.base_url, reference.strip()))
        except ValueError:
            return None
        return None if url.lower().startswith(("javascript:", "data:")) else url

    @cached_property
    def tree(self) -> Document | None:
        """What selectors run on. XML loses its default namespace, so that plain names match."""
        if self.page.kind != "xml":
            return self.page.document
        return turbohtml.parse_xml(re.sub(r"""\sxmlns=("[^"]*"|'[^']*')""", "", self.page.source))

    @cached_property
    def runs(self) -> Runs | None:
        """The reader of an HTML page's visible text."""
        return Runs(self.page.dom) if self.page.dom else None

    @cached_property
    def items(self) -> list[Item]:
        return read_items(self.page.dom) if self.page.dom else []

    @cached_property
    def meta(self) -> dict[str, list[str]]:
        """The contents of <meta> tags, by lower-cased property or name; a document's properties."""
        found = dict(self.page.properties)
        for tag in self.page.dom.metadata["meta"] if self.page.dom else ():
            content = (tag.attr("content") or "").strip()
            for name in {tag.attr("property"), tag.attr("name")}:
                if name and content:
                    found.setdefault(name.strip().lower(), []).append(content)
        return found

    def first_meta(self, *names: str) -> Found | None:
        return next(((self.meta[n][0], f"meta {n}") for n in names if n in self.meta), None)

    @cached_property
    def json_roots(self) -> list[Any]:
        """A JSON response, or the JSON that an HTML page embeds for its scripts."""
        if self.page.kind == "json":
            return [load_json(self.page.source)]
        return [load_json(tag.text) for tag in self.select('script[type="application/json" i]')]

    @cached_property
    def canonical_url(self) -> Found | None:
        document = self.page.document
        link = document.select_one('link[rel~="canonical" i][href]') if document else None
        found = (link.attr("href"), "link canonical") if link else self.first_meta("og:url")
        url = self.absolute(found[0]) if found and found[0] else None
        return (url, found[1]) if found and url and url.startswith("http") else None

    @cached_property
    def language(self) -> Found | None:
        """The language that the page declares, as a tag such as pt-BR."""
        root = self.page.document and self.page.document.root
        declared = (root.attr("lang") or root.attr("xml:lang")) if root else None
        header = self.page.capture.headers.get("content-language")
        for text, source in ((declared, "html lang"), (header, "header content-language")):
            if tag := language_tag(text):
                return tag, source
        return None

    @cached_property
    def declared_currencies(self) -> set[str]:
        """The currency codes that the page's scripts and attributes name."""
        return set(_CURRENCY.findall(self.page.source))

    @cached_property
    def locale(self) -> tuple[str, str]:
        """The language and the country that the page seems written for; either may be empty."""
        found = self.language or self.first_meta("og:locale")
        language, *rest = ((found and language_tag(found[0])) or "").split("-")
        ending = (urlsplit(self.page.capture.final_url).hostname or "").rpartition(".")[2].upper()
        # Themes say en-US wherever the shop is, so the domain's ending counts for more.
        if len(ending) == 2 and ending.isalpha() and ending not in _GENERIC_ENDINGS:
            return language, "GB" if ending == "UK" else ending
        return language, next((part for part in rest if len(part) == 2), "")


# Country domains that are used worldwide.
_GENERIC_ENDINGS = frozenset(
    {"AI", "CC", "CO", "EU", "FM", "GG", "IO", "LY", "ME", "SO", "TO", "TV"}
)


def language_tag(text: str | None) -> str | None:
    """The language tag at the start of the text, normalised: pt_br gives pt-BR."""
    tag = _LANGUAGE.match(text.strip()) if text else None
    if not tag:
        return None
    parts = re.split("[-_]", tag[2])[1:]
    return "-".join([tag[1].lower(), *(p.upper() if len(p) == 2 else p for p in parts)])
