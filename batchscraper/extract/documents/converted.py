"""A document after conversion, and the other formats that follow from its Markdown."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from batchscraper.model.markdown import HEADING, Block, blocks_of, plain_text, table_rows
from batchscraper.model.outcomes import PageError, failed
from batchscraper.model.reading import Note

# What programs fill in when nobody has given a title or a name.
_NO_TITLE = re.compile(
    r"untitled.*|unknown|title|(?:word |powerpoint )?(?:document|presentation|slide|book) ?\d*"
    r"|microsoft \w+ - .*|.*\.(?:docx?|pptx?|xlsx?|pdf|rtf|od[tsp]|indd|qxd|dvi|tex|html?)"
    r"|sheet ?\d*|about:blank",
    re.IGNORECASE,
)
_NO_AUTHOR = re.compile(
    r"unknown|anonymous|admin(?:istrator)?|author|owner|(?:microsoft office |windows )?user"
    r"|python-docx|openpyxl|apache poi",
    re.IGNORECASE,
)
_SECTION = re.compile(r"\d\d?\.[\d ]")
_DATE = re.compile(r"(?:D:)?(\d{4})-?(\d\d)-?(\d\d)")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe]")


@dataclass(slots=True)
class Converted:
    """A document as Markdown, with the properties that its file states."""

    markdown: str
    stated_title: str = ""
    stated_author: str = ""
    stated_date: str = ""
    cut_at: str | None = None  # the limit at which reading stopped
    lacks: str | None = None  # why most of its text could not be read
    warnings: list[Note] = field(default_factory=list)

    @property
    def title(self) -> str | None:
        """The stated title, or else the highest heading of the opening."""
        title = _one_line(self.stated_title)
        if title and not _NO_TITLE.fullmatch(title):
            return title
        opening = self.markdown[:1000].rpartition("\n")[0] or self.markdown[:1000]
        headings = [HEADING.match(block.text) for block in blocks_of(opening)]
        highest = min(filter(None, headings), key=lambda heading: len(heading[1]), default=None)
        title = plain_text(highest[2]) if highest else ""
        return None if _NO_TITLE.fullmatch(title) or _SECTION.match(title) else title or None

    @property
    def meta(self) -> dict[str, list[str]]:
        """The author and the date, under the names that an HTML page's meta tags have."""
        found = {}
        if (author := _one_line(self.stated_author)) and not _NO_AUTHOR.fullmatch(author):
            found["author"] = [author]
        if parts := _DATE.match(self.stated_date.strip()):
            with suppress(ValueError):
                found["date"] = [date(*map(int, parts.groups())).isoformat()]
        return found


def unreadable(what: str, reason: str = "unsupported_content") -> PageError:
    return PageError(failed(reason, f"{what}; its bytes are kept in the ledger."))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def text_of(markdown: str) -> str:
    """The same content without markup. Table cells are separated by tabs."""
    return "\n\n".join(_plain(block) for block in blocks_of(markdown) if block.kind != "page")


def tables_of(markdown: str) -> list[list[list[str]]]:
    """The text of each table's cells, row by row."""
    return [_cells(block) for block in blocks_of(markdown) if block.kind == "table"]


def _plain(block: Block) -> str:
    if block.kind == "code":
        return "\n".join(block.lines[1:-1])
    if block.kind == "table":
        return "\n".join(map("\t".join, _cells(block)))
    return plain_text(block.text.lstrip("# ") if block.kind == "heading" else block.text)


def _cells(table: Block) -> list[list[str]]:
    return [list(map(plain_text, row)) for row in table_rows(table) if any(row)]


def _one_line(text: str) -> str:
    return " ".join(printable(text[:1000]).split())
