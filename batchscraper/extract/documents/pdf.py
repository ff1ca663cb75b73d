"""A PDF as Markdown, page by page.

pdf-inspector finds the layout. PDFium opens the file and reads its plain lines, which each page's
layout is checked against and repaired with.
"""

import io
import time
from collections.abc import Iterator
from contextlib import closing

import pdf_inspector
import pypdfium2
import regex

from batchscraper.extract.documents.converted import Converted, unreadable
from batchscraper.extract.documents.pdf_forms import form_values
from batchscraper.extract.documents.pdf_headings import running_headers, without_running_heading
from batchscraper.extract.documents.pdf_layout import page_markdown
from batchscraper.extract.documents.pdf_lines import Line, lines_of
from batchscraper.extract.documents.pdf_words import Vocabulary
from batchscraper.model.outcomes import PageError, failed
from batchscraper.model.reading import Note

MAX_PAGES = 2000
# Later pages keep their plain lines, so that a long file stays within the reader's time limit.
LAYOUT_SECONDS = 15
_PAGES_AT_ONCE = 200
_STAMP = 60  # characters: as many as a scanner's name and a page number take
_UNMAPPED = regex.compile(r"[\p{Co}\p{Cc}\ufffd]")
_LETTER = regex.compile(r"[\p{L}\p{N}]")
_XFA_NOTICE = regex.compile(r"Please wait\.\.\.|Adobe (?:Acrobat )?Reader")


def read_pdf(body: bytes, max_characters: int) -> Converted:
    """Read pages up to the limits. Raises PageError if it is locked, broken or has no text."""
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            return _convert(document, body, max_characters)
    except pypdfium2.PdfiumError as error:
        locks = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        problem = "needs a password" if error.err_code in locks else "is damaged"
        raise unreadable(f"The PDF {problem}") from error


def _convert(document: pypdfium2.PdfDocument, body: bytes, max_characters: int) -> Converted:
    deadline = time.monotonic() + LAYOUT_SECONDS
    document.init_forms()
    pages, forms, scans = _plain_pages(document, max_characters)
    if not any(lines and not is_scan for lines, is_scan in zip(pages, scans, strict=True)):
        detail = "The PDF has no readable text, so it is probably a scan; run OCR on it."
        raise PageError(failed("empty_content", detail))
    is_xfa = document.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL
    if is_xfa and len(pages) == 1 and any(_XFA_NOTICE.search(line.text) for line in pages[0]):
        raise unreadable("The PDF is an XFA form, which only Adobe Reader can show")
    if document.formenv:
        body = _without_form(document)
    layouts = _layouts(body, len(pages), deadline)
    words = Vocabulary(line.text for lines in pages for line in lines)
    running = running_headers(pages)
    parts, laid_out = [], 0
    for number, (lines, form) in enumerate(zip(pages, forms, strict=True), 1):
        layout = next(layouts, None)
        laid_out += layout is not None
        markdown = page_markdown(layout or "", lines, words)
        if number > 1:
            markdown = without_running_heading(markdown, running)
        parts += [f"<!-- page {number} -->", markdown, form]
    title, author, date = (_property(document, key) for key in ("Title", "Author", "CreationDate"))
    result = Converted("\n\n".join(filter(None, parts)), title, author, date)
    if len(pages) < len(document):
        result.cut_at = f"page {len(pages):,} of {len(document):,}"
    if 2 * sum(scans) > len(pages):
        result.lacks = (
            f"{sum(scans):,} of the PDF's {len(document):,} pages are scans; run OCR on it."
        )
    if blank := sum(is_scan or not lines for lines, is_scan in zip(pages, scans, strict=True)):
        message = f"No text on {blank} of the PDF's {len(document)} pages; they may be scans."
        result.warnings.append(Note(path="markdown", code="pages_without_text", message=message))
    if laid_out < len(pages):
        message = f"From page {laid_out + 1} on, the PDF's columns and tables were not read."
        result.warnings.append(Note(path="markdown", code="layout_not_read", message=message))
    return result


def _plain_pages(
    document: pypdfium2.PdfDocument, max_characters: int
) -> tuple[list[list[Line]], list[str], list[bool]]:
    """For each page: its lines, its form's values, and whether it is a scan."""
    pages: list[list[Line]] = []
    forms, scans = [], []
    while len(pages) < min(len(document), MAX_PAGES) and max_characters > 0:
        with closing(document[len(pages)]) as page:
            text_page = page.get_textpage()
            text = text_page.get_text_range()
            # A font without a Unicode map gives codes, not letters.
            is_legible = len(_UNMAPPED.findall(text)) - 2 * text.count("\n") < len(text) / 2
            pages.append(lines_of(text_page, text) if is_legible and _LETTER.search(text) else [])
            forms.append(form_values(page, text_page) if document.formenv else "")
            scans.append(sum(len(line.text) for line in pages[-1]) < _STAMP and _is_picture(page))
        max_characters -= len(text)
    return pages, forms, scans


def _is_picture(page: pypdfium2.PdfPage) -> bool:
    """Whether images cover most of the page."""
    images = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE], max_depth=2)
    boxes = (image.get_bounds() for image in images)
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > 0.7 * page.get_width() * page.get_height())


def _layouts(body: bytes, count: int, deadline: float) -> Iterator[str]:
    """Each page's Markdown, until the time is up or pdf-inspector cannot go on."""
    for start in range(0, count, _PAGES_AT_ONCE):
        if time.monotonic() > deadline:
            return
        numbers = list(range(start, min(start + _PAGES_AT_ONCE, count)))
        try:
            result = pdf_inspector.extract_pages_markdown_bytes(body, numbers)
        except ValueError:
            return
        yield from (page.markdown for page in result.pages)


def _without_form(document: pypdfium2.PdfDocument) -> bytes:
    """The pages alone. pdf-inspector would put fields into the text under their internal names."""
    file = io.BytesIO()
    with closing(pypdfium2.PdfDocument.new()) as copy:
        copy.import_pages(document, list(range(min(len(document), MAX_PAGES))))
        copy.save(file)
    return file.getvalue()


def _property(document: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return str(document.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""
