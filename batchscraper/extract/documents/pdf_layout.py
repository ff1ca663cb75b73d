"""Checks a page's Markdown against its plain lines, so that layout never costs any text."""

import re
import unicodedata
from collections import Counter

from batchscraper.extract.documents.converted import printable
from batchscraper.extract.documents.pdf_alignment import Alignment, plain_lines
from batchscraper.extract.documents.pdf_lines import Line
from batchscraper.extract.documents.pdf_words import Vocabulary, with_accents
from batchscraper.extract.documents.scripts import script
from batchscraper.extract.documents.tables import tidy_table
from batchscraper.model.markdown import HEADING, PAGE_MARK, Block, blocks_of, table_rows

_SCRIPT = re.compile(r"<su([pb])>([^<]*)</su\1>")
_DECORATION = re.compile(
    r"</?u>|(?<=\S)\*\* \*\*(?=\S)|\[(?P<url>https?://[^\s\]]++)\]\((?P=url)\)"
)
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,4}(?:(?: of | ?/ ?)\d+)?\W*", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[\W_]+")
_TOLERATED_LOSS = 0.02  # the two libraries map a few symbols and ligatures differently
_LONGEST_STRAY_CELL = 200


def page_markdown(layout: str, lines: list[Line], words: Vocabulary) -> str:
    """The repaired layout; or the plain lines, if it has lost text or collapsed a table."""
    if not lines or not layout.strip():
        return _tidied(plain_lines(lines, words))
    layout = _DECORATION.sub(_undecorated, printable(layout))
    layout = _SCRIPT.sub(lambda tag: script(tag[2], tag[1] == "b"), layout)
    alignment = Alignment(layout, lines)
    lost = _lost_lines(layout, lines, alignment.unplaced)
    if lost is None or any(map(_is_collapsed, blocks_of(layout))):
        return _tidied(plain_lines(lines, words))
    return _tidied(f"{alignment.repaired(words)}\n\n{plain_lines(lost, words)}")


def _tidied(markdown: str) -> str:
    return "\n\n".join(filter(None, map(_tidy, blocks_of(markdown))))


def running_lines(pages: list[list[Line]]) -> set[str]:
    """The texts, less their digits, that open or close a third of the pages, and at least three."""
    outer = ({_wording(line.text) for line in lines[:1] + lines[-1:]} for lines in pages)
    counts = Counter(text for texts in outer for text in texts)
    return {text for text, count in counts.items() if count >= max(3, len(pages) / 3)}


def without_running_headings(markdown: str, running: set[str]) -> str:
    """A running header stays as text. As a heading, it would end the section at every page."""
    first, end, rest = markdown.partition("\n")
    heading = HEADING.match(first)
    return heading[2] + end + rest if heading and _wording(heading[2]) in running else markdown


def _wording(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _undecorated(match: re.Match[str]) -> str:
    return match["url"] or (" " if match[0][0] == "*" else "")


def _lost_lines(layout: str, lines: list[Line], unplaced: list[Line]) -> list[Line] | None:
    """The whole lines that the layout lacks, but for a page number. None if it lacks more."""
    wanted = _letters("".join(line.text for line in lines))
    missing = wanted - _letters(layout)
    lost = []
    for line in unplaced if missing else ():
        if (letters := _letters(line.text)) and letters <= missing:
            missing -= letters
            is_outer = line is lines[0] or line is lines[-1]
            if not (is_outer and _PAGE_NUMBER.fullmatch(line.text)):
                lost.append(line)
    return None if missing.total() > _TOLERATED_LOSS * wanted.total() else lost


def _letters(text: str) -> Counter[str]:
    return Counter(_NOT_LETTERS.sub("", unicodedata.normalize("NFKD", text)))


def _is_collapsed(block: Block) -> bool:
    """Whether a table has whole columns poured into single cells, among empty ones."""
    if block.kind != "table":
        return False
    cells = [cell for row in table_rows(block) for cell in row]
    return cells.count("") > 0.6 * len(cells) and max(map(len, cells)) > _LONGEST_STRAY_CELL


def _tidy(block: Block) -> str:
    if block.kind == "code":
        return block.text
    text = tidy_table(block) if block.kind == "table" else block.text.strip()
    if block.kind == "heading" and text.endswith((".", ",", ";")):  # a sentence that stands alone
        text = text.lstrip("# ")
    return with_accents(PAGE_MARK.sub(r"\\\g<0>", text))
