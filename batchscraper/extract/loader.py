"""Loads a response body as a Page: decodes it, parses it and finds its main content."""

import re
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from turbohtml import Element
from w3lib.encoding import html_to_unicode

from batchscraper.extract.body import main_body
from batchscraper.extract.content.classifier import Model
from batchscraper.extract.dom import Dom
from batchscraper.extract.kinds import is_office, is_pdf, kind_of_text
from batchscraper.extract.markdown import to_markdown
from batchscraper.extract.markdown.links import absolute
from batchscraper.extract.page import Page
from batchscraper.model.capture import Capture
from batchscraper.model.charsets import without_false_utf16
from batchscraper.model.endings import UNFINISHED, is_cut_data
from batchscraper.model.limits import MAX_URL_BYTES
from batchscraper.model.outcomes import PageError
from batchscraper.model.reading import Note

MAX_TAGS = 300_000
MAX_TEXT_CHARACTERS = 10_000_000

_START_TAG = re.compile(r"<[A-Za-z!]")


@dataclass(slots=True)
class LoadedPage:
    """A page, with what the reader alone needs: its content's tree, and what was left unread."""

    page: Page
    content: Element | None = None  # for HTML, the tree that page.markdown was written from
    cut_at: str | None = None  # the limit at which reading stopped
    warnings: list[Note] = field(default_factory=list)
    lacks: str | None = None  # why most of a document's text could not be read


def load_page(capture: Capture, body: bytes, model: Model | None = None) -> LoadedPage:
    """Load a decompressed body. Raises PageError for content that has no text to read."""
    content_type = capture.headers.get("content-type", "")
    media_type = re.split("[;,]", content_type)[0].strip().lower()
    if is_office(body) or is_pdf(media_type, body):
        return _load_document(capture, body)
    if capture.lane != "http":
        content_type = "text/html; charset=utf-8"
    _, source = html_to_unicode(
        without_false_utf16(content_type, body), body, url=capture.final_url
    )
    kind = kind_of_text(media_type, body, source)
    # PHP sends JSON as text/html unless it is told otherwise.
    if (kind != "html" or source.startswith(("{", "["))) and is_cut_data(body):
        raise PageError(UNFINISHED)
    if b"\0" in body:  # far quicker to find in bytes than in text
        source = source.replace("\0", "")
    if kind == "html":
        return _load_html(capture, source, _first_excess_tag(body, source), model)
    text = source.replace("\r\n", "\n").strip("\n").rstrip()
    heading = re.match(r"# +(.{1,300})$", text, re.MULTILINE) if kind == "markdown" else None
    title = heading[1].strip() if heading else None
    return LoadedPage(Page(capture, kind, source, None, capture.final_url, title, text))


def _first_excess_tag(body: bytes, source: str) -> int | None:
    """Where the first tag past MAX_TAGS starts. Counting bytes rules that out quickly."""
    if len(source) <= 3 * MAX_TAGS:
        return None
    if np.count_nonzero(np.frombuffer(body, np.uint8) == ord("<")) <= MAX_TAGS:
        return None
    excess = next(islice(_START_TAG.finditer(source), MAX_TAGS, None), None)
    return excess.start() if excess else None


def _load_html(capture: Capture, source: str, end: int | None, model: Model | None) -> LoadedPage:
    source = source[:end]
    dom = Dom(source)
    base_url = _base_url(dom, capture.final_url)
    content = main_body(dom, base_url, model)
    heading = None if dom.title else dom.document.select_one("h1")
    title = " ".join(heading.text[:1000].split()) if heading else dom.title[:1000]
    page = Page(capture, "html", source, dom, base_url, title or None, to_markdown(content))
    return LoadedPage(page, content, f"{MAX_TAGS:,} elements" if end else None)


def _base_url(dom: Dom, url: str) -> str:
    base = next((base for base in dom.metadata["base"] if base.attr("href")), None)
    declared = (base and absolute(base.attr("href"), url)) or ""
    return (
        declared if declared.lower().startswith("http") and len(declared) <= MAX_URL_BYTES else url
    )


def _load_document(capture: Capture, body: bytes) -> LoadedPage:
    # Most batches have no document, and loading these libraries would slow every worker's start.
    if is_office(body):
        from batchscraper.extract.documents.office import read_office

        document = read_office(body)
    else:
        from batchscraper.extract.documents.pdf import read_pdf

        document = read_pdf(body, MAX_TEXT_CHARACTERS)
    text, url = document.markdown, capture.final_url
    page = Page(capture, "document", text, None, url, document.title, text, document.meta)
    return LoadedPage(page, None, document.cut_at, document.warnings, document.lacks)
