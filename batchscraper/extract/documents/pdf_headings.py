"""Corrects a PDF's headings, which pdf-inspector judges one page at a time."""

import re
from collections import Counter

from batchscraper.extract.documents.pdf_lines import Line
from batchscraper.model.markdown import HEADING

_NUMBERED = re.compile(r"\d{1,2}((?:\.\d{1,2}){1,5})\.? +[A-Z]")
_PAGE_NUMBER = re.compile(r"^\d+ | \d+$")


def tidy_heading(line: str) -> str:
    """A sentence or a formula is no heading, and a number such as 2.3 gives the level."""
    text = line.lstrip("# ")
    if not text:
        return "\\" + line
    if text.endswith((".", ",", ";")) or _is_formula(text):
        return text
    number = _NUMBERED.match(text)
    return f"#{'#' * number[1].count('.')} {text}" if number else line


def _is_formula(text: str) -> bool:
    return "=" in text and not re.search(r"[^\W\d]{4}", text)


def running_headers(pages: list[list[Line]]) -> set[str]:
    """The texts that open or close a third of the pages, or two pages beside their numbers."""
    outer = Counter(text for lines in pages for text in {e.text for e in lines[:1] + lines[-1:]})
    numbered = Counter(_PAGE_NUMBER.sub("", text) for text in outer)
    return {text for text, count in outer.items() if count >= max(3, len(pages) / 3)} | {
        text for text, count in numbered.items() if count > 1
    }


def without_running_heading(markdown: str, running: set[str]) -> str:
    """A running header stays as text. As a heading, it would end the section at every page."""
    first, end, rest = markdown.partition("\n")
    heading = HEADING.match(first)
    return heading[2] + end + rest if heading and heading[2] in running else markdown
