"""Finds an article's own heading and title, where the <h1> may name the site or the book."""

import re
from urllib.parse import unquote, urlsplit

from turbohtml import Element

from batchscraper.extract.dom.structured_data import Item, first_text
from batchscraper.extract.dom.text import squeeze, words
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.fields.heading import heading_text, main_heading, overlap, page_titles
from batchscraper.extract.fields.names import name_key
from batchscraper.extract.fields.parsed import Found

_SEPARATOR = re.compile(r" [-–—·•»«›/]+ | ?\| ?| :: ")
_HEADINGS = 'h1, h2, h3, h4, [class*="title" i]'
_MENUS = 'nav, footer, aside, head, [class*="breadcrumb" i], [class*="sidebar" i] li'


def find_headline(
    context: PageContext, items: list[Item], site: set[str]
) -> tuple[Element | None, Found | None]:
    """The heading, if the page has one of its own, and the title."""
    heading = main_heading(context)
    if heading and (part := _own_part(context, heading, site)):
        wanted = name_key(part)
        twins = (h for h in context.select(_HEADINGS)[:400] if name_key(h.text[:500]) == wanted)
        twin = next((each for each in twins if not each.closest(_MENUS)), None)
        if twin:
            return twin, (heading_text(twin), f"page {twin.tag}")
        if _is_site(context, heading, site):
            return heading, (part, "page title")
    return heading, _title(context, items, heading)


def _own_part(context: PageContext, heading: Element, site: set[str]) -> str | None:
    """The part of the head's title that names the page, if the heading is another part of it."""
    shown = squeeze(heading.text[:500])
    title = squeeze("".join(page_titles(context)[-1:]))
    parts = _SEPARATOR.split(re.sub(rf"^{re.escape(shown)}: ", lambda _: f"{shown} | ", title))
    others = [part for part in parts if name_key(part) not in (name_key(shown), "", *site)]
    if not others:
        return None
    path = urlsplit(context.page.capture.final_url).path
    slug = words(unquote(path.rstrip("/").rpartition("/")[2]))
    best = max(others, key=lambda part: (len(words(part) & slug), len(part)))
    if _is_site(context, heading, site):
        return best
    if name_key(shown) not in map(name_key, parts):
        return None
    ours, theirs = len(words(shown) & slug), len(words(best) & slug)
    return (
        best
        if theirs > ours or (theirs == ours and name_key(parts[-1]) == name_key(shown))
        else None
    )


def _is_site(context: PageContext, heading: Element, site: set[str]) -> bool:
    """Whether the heading is the site's name, or a link to a folder above the page."""
    url = urlsplit(context.page.capture.final_url)
    if url.path in ("", "/") and not url.query:
        return False
    link = heading.select_one("a[href]") or heading.closest("a[href]")
    target = urlsplit(context.absolute(link.attr("href") or "") or "") if link else None
    if target and target.netloc and not target.query and not target.fragment:
        folder = target.path.rstrip("/") + "/"
        if url.path.startswith(folder) and len(url.path) > len(folder) + 4:
            return True
    return name_key(heading.text[:200]) in site


def _title(context: PageContext, items: list[Item], heading: Element | None) -> Found | None:
    headlines = [
        (text, f"{item.syntax} headline")
        for item in items
        if (text := first_text(item.properties.get("headline")))
    ]
    claimed = " ".join([*page_titles(context), *(text for text, _ in headlines)])
    shown = heading_text(heading) if heading else ""
    if heading and shown and (overlap(shown, claimed) >= 0.3 or not headlines):
        return shown, f"page {heading.tag}"
    if found := next(iter(headlines), None) or context.first_meta("og:title"):
        return found
    has_title = context.page.title or context.select("h1, title")
    return (context.page.title or "", "page title") if has_title else None
