"""Reads the HTML file that browsers export their bookmarks to."""

import re
from collections.abc import Iterator
from html import unescape
from typing import TextIO

from batchscraper.lists.limits import MAX_DOCUMENT_CHARACTERS, too_large
from batchscraper.model.entry import Entry

# The format only looks like HTML: tags stay open, and a URL's & is often not escaped.
_TAG = re.compile(r'<(a|h3|/?dl)\b((?:[^<>"]++|"[^"]*+")*+)>([^<]*)', re.IGNORECASE)
_HREF = re.compile(r"""\shref\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""", re.IGNORECASE)
_REFERENCE = re.compile(r"&(?:amp|quot|lt|gt|apos|#\d{1,7}|#x[0-9a-f]{1,6});", re.IGNORECASE)
_MAX_FOLDERS = 50


def read_bookmarks(text: TextIO) -> Iterator[Entry]:
    document = text.read(MAX_DOCUMENT_CHARACTERS + 1)
    if len(document) > MAX_DOCUMENT_CHARACTERS:
        raise too_large("the bookmark file", MAX_DOCUMENT_CHARACTERS)
    folders: list[str] = []
    heading = ""
    position = 0
    for tag in _TAG.finditer(document):
        match tag[1].lower():
            case "h3":
                heading = unescape(tag[3]).strip()
            case "dl":
                folders.append(heading)
                heading = ""
            case "/dl":
                del folders[-1:]
            case "a" if href := _HREF.search(tag[2]):
                position += 1
                url = _REFERENCE.sub(lambda found: unescape(found[0]), "".join(href.groups("")))
                folder = "/".join(filter(None, folders[:_MAX_FOLDERS]))
                details = {"title": unescape(tag[3]).strip(), "folder": folder}
                yield Entry(position, url.strip(), input=details)
