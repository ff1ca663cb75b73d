"""The formats besides Markdown, by the end of their file name."""

import csv
import io
import re
from collections.abc import Iterable

from turbohtml import Document, Element, Html, PlainText, Text
from w3lib.encoding import html_body_declared_encoding

from batchscraper.extract.body import whole_body
from batchscraper.extract.markdown.links import absolute
from batchscraper.extract.opening import MAX_TEXT_CHARACTERS
from batchscraper.extract.page import Page
from batchscraper.model.spreadsheet import as_text

MAX_TABLES = 200

_SAME_PAGE = re.compile(r"\s*(?:$|#(?![/!]))")  # "#/" and "#!" start the routes of apps
_WEB_ADDRESS = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)\]']", re.IGNORECASE)


def other_formats(page: Page, content: Element | None, formats: Iterable[str]) -> dict[str, str]:
    """`content` is the tree that the Markdown was written from; only HTML has one."""
    files = {}
    document = page.document
    for name in formats:
        if name == "text":
            files[".txt"] = page.source[:MAX_TEXT_CHARACTERS] if content is None else _text(content)
        elif name == "links":
            links = (
                _links(document, page.base_url) if document else _WEB_ADDRESS.findall(page.source)
            )
            files[".links.txt"] = "".join(f"{link}\n" for link in dict.fromkeys(links))
        elif name == "html" and document:
            files[".html"] = _html(document, page.source)
        elif name == "tables" and document:
            tables = whole_body(document, page.base_url).select("table")[:MAX_TABLES]
            for number, table in enumerate(filter(len, tables), 1):
                files[f".table-{number}.csv"] = _csv(table)
    return files


def _text(content: Element) -> str:
    for table in content.select("table"):
        # Aligned columns would pad every cell to the longest one.
        lines = ("\t".join(" ".join(cell.split()) for cell in row) for row in _rows(table))
        table.replace_with(Element("pre", None, [Text("\n".join(lines))]))
    return content.to_text(PlainText(bullet="- "))


def _links(document: Document, base_url: str) -> list[str]:
    targets = (link.attr("href") or "" for link in document.select("a[href], area[href]"))
    links = (absolute(target, base_url) for target in targets if not _SAME_PAGE.match(target))
    return [re.sub(r"\s", "%20", link) for link in links if link and _WEB_ADDRESS.match(link)]


def _html(document: Document, source: str) -> str:
    """The page as it was sent, unless it names an encoding that the saved file does not have."""
    if source.isascii() or html_body_declared_encoding(source) in (None, "utf-8"):
        return source
    return document.serialize(Html(meta_charset=True))


def _rows(table: Element) -> list[list[str]]:
    return [row for row in table.rows() if any(row)]


def _csv(table: Element) -> str:
    file = io.StringIO()
    rows = ([as_text(" ".join(cell.split())) for cell in row] for row in _rows(table))
    csv.writer(file).writerows(rows)
    return file.getvalue()
