"""Finds the address of a listing's next page."""

from collections.abc import Iterator
from urllib.parse import urldefrag, urlsplit

from turbohtml import Element

from batchscraper.extract.dom.text import squeeze
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.parsed import Found
from batchscraper.extract.listing import vocabulary
from batchscraper.extract.product.related_products import names_of
from batchscraper.extract.product.shown_text import nearest_elements

_DISABLED = '[aria-disabled="true"], .disabled, [disabled]'


def next_page(context: PageContext) -> Found | None:
    """The next page's URL, if it is another page of the same site."""
    here = urldefrag(context.page.capture.final_url).url
    sites = {urlsplit(url).hostname for url in (here, context.page.base_url)}
    if context.canonical_url:
        sites.add(urlsplit(context.canonical_url[0]).hostname)
    for link, source in _candidates(context, _page_number(here) or 1):
        url = urldefrag(context.absolute(link.attr("href") or "") or "").url
        is_other = url not in (here, context.absolute("")) and urlsplit(url).hostname in sites
        if url and is_other and not link.closest(_DISABLED):
            return url, source
    return None


def _candidates(context: PageContext, current: int) -> Iterator[tuple[Element, str]]:
    for link in context.select(':is(link, a)[rel~="next" i][href]'):
        yield link, "rel next"
    numbered = []
    for link in context.select("a[href]"):
        number = _page_number(link.attr("href") or "")
        labels = (link.text[:200], link.attr("aria-label"), link.attr("title"))
        is_next = any(vocabulary.NEXT_LABEL.fullmatch(squeeze(t).lower()) for t in labels if t)
        is_next = is_next or bool(vocabulary.NEXT_NAME.search(_names_around(link, 2)))
        # Carousels and articles have a "Next" too.
        if is_next and (number or vocabulary.PAGER_NAME.search(_names_around(link, 5))):
            yield link, "page link"
        elif number == current + 1 and link.text.strip() == str(number):
            numbered.append((link, "page number"))
    yield from numbered


def _page_number(url: str) -> int | None:
    found = vocabulary.PAGE_NUMBER.search(url)
    return int(found[1]) if found else None


def _names_around(link: Element, levels: int) -> str:
    around = nearest_elements(link, levels, set())
    return " ".join(f"{names_of(e)} {(e.attr('aria-label') or '').lower()}" for e in around)
