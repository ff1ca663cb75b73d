"""Normalises images: finds the real source of lazy-loaded ones, and drops icons and repeats."""

import re

from turbohtml import Element, Text

from batchscraper.extract.markdown.links import absolute

_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "src")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
# As in browsers, an address in a srcset ends at white space and may hold commas.
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:,*\s+(\d+(?:\.\d+)?)[wx]|,*(?=\s|$))")
_PLACEHOLDER = re.compile(
    r"(?:placeholder|blank|spacer|transparent|lazy|loading|pixel|1x1)[\w-]{0,12}\.(?:gif|png|svg)"
)
_INLINE = ("data:", "blob:", "about:", "javascript:")
_ICON_PIXELS = 32
_LONGEST_SRCSET = 4000


def tidy_images(body: Element, base_url: str) -> None:
    previous = None
    for image in list(body.iter_elements("img")):
        source, alt = _source(image), " ".join((image.attr("alt") or "").split())
        if alt and (_is_emoji(image) or _is_icon_in_cell(image)):
            image.replace_with(Text(alt))
        elif source is None or _is_icon(image) or (source, alt) == previous:
            # A repeat is the same picture for another screen size, or for <noscript>.
            image.extract()
        else:
            previous = None if image.closest("td") else (source, alt)
            if target := absolute(source, base_url):
                image.replace_with(Element("img", {"src": target, "alt": alt}))
            else:
                image.extract()


def _source(image: Element) -> str | None:
    placeholder = None
    for name in _SOURCES:
        source = (image.attr(name) or "").strip()
        if source and not source[:11].lower().startswith(_INLINE):
            if not _PLACEHOLDER.search(source):
                return source
            placeholder = source
    parent = image.parent
    in_picture = isinstance(parent, Element) and parent.tag == "picture"
    for element in (image, *(parent.select("source") if parent and in_picture else ())):
        for name in _SOURCE_SETS:
            if source_set := _largest(element.attr(name) or ""):
                return source_set
    return placeholder if image.attr("alt") else None


def _largest(source_set: str) -> str | None:
    widths = {
        source: float(width or 1)
        for source, width in _CANDIDATE.findall(source_set[:_LONGEST_SRCSET])
        if not source.lower().startswith(_INLINE)
    }
    return max(widths, key=widths.__getitem__, default=None)


def _is_emoji(image: Element) -> bool:
    classes = image.attr("class") or ""
    return "emoji" in classes or "smil" in classes or image.attr("data-emoticon") is not None


def _is_icon(image: Element) -> bool:
    sides = [side for name in ("width", "height") if (side := image.attr(name) or "").isdecimal()]
    return bool(sides) and all(len(side) < 3 and int(side) <= _ICON_PIXELS for side in sides)


def _is_icon_in_cell(image: Element) -> bool:
    """In a table, a tick or a flag is the cell's value."""
    return _is_icon(image) and image.closest("td") is not None
