"""The one definition of what a page hides from its reader.

Style sheets are not fetched, so it goes by attributes, inline styles and well-known classes. Text
for screen readers is not hidden: it is read out, and may be the only label of a price or an icon.
"""

import re

from turbohtml import Element

SCREEN_READER_ONLY = ".sr-only, .screen-reader-text, .visually-hidden, .visuallyhidden"

_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "ng-hide", "aok-hidden"})
# "hidden md:block" and "d-none d-lg-flex" hide an element on phones only.
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
# Every element that `is_hidden` can be true of matches this, or has `hiding_classes`.
MAY_BE_HIDDEN = "[hidden], [style*=none], [style*=hidden]"


def is_hidden(element: Element) -> bool:
    """Whether an element hides itself and all that it holds. Its ancestors are not looked at."""
    if not _is_marked_hidden(element):
        return False
    # A wrapper of the whole page is hidden only until a script has run.
    return element.tag != "body" and next(element.iter_elements("main", True), None) is None


def hiding_classes(classes: str) -> bool:
    """Whether a class attribute hides its element."""
    return (
        ("hid" in classes or "d-none" in classes)  # far quicker than splitting
        and not _CLASSES.isdisjoint(classes.split())
        and not _SHOWN_WHEN_WIDE.search(classes)
    )


def _is_marked_hidden(element: Element) -> bool:
    attr = element.attr
    # React streams a page's content in hidden elements with such ids.
    if attr("hidden") is not None and not (attr("id") or "").startswith("S:"):
        return True
    if (style := attr("style")) and _STYLE.search(style):
        return True
    return hiding_classes(attr("class") or "")
