"""The text of a PDF, page by page."""

import re
from contextlib import closing
from dataclasses import dataclass

import pypdfium2

from batchscraper.model.outcomes import PageError, failed

MAX_PAGES = 2000

# PDFium marks a hyphen at the end of a line with one of the first two.
_UNPRINTABLE = re.compile("[\ufffe\x02\x00-\x08\x0b-\x1f\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Pdf:
    """The title and text of a PDF."""

    title: str | None
    pages: list[str]  # as many as were read
    page_count: int

    @property
    def markdown(self) -> str:
        return "\n\n".join(
            f"<!-- page {number} -->\n\n{text}".rstrip()
            for number, text in enumerate(self.pages, 1)
        )


def read_pdf(body: bytes, max_characters: int) -> Pdf:
    """Read pages up to the limits. Raises PageError if it is locked, broken or has no text."""
    pages: list[str] = []
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            title, page_count = _title(document), len(document)
            while len(pages) < min(page_count, MAX_PAGES) and max_characters > 0:
                with closing(document[len(pages)]) as page:
                    text = page.get_textpage().get_text_range()
                pages.append(_UNPRINTABLE.sub("", text).strip())
                max_characters -= len(text)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        problem = "needs a password" if is_locked else "is damaged"
        detail = f"The PDF {problem}; its bytes are kept in the ledger."
        raise PageError(failed("unsupported_content", detail)) from error
    if not any(pages):
        detail = "The PDF has no text, so it is probably a scan; run OCR on it."
        raise PageError(failed("empty_content", detail))
    return Pdf(title, pages, page_count)


def _title(document: pypdfium2.PdfDocument) -> str | None:
    try:
        title = document.get_metadata_value("Title")
    except UnicodeDecodeError:
        return None
    return _UNPRINTABLE.sub("", " ".join(title.split())) or None
