"""The parts of a page: what is content, and what is around it or out of sight."""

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
_HIDDEN_NAME = re.compile(
    r"(?<!\S)(?:hidden|hide|d-none|is-hidden|sr-only)(?!\S)(?!.*[:-](?:block|flex))"
)
_HIDDEN_STYLE = re.compile(r"display: ?none|visibility: ?hidden")


class Zone(Enum):
    BODY = auto()
    FRAME = auto()  # menus, header, footer, sidebars
    OVERLAY = auto()  # dialogs and cookie banners
    HIDDEN = auto()
    NOSCRIPT = auto()


def zone_of(element: Element, outer: Zone, *, in_content: bool) -> Zone:
    """`in_content` is whether it lies in a main or article element, where a header is content."""
    tag, attr = element.tag, element.attr
    if tag == "noscript":
        return Zone.NOSCRIPT
    if outer in (Zone.HIDDEN, Zone.NOSCRIPT) or tag in ("html", "body", "main"):
        return outer
    if not element.attrs and tag not in _FRAME_TAGS and tag != "dialog":
        return outer
    name, role, style = attr("id") or "", (attr("role") or "")[:20], attr("style")
    zone = _zone_by_name(tag, role, name[:100], (attr("class") or "")[:300])
    # React streams a page's content in hidden elements with such ids.
    if ("hidden" in element.attrs and not name.startswith("S:")) or (
        style and _HIDDEN_STYLE.search(style)
    ):
        zone = Zone.HIDDEN
    if zone is Zone.BODY or (zone is not Zone.HIDDEN and outer is not Zone.BODY):
        return outer
    if zone is Zone.FRAME and in_content and tag not in ("nav", "aside"):
        return outer
    # Wrappers of the whole page carry such names too, and may be hidden until a script has run.
    may_be_headed = zone is Zone.HIDDEN or tag in ("nav", "dialog") or role in _DIALOG_ROLES
    content = "main" if may_be_headed else "main, h1:not(:has(a, img))"
    return outer if element.select_one(content) else zone


def is_menu(element: Element, zone: Zone) -> bool:
    """Whether a part outside the body is all links, and not worth walking."""
    if len(element.find_all("a", limit=_MENU_LINKS)) < _MENU_LINKS:
        return False
    return zone in (Zone.FRAME, Zone.OVERLAY) or not element.select_one("h1, article, p")


@lru_cache(maxsize=2048)
def _zone_by_name(tag: str, role: str, name: str, classes: str) -> Zone:
    names = f"{name} {classes}".lower()
    if _HIDDEN_NAME.search(names):
        return Zone.HIDDEN
    if tag == "dialog" or role in _DIALOG_ROLES or _OVERLAY_NAME.search(names):
        return Zone.OVERLAY
    if tag in _FRAME_TAGS or role in _FRAME_ROLES or _FRAME_NAME.search(names):
        return Zone.FRAME
    return Zone.BODY
