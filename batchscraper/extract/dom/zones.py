"""The zones of a page: its body, and what lies around it, over it or out of sight."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate

import numpy as np
from turbohtml import Element

from batchscraper.extract.dom.document import Dom
from batchscraper.extract.dom.outline import Array

_MENU_LINKS = 12
_DIALOG_ROLES = ("dialog", "alertdialog")
_FRAME_TAGS = frozenset({"nav", "header", "footer", "aside"})
_FRAME_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search"})
_FRAME_WORDS = ("nav", "header", "footer", "sidebar", "breadcrumb", "menu")
_FRAME_NAME = re.compile(
    r"(?<!\S)(?:(?:site|main|global|top|mega|mobile)[-_]?)?"
    r"(?:nav|navbar|navigation|header|footer|sidebar|breadcrumbs?|menu)(?!\S)"
)
_OVERLAY_WORDS = (
    *("cookie", "consent", "gdpr", "onetrust"),
    *("modal", "popup", "drawer", "dropdown", "offcanvas"),
)


class Zone(IntEnum):
    """The part of a page that an element is in."""

    BODY = 0
    FRAME = 1  # header, footer, sidebars and short menus
    OVERLAY = 2  # dialogs and cookie banners
    HIDDEN = 3
    NOSCRIPT = 4
    MENU = 5  # a part outside the body that is full of links


ZONES = tuple(Zone)


def zones_of(dom: Dom, root: int = 0) -> Array:
    """The zone of each element of the outline, if `root` is taken for the body."""
    outline = dom.outline
    named = np.zeros(len(outline.shapes), bool)
    named[list(_with_telling_word([classes for _, classes in outline.shapes]))] = True
    by_shape = named[outline.shape] | outline.tagged({*_FRAME_TAGS, "dialog", "noscript"})
    with_id = list(outline.ids)
    by_id = (with_id[at] for at in _with_telling_word(list(outline.ids.values())))
    # Only these few can differ from their parents.
    candidates = {*np.flatnonzero(by_shape).tolist(), *by_id, *outline.roles, *outline.hidden}
    in_content = outline.above(outline.tagged(("main", "article")))[outline.parent] > 0
    zones = np.zeros(len(outline.tags), np.uint8)
    for number in sorted(candidates.intersection(range(root + 1, outline.end[root]))):
        outer, hidden = ZONES[zones[number]], number in outline.hidden
        zone = zone_of(dom.elements[number], outer, hidden=hidden, in_content=in_content[number])
        if zone is not outer:
            zones[number : outline.end[number]] = zone
    return zones


def _with_telling_word(names: list[str]) -> Iterator[int]:
    """Which of the names could be those of a frame or an overlay."""
    lowered = [name.lower() for name in names]
    text, ends = "".join(lowered), list(accumulate(map(len, lowered)))
    for word in (*_FRAME_WORDS, *_OVERLAY_WORDS):
        at = text.find(word)
        while at >= 0:
            yield (name := bisect_right(ends, at))
            at = text.find(word, ends[name])


def zone_of(element: Element, outer: Zone, *, hidden: bool, in_content: bool) -> Zone:
    """The zone of an element whose parent is in `outer`.

    `in_content` is whether it lies in a main or article element, where a header is content.
    """
    if outer is Zone.MENU:
        return outer
    if element.tag == "noscript":
        zone = Zone.NOSCRIPT
    elif hidden and outer is not Zone.NOSCRIPT:
        zone = Zone.HIDDEN
    else:
        zone = _zone_in_body(element, in_content) if outer is Zone.BODY else outer
    return Zone.MENU if zone is not outer and _is_menu(element, zone) else zone


def _zone_in_body(element: Element, in_content: bool) -> Zone:
    tag, attr = element.tag, element.attr
    role = (attr("role") or "")[:20]
    zone = _zone_by_name(tag, role, (attr("id") or "")[:100], (attr("class") or "")[:300])
    if zone is Zone.BODY or tag == "main":
        return Zone.BODY
    if zone is Zone.FRAME and in_content and tag not in ("nav", "aside"):
        return Zone.BODY
    # Wrappers of the whole page carry such names too.
    may_be_headed = tag in ("nav", "dialog") or role in _DIALOG_ROLES
    content = "main" if may_be_headed else "main, h1:not(:has(a, img))"
    return Zone.BODY if element.select_one(content) else zone


def _is_menu(element: Element, zone: Zone) -> bool:
    if len(element.find_all("a", limit=_MENU_LINKS)) < _MENU_LINKS:
        return False
    return zone in (Zone.FRAME, Zone.OVERLAY) or not element.select_one("h1, article, p")


@lru_cache(maxsize=2048)
def _zone_by_name(tag: str, role: str, name: str, classes: str) -> Zone:
    names = f"{name} {classes}".lower()
    if tag == "dialog" or role in _DIALOG_ROLES or any(word in names for word in _OVERLAY_WORDS):
        return Zone.OVERLAY
    if tag in _FRAME_TAGS or role in _FRAME_ROLES or _FRAME_NAME.search(names):
        return Zone.FRAME
    return Zone.BODY
