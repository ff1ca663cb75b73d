"""Checks a page's Markdown against its plain lines, so that layout never costs any text."""

import re
from collections import Counter

from batchscraper.extract.documents.converted import printable
from batchscraper.extract.documents.pdf_alignment import Alignment, plain_lines
from batchscraper.extract.documents.pdf_grids import Grid
from batchscraper.extract.documents.pdf_headings import tidy_heading
from batchscraper.extract.documents.pdf_lines import Line
from batchscraper.extract.documents.pdf_order import in_drawing_order, letters
from batchscraper.extract.documents.pdf_words import Vocabulary, with_accents
from batchscraper.extract.documents.scripts import script
from batchscraper.extract.documents.tables import tidy_table
from batchscraper.model.markdown import PAGE_MARK, Block, blocks_of, table_rows

_SCRIPT = re.compile(r"<su([pb])>([^<]*)</su\1>")
_DECORATION = re.compile(
    r"</?u>|(?<=\S)\*\* \*\*(?=\S)|\[(?P<url>https?://[^\s\]]++)\]\((?P=url)\)"
)
# What is left of an italic bullet, and the seam between two parts of one code block.
_STRAY_MARKS = re.compile(r"(?<=^- )\*\* |^```\n+```\n", re.MULTILINE)
_ECHOED_HEADER = re.compile(r"^(\|.*+)\n((?:\|.*+\n)*+)(?:\n(?!\|)(.*+))?", re.MULTILINE)
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,4}(?:(?: of | ?/ ?)\d+)?\W*", re.IGNORECASE)
_TOLERATED_LOSS = 0.02  # the two libraries map a few symbols and ligatures differently
_LONGEST_STRAY_CELL = 200


def page_markdown(layout: str, lines: list[Line], grids: list[Grid], words: Vocabulary) -> str:
    """The repaired layout; or the plain lines, if it has lost text or collapsed a table."""
    if not lines or not layout.strip():
        return _tidied(in_drawing_order("", lines, grids, words))
    layout = _DECORATION.sub(_undecorated, printable(layout))
    layout = _SCRIPT.sub(lambda tag: script(tag[2], tag[1] == "b"), layout)
    layout = _ECHOED_HEADER.sub(_without_echo, _STRAY_MARKS.sub("", layout))
    alignment = Alignment(layout, lines)
    lost = _lost_lines(layout, lines, alignment.unplaced)
    if lost is None or any(map(_is_collapsed, blocks_of(layout))):
        return _tidied(in_drawing_order("", lines, grids, words))
    repaired = f"{alignment.repaired(words)}\n\n{plain_lines(lost, words)}"
    return _tidied(in_drawing_order(repaired, lines, grids, words))


def _tidied(markdown: str) -> str:
    return "\n\n".join(filter(None, map(_tidy, blocks_of(markdown))))


def _undecorated(match: re.Match[str]) -> str:
    return match["url"] or (" " if match[0][0] == "*" else "")


def _without_echo(table: re.Match[str]) -> str:
    """A table's header is sometimes written again as a line below it."""
    is_echo = table[1].replace("|", " ").split() == (table[3] or "").split()
    return f"{table[1]}\n{table[2]}" if is_echo else table[0]


def _lost_lines(layout: str, lines: list[Line], unplaced: list[Line]) -> list[Line] | None:
    """The whole lines that the layout lacks, but for a page number. None if it lacks more."""
    wanted = _letters("".join(line.text for line in lines))
    missing = wanted - _letters(layout)
    lost = []
    for line in unplaced if missing else ():
        if (own := _letters(line.text)) and own <= missing:
            missing -= own
            is_outer = line is lines[0] or line is lines[-1]
            if not (is_outer and _PAGE_NUMBER.fullmatch(line.text)):
                lost.append(line)
    return None if missing.total() > _TOLERATED_LOSS * wanted.total() else lost


def _letters(text: str) -> Counter[str]:
    return Counter(letters(text))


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
    if block.kind == "heading":
        text = tidy_heading(text)
    return with_accents(PAGE_MARK.sub(r"\\\g<0>", text))
