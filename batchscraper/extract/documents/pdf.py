"""A PDF as Markdown, page by page.

pdf-inspector finds the layout. PDFium opens the file and reads its plain lines, which each page's
layout is checked against and repaired with.
"""

import io
import time
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pdf_inspector
import pypdfium2
import regex

from batchscraper.extract.documents.converted import Converted, unreadable
from batchscraper.extract.documents.pdf_forms import form_values
from batchscraper.extract.documents.pdf_grids import Grid, ruled_tables
from batchscraper.extract.documents.pdf_headings import running_headers, without_running_heading
from batchscraper.extract.documents.pdf_layout import page_markdown
from batchscraper.extract.documents.pdf_lines import Line, lines_of
from batchscraper.extract.documents.pdf_streams import measure_streams
from batchscraper.extract.documents.pdf_words import Vocabulary
from batchscraper.model.outcomes import PageError, failed
from batchscraper.model.reading import Note

MAX_PAGES = 2000
# Later pages keep their plain lines, so that a long file stays within the reader's time limit.
LAYOUT_SECONDS = 15
# Of one stream. On a large drawing, pdf-inspector runs out of memory long before PDFium does.
MAX_LAYOUT_BYTES = 20_000_000
_PAGES_AT_ONCE = 200
_STAMP = 60  # characters: as many as a scanner's name and a page number take
_UNMAPPED = regex.compile(r"[\p{Co}\p{Cc}\ufffd]")
_LETTER = regex.compile(r"[\p{L}\p{N}]")
_XFA_NOTICE = regex.compile(r"Please wait\.\.\.|Adobe (?:Acrobat )?Reader")


class _PlainPage(NamedTuple):
    lines: list[Line]
    grids: list[Grid]
    form: str  # its values, as Markdown
    is_scan: bool
    is_illegible: bool  # it has text, in a font that does not say which letters

    @property
    def has_text(self) -> bool:
        return bool(self.form or (self.lines and not self.is_scan))


def read_pdf(body: bytes, max_characters: int) -> Converted:
    """Read pages up to the limits. Raises PageError if it is locked, broken or has no text."""
    seconds = LAYOUT_SECONDS if measure_streams(body) <= MAX_LAYOUT_BYTES else -1
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            return _convert(document, body, max_characters, time.monotonic() + seconds)
    except pypdfium2.PdfiumError as error:
        locks = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        problem = "needs a password" if error.err_code in locks else "is damaged"
        raise unreadable(f"The PDF {problem}") from error


def _convert(
    document: pypdfium2.PdfDocument, body: bytes, max_characters: int, deadline: float
) -> Converted:
    document.init_forms()
    pages = list(_plain_pages(document, max_characters, deadline))
    _require_text(document, pages)
    layouts = _layouts(_without_form(document) if document.formenv else body, len(pages), deadline)
    words = Vocabulary(line.text for page in pages for line in page.lines)
    running = running_headers([page.lines for page in pages])
    parts, laid_out = [], 0
    for number, page in enumerate(pages, 1):
        layout = next(layouts, None)
        laid_out += layout is not None
        markdown = page_markdown(layout or "", page.lines, page.grids, words)
        if number > 1:
            markdown = without_running_heading(markdown, running)
        parts += [f"<!-- page {number} -->", markdown, page.form]
    title, author, date = (_property(document, key) for key in ("Title", "Author", "CreationDate"))
    result = Converted("\n\n".join(filter(None, parts)), title, author, date)
    _note_gaps(result, pages, len(document), laid_out)
    return result


def _require_text(document: pypdfium2.PdfDocument, pages: list[_PlainPage]) -> None:
    if not any(page.has_text for page in pages):
        detail = "The PDF has no readable text, so it is probably a scan; run OCR on it."
        raise PageError(failed("empty_content", detail))
    is_xfa = document.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL
    if is_xfa and len(pages) == 1 and any(_XFA_NOTICE.search(line.text) for line in pages[0].lines):
        raise unreadable("The PDF is an XFA form, which only Adobe Reader can show")


def _note_gaps(result: Converted, pages: list[_PlainPage], count: int, laid_out: int) -> None:
    if len(pages) < count:
        result.cut_at = f"page {len(pages):,} of {count:,}"
    if 2 * (unread := sum(page.is_scan or page.is_illegible for page in pages)) > len(pages):
        cause = "have unreadable fonts" if any(page.is_illegible for page in pages) else "are scans"
        result.lacks = f"{unread:,} of the PDF's {count:,} pages {cause}; run OCR on it."
    if blank := sum(not page.has_text for page in pages):
        message = f"No text on {blank} of the PDF's {count} pages; they may be scans."
        result.warnings.append(Note(path="markdown", code="pages_without_text", message=message))
    if laid_out < len(pages):
        message = f"From page {laid_out + 1} on, the PDF's headings and columns were not read."
        result.warnings.append(Note(path="markdown", code="layout_not_read", message=message))


def _plain_pages(
    document: pypdfium2.PdfDocument, max_characters: int, deadline: float
) -> Iterator[_PlainPage]:
    for index in range(min(len(document), MAX_PAGES)):
        with closing(document[index]) as page:
            text_page = page.get_textpage()
            text = text_page.get_text_range()
            # A font without a Unicode map gives codes, not letters.
            is_legible = len(_UNMAPPED.findall(text)) - 2 * text.count("\n") < len(text) / 2
            lines = lines_of(text_page, text) if is_legible and _LETTER.search(text) else []
            yield _PlainPage(
                lines,
                ruled_tables(page, text_page) if lines and time.monotonic() < deadline else [],
                form_values(page, text_page) if document.formenv else "",
                sum(len(line.text) for line in lines) < _STAMP and _is_picture(page),
                not is_legible and len(text) >= _STAMP,
            )
        if (max_characters := max_characters - len(text)) <= 0:
            return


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
