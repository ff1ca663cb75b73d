"""Keeps the parts of a page's layout that agree with the order in which the file draws its text.

Most programs draw text in reading order. Where the layout cuts across that order, it has usually
taken a table for columns or mixed the lines of two cells, and the plain lines are better.
"""

import re
import unicodedata
from collections import Counter
from itertools import accumulate, groupby, pairwise

from batchscraper.extract.documents.pdf_alignment import plain_lines
from batchscraper.extract.documents.pdf_grids import Grid
from batchscraper.extract.documents.pdf_lines import Line
from batchscraper.extract.documents.pdf_words import Vocabulary
from batchscraper.model.markdown import Block, blocks_of, table_rows, write_table

_NOT_LETTERS = re.compile(r"[\W_]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufe70-\ufeff]")
_COLUMN_LETTERS = 16  # on one line of a column of prose, at least
_COLUMN_LINES = 3


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", text))


def in_drawing_order(markdown: str, lines: list[Line], grids: list[Grid], words: Vocabulary) -> str:
    """The Markdown itself if all of it agrees, or if the drawing order is of no use."""
    drawn = _Drawn(lines)
    if markdown and drawn.is_disordered(letters(markdown)):
        return markdown
    blocks = list(blocks_of(markdown))
    ruled = [grid for grid in grids if drawn.claim_grid(grid, words)]
    # Tables last, as they take any line that has their text.
    agreed = [drawn.claim(block) for block in sorted(blocks, key=lambda b: b.kind == "table")]
    if markdown and all(agreed) and not ruled:
        return markdown
    parts = []
    for is_claimed, numbers in groupby(range(len(lines)), drawn.claimed.__contains__):
        if is_claimed:
            parts += [drawn.claimed[number] for number in numbers]
        else:
            parts.append(plain_lines([lines[number] for number in numbers], words))
    return "\n\n".join(filter(None, parts))


def _is_right_to_left(text: str) -> bool:
    return len(_RIGHT_TO_LEFT.findall(text)) > len(text) / 4


class _Drawn:
    """A page's plain lines, and the Markdown that has taken the place of some."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._letters = [letters(line.text) for line in lines]
        self._all = "".join(self._letters)
        spans = list(enumerate(pairwise(accumulate(map(len, self._letters), initial=0))))
        self._starts = {start: number for number, (start, end) in spans if end > start}
        self._ends = {end: number for number, (start, end) in spans if end > start}
        self.claimed: dict[int, str] = {}  # by line; a block's text is at the first of its lines

    def is_disordered(self, layout: str) -> bool:
        """Whether it is drawn in visual order, upwards, or row by row across columns of prose."""
        if _is_right_to_left(self._all):
            return True
        upwards = sum(below.top > above.top + 2 for above, below in pairwise(self._lines))
        if upwards > 0.4 * len(self._lines):
            return True
        crossings = (
            len(line) >= 2 * _COLUMN_LETTERS
            and line not in layout
            and line[:_COLUMN_LETTERS] in layout
            and line[-_COLUMN_LETTERS:] in layout
            for line in self._letters
        )
        return any(
            crosses and len(list(run)) >= _COLUMN_LINES for crosses, run in groupby(crossings)
        )

    def claim(self, block: Block) -> bool:
        """Put the block in place of its lines. False if it is not all there."""
        if block.kind == "table":
            return self._claim_table(block)
        if self._claim_text(block.text):
            return True
        return block.kind == "text" and all(list(map(self._claim_text, block.lines)))

    def claim_grid(self, grid: Grid, words: Vocabulary) -> bool:
        """Put a ruled table in place of the lines inside it, if it has exactly their text."""
        numbers = [
            n for n, line in enumerate(self._lines) if grid.holds(line.left + 1, line.top - 3)
        ]
        inside = "".join(self._letters[number] for number in numbers)
        has_all = Counter(inside) == Counter(letters("".join(map("".join, grid.rows))))
        if not (inside and has_all and self.claimed.keys().isdisjoint(numbers)):
            return False
        step = -1 if _is_right_to_left(inside) else 1
        rows = [
            [words.joined(cell).replace("|", r"\|") for cell in row[::step]] for row in grid.rows
        ]
        self.claimed |= dict.fromkeys(numbers, "") | {numbers[0]: write_table(rows)}
        return True

    def _claim_text(self, text: str) -> bool:
        own = letters(text)
        at = self._all.find(own)
        while own and at >= 0:
            first, last = self._starts.get(at), self._ends.get(at + len(own))
            if first is not None and last is not None:
                numbers = range(self._widen(first, -1, text), self._widen(last, 1, text) + 1)
                if self.claimed.keys().isdisjoint(numbers):
                    self.claimed |= dict.fromkeys(numbers, "") | {numbers[0]: text}
                    return True
            at = self._all.find(own, at + 1)
        return not own

    def _widen(self, number: int, step: int, text: str) -> int:
        """Take in the neighbouring lines without letters that the text has, such as "}"."""
        while 0 <= (beside := number + step) < len(self._lines) and not self._letters[beside]:
            if beside in self.claimed or self._lines[beside].text not in text:
                break
            number = beside
        return number

    def _claim_table(self, table: Block) -> bool:
        """Each cell is drawn in one piece. So is each row of prose, unless these are columns."""
        rows = [list(map(letters, row)) for row in table_rows(table)]
        cells = [cell for row in rows for cell in row if cell]
        is_prose = sum(map(len, cells)) > 2 * _COLUMN_LETTERS * len(cells)
        if not all(piece in self._all for piece in (map("".join, rows) if is_prose else cells)):
            return False
        left, whole = Counter("".join(cells)), "".join(cells)
        numbers = []
        for number, line in enumerate(self._lines):
            own = Counter(self._letters[number])
            has_words = all(letters(word) in whole for word in line.text.split())
            if own and number not in self.claimed and has_words and own <= left:
                left -= own
                numbers.append(number)
        if not numbers or left.total() > 0.05 * len(whole):
            return False
        self.claimed |= dict.fromkeys(numbers, "") | {numbers[len(numbers) // 2]: table.text}
        return True
