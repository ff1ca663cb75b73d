"""A capture, decoded and parsed once for the verdict and the parsers."""

from dataclasses import dataclass

from turbohtml import Document

from batchscraper.model.capture import Capture


@dataclass(slots=True)
class Page:
    capture: Capture
    kind: str  # "html", "pdf", "text", "markdown", "json", "csv" or "xml"
    source: str  # the decoded body; for a PDF, its text
    document: Document | None  # the page as it was sent, for HTML only; never to be changed
    base_url: str
    title: str | None
    markdown: str  # the main content
