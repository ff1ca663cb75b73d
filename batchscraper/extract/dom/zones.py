"""The zones of a page: its body, and what lies around it, over it or out of sight."""

import re
from enum import Enum, auto
from functools import lru_cache

from turbohtml import Element

_MENU_LINKS = 12
_DIALOG_ROLES = ("dialog", "alertdialog")
_FRAME_TAGS = frozenset({"nav", "header", "footer", "aside"})
_FRAME_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search"})
_FRAME_NAME = re.compile(
    r"(?<!\S)(?:(?:site|main|global|top|mega|mobile)[-_]?)?"
    r"(?:nav|navbar|navigation|header|footer|sidebar|breadcrumbs?|menu)(?!\S)"
)
_OVERLAY_NAME = re.compile(r"cookie|consent|gdpr|onetrust|modal|popup|drawer|dropdown|offcanvas")


class Zone(Enum):
    """The part of a page that an element is in."""

    BODY = auto()
    FRAME = auto()  # header, footer, sidebars and short menus
    OVERLAY = auto()  # dialogs and cookie banners
    HIDDEN = auto()
    NOSCRIPT = auto()
    MENU = auto()  # a part outside the body that is full of links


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
    if tag == "dialog" or role in _DIALOG_ROLES or _OVERLAY_NAME.search(names):
        return Zone.OVERLAY
    if tag in _FRAME_TAGS or role in _FRAME_ROLES or _FRAME_NAME.search(names):
        return Zone.FRAME
    return Zone.BODY
