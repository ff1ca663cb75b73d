"""Every output format, declared once. Those that the reader writes have their function in
extract/formats.py."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Format:
    """Where a format comes from, and how it is saved and served."""

    source: Literal["row", "reader", "browser"]  # "browser" makes a batch render its pages
    ending: str | None = None  # of its file, with {} for a number; None if it has no file
    api_key: str | None = None  # in the API's results; None if the service does not offer it
    is_lines: bool = False  # one value a line, served as a list
    batch_file: str | None = None  # the one file that holds it for all pages, as lines of JSON

    @property
    def is_numbered(self) -> bool:
        """Whether a page may have several files of it."""
        return "{}" in (self.ending or "")

    def file_ending(self, number: int = 1) -> str:
        return (self.ending or "").format(number)

    def files_in(self, files: dict[str, str]) -> list[str]:
        """This format's texts among a reading's files."""
        first, _, last = (self.ending or "").partition("{}")
        if not self.is_numbered:
            return [files[first]] if first in files else []
        return [text for end, text in files.items() if end.startswith(first) and end.endswith(last)]


FORMATS = {
    "markdown": Format("row", ".md", "markdown_content"),
    "json": Format("row", None, "json_content"),
    "text": Format("reader", ".txt", "text_content"),
    "html": Format("reader", ".html", "html_content"),
    "links": Format("reader", ".links.txt", "links_on_page", is_lines=True),
    "tables": Format("reader", ".table-{}.csv", "tables"),
    "chunks": Format("row", None, "chunks", batch_file="chunks.jsonl"),
    "screenshot": Format("browser", ".png", "screenshot_hosted_url"),
}

FILE_FORMATS = tuple(name for name, each in FORMATS.items() if each.ending or each.batch_file)
SERVED_FORMATS = tuple(name for name, each in FORMATS.items() if each.api_key)
READER_FORMATS = tuple(name for name, each in FORMATS.items() if each.source == "reader")
