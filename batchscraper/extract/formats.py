"""A writer for each format that model/formats.py declares as the reader's."""

import csv
import io
import re
from collections.abc import Callable, Iterable

from turbohtml import Document, Element, Html, PlainText, Text
from w3lib.encoding import html_body_declared_encoding

from batchscraper.extract.body import whole_body
from batchscraper.extract.documents.converted import tables_of, text_of
from batchscraper.extract.loader import MAX_TEXT_CHARACTERS
from batchscraper.extract.markdown.links import absolute
from batchscraper.extract.page import Page
from batchscraper.model.formats import FORMATS
from batchscraper.model.spreadsheet import as_text

MAX_TABLES = 200

_SAME_PAGE = re.compile(r"\s*(?:$|#(?![/!]))")  # "#/" and "#!" start the routes of apps
_WEB_ADDRESS = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)\]']", re.IGNORECASE)


def other_formats(page: Page, content: Element | None, formats: Iterable[str]) -> dict[str, str]:
    """The files of the formats besides Markdown, by their ending.

    `content` is the tree that the Markdown was written from; only HTML has one.
    """
    return {
        FORMATS[name].file_ending(number): text
        for name in formats
        if FORMATS[name].source == "reader"
        for number, text in enumerate(WRITERS[name](page, content), 1)
    }


def _write_text(page: Page, content: Element | None) -> list[str]:
    if page.kind == "document":
        return [text_of(page.markdown[:MAX_TEXT_CHARACTERS])]
    return [page.source[:MAX_TEXT_CHARACTERS] if content is None else _text(content)]


def _write_html(page: Page, _: Element | None) -> list[str]:
    return [_html(page.document, page.source)] if page.document else []


def _write_links(page: Page, _: Element | None) -> list[str]:
    document = page.document
    links = _links(document, page.base_url) if document else _WEB_ADDRESS.findall(page.source)
    return ["".join(f"{link}\n" for link in dict.fromkeys(links))]


def _write_tables(page: Page, _: Element | None) -> list[str]:
    if page.kind == "document":
        return [_csv(rows) for rows in tables_of(page.markdown[:MAX_TEXT_CHARACTERS])[:MAX_TABLES]]
    if not page.dom:
        return []
    tables = whole_body(page.dom, page.base_url).select("table")[:MAX_TABLES]
    return [_csv(_rows(table)) for table in tables if len(table)]


# Each returns the text of its files.
WRITERS: dict[str, Callable[[Page, Element | None], list[str]]] = {
    "text": _write_text,
    "html": _write_html,
    "links": _write_links,
    "tables": _write_tables,
}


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


def _csv(table: list[list[str]]) -> str:
    file = io.StringIO()
    rows = ([as_text(" ".join(cell.split())) for cell in row] for row in table)
    csv.writer(file).writerows(rows)
    return file.getvalue()
