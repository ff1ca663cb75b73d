"""From a capture to a reading, without the network or the ledger."""

from hashlib import sha256

import turbohtml
from w3lib.encoding import html_to_unicode

from batchscraper import __version__
from batchscraper.extract.page import Page
from batchscraper.extract.verdict import judge
from batchscraper.model.capture import Capture
from batchscraper.model.outcomes import WITH_CONTENT, PageError, outcome_of_status
from batchscraper.model.packing import unpack
from batchscraper.model.reading import Reading, ReadSpec

EXTRACTOR = f"batchscraper/{__version__}"


def open_page(capture: Capture, body: bytes) -> Page:
    """The page in an unpacked body."""
    _, source = html_to_unicode(capture.headers.get("content-type"), body)
    document = turbohtml.parse(source)
    base_url = document.base_url(capture.final_url)
    title = document.select_one("title")
    visible = turbohtml.parse(source).remove("head, nav, footer, noscript, svg")
    visible.resolve_links(base_url)
    name = " ".join(title.text.split()) if title else None
    return Page(capture, "html", source, document, base_url, name, visible.to_markdown())


def read(capture: Capture, spec: ReadSpec) -> Reading:
    from batchscraper.extract.fields import parse

    try:
        body = unpack(capture.body, capture.packing)
    except PageError as error:
        outcome = outcome_of_status(capture.http_status, capture.headers) or error.outcome
        return Reading(outcome, EXTRACTOR)
    page = open_page(capture, body)
    reading = Reading(judge(page), EXTRACTOR, sha256(body).hexdigest(), page.title, page.markdown)
    reading.wants_browser = reading.outcome.reason == "needs_browser"
    if reading.outcome.status in WITH_CONTENT:
        parsed = parse(page, spec.contract)
        reading.outcome = parsed.outcome or reading.outcome
        reading.markdown_sha256 = sha256(page.markdown.encode()).hexdigest()
        reading.data, reading.sources = parsed.data, parsed.sources
        reading.errors, reading.warnings = parsed.errors, parsed.warnings
        reading.wants_browser = parsed.wants_browser
    return reading
