"""Makes links absolute, and removes those without a target or without text."""

import re
from operator import attrgetter

from turbohtml import Element

from batchscraper.extract.dom.tags import BLOCK_TAGS, HEADING_TAGS
from batchscraper.extract.plain_urls import join_plain

_FOLLOWABLE = re.compile(r"(?:https?|ftp|mailto|tel):", re.IGNORECASE)
_ALREADY_ABSOLUTE = re.compile(r"https?://[\w.-]+(?:/[!-~]*)?")
_TAG = attrgetter("tag")
_BLOCKS = tuple(BLOCK_TAGS)
_PERMALINK_SIGNS = "#¶§🔗⚓\uf0c1 \t\n"


def tidy_links(body: Element, base_url: str) -> None:
    for link in body.select('a[href^="#"], a[href=""]'):
        if not link.text.strip(_PERMALINK_SIGNS) and not link.select_one("img"):
            link.extract()
        elif len(link.attr("href") or "") < 2 or link.closest(", ".join(HEADING_TAGS)):
            link.unwrap()
    for link in list(body.iter_elements("a")):
        written = link.attr("href")
        target = absolute(written, base_url)
        if target is None or not (link.text.strip() or link.select_one("img")):
            link.tag = "span"
            continue
        if target != written:
            link.attrs["href"] = target
        if link.attr("title") is not None:
            del link.attrs["title"]
        if not BLOCK_TAGS.isdisjoint(map(_TAG, link.iter_elements())):
            _move_inside(link, target)


def absolute(target: str | None, base_url: str) -> str | None:
    """None for an address that is malformed, or that only runs a script or holds data."""
    if target is None or _ALREADY_ABSOLUTE.fullmatch(target):
        return target
    if plain := join_plain(base_url, target):
        return plain
    link = Element("a", {"href": target.strip()})
    try:
        link.resolve_links(base_url)
    except ValueError:
        return None
    resolved = link.attr("href") or ""
    return resolved if _FOLLOWABLE.match(resolved) else None


def _move_inside(link: Element, target: str) -> None:
    """Markdown cannot link a whole card, so its heading or first text carries the link."""
    link.tag = "div"
    for tags in (HEADING_TAGS, None):
        for element in link.iter_elements(tags):
            if not next(element.iter_elements(_BLOCKS), None) and element.text.strip():
                element.wrap_children(Element("a", {"href": target}))
                return
    link.tag = "a"
