"""Word, PowerPoint, Excel, OpenDocument, RTF and EPUB files as Markdown."""

import re

# Only the compiled module: the wrapper around it is what can send a file to a hosted OCR service.
from anydoc import _anydoc as anydoc

from batchscraper.extract.documents.converted import Converted, printable, unreadable
from batchscraper.extract.documents.lists import tidy_lists
from batchscraper.extract.documents.package import Package
from batchscraper.extract.documents.scripts import with_rtf_scripts
from batchscraper.extract.documents.tables import tidy_table
from batchscraper.extract.markdown.links import absolute
from batchscraper.model.markdown import Block, blocks_of
from batchscraper.model.outcomes import PageError, failed

MAX_RTF_PARAGRAPHS = 300_000  # the converter takes kilobytes for each

_LINK = re.compile(
    r"(?<!\\)(?:`[^`\n]*+`|(?P<anchor><a id=\"[^\"]*+\"></a>)"
    r"|(?P<image>!?)\[(?P<label>(?:\\.|[^][\\\n])*+)\]\((?P<target><[^<>\n]*+>|[^\s()]*+)\))"
)
# The unfilled field for a slide's number, at the end of its notes.
_SLIDE_NUMBER = re.compile(r"^(?:>\n)?> \\(?:\*|<number>)$(?!\n>)", re.MULTILINE)
# With a password, a .docx, .xlsx or .pptx file is no zip archive, but holds one under this name.
_LOCKED_STREAM = "EncryptedPackage".encode("utf-16le")
_RTF_BREAKS = (rb"\par", b"\\\n", b"\\\r")
_RTF_PROPERTY = re.compile(rb"\{\\(title|author) ([ -\[\]-z]*+)\}")
_RTF_DATE = re.compile(rb"\\creatim\\yr(\d{4})\\mo(\d\d?)\\dy(\d\d?)")


def read_office(body: bytes) -> Converted:
    """Raises PageError if the file is of another kind, locked, damaged, too large or blank."""
    document = Converted("")
    if body.startswith(b"PK"):
        package = Package(body)
        document.stated_title, document.stated_author, document.stated_date = package.properties()
        body = package.for_conversion()
    elif body.startswith(b"{"):
        if not body.rstrip(b"\0\x1a \t\r\n").endswith(b"}"):
            raise unreadable("The document is damaged: its end is missing")
        if sum(map(body.count, _RTF_BREAKS)) - body.count(rb"\pard") > MAX_RTF_PARAGRAPHS:
            raise unreadable(
                f"The document has over {MAX_RTF_PARAGRAPHS:,} paragraphs", "too_large"
            )
        _add_rtf_properties(document, body)
        body = with_rtf_scripts(body)
    blocks = list(blocks_of(_SLIDE_NUMBER.sub("", printable(_convert(body)))))
    tidy_lists(blocks)
    document.markdown = "\n\n".join(filter(None, map(_tidy, blocks)))
    if not any(map(str.isalnum, document.markdown)):
        detail = "The document has no text; if it holds scanned pictures, run OCR on it."
        raise PageError(failed("empty_content", detail))
    return document


def _convert(body: bytes) -> str:
    try:
        return anydoc.to_markdown_bytes(body)
    except anydoc.EncryptedError as error:
        raise unreadable("The document needs a password or is copy-protected") from error
    except anydoc.ResourceLimitError as error:
        raise unreadable(f"The document is too large ({error.limit})", "too_large") from error
    except anydoc.UnsupportedError as error:
        if _LOCKED_STREAM in body:
            raise unreadable("The document needs a password") from error
        raise unreadable("The file is damaged, or is not a document that we can read") from error
    except anydoc.ConvertError as error:
        raise unreadable("The document is damaged") from error


def _tidy(block: Block) -> str:
    if block.kind == "code":
        return block.text
    lines = [
        _LINK.sub(_link, line) if "](" in line or "<a" in line else line for line in block.lines
    ]
    block = Block(block.kind, lines)
    return tidy_table(block) if block.kind == "table" and lines[0][:1] == "|" else block.text


def _link(match: re.Match[str]) -> str:
    """A link to the web stays. Any other leads into the file or to its author's disk."""
    if match["target"] is None:
        return "" if match["anchor"] else match[0]
    target = absolute(match["target"].strip("<>"), "") or ""
    return match[0] if target.lower().startswith(("http", "mailto:")) else match["label"]


def _add_rtf_properties(document: Converted, body: bytes) -> None:
    stated = dict(_RTF_PROPERTY.findall(body))
    document.stated_title = stated.get(b"title", b"").decode()
    document.stated_author = stated.get(b"author", b"").decode()
    if created := _RTF_DATE.search(body):
        document.stated_date = "{}-{:02}-{:02}".format(*map(int, created.groups()))
