"""A response, decoded and parsed once for the verdict and the parsers."""

from dataclasses import dataclass, field

from turbohtml import Document

from batchscraper.extract.dom import Dom
from batchscraper.model.capture import Capture


@dataclass(slots=True)
class Page:
    """A response as text, with its tree and its main content."""

    capture: Capture
    kind: str  # "html", "document", "text", "markdown", "json", "csv" or "xml"
    source: str  # the decoded body; for a document, its text
    dom: Dom | None  # for HTML only
    base_url: str
    title: str | None
    markdown: str  # the main content
    properties: dict[str, list[str]] = field(default_factory=dict)  # a document's author and date
    input: dict[str, str] = field(default_factory=dict)  # the entry's other columns

    @property
    def document(self) -> Document | None:
        """The tree as it was sent, for selectors. It is never to be changed."""
        return self.dom.document if self.dom else None
