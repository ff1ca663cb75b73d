"""Finds each plain line in a page's Markdown, and repairs the Markdown from it.

pdf-inspector splits words at kerning, leaves hyphens in them, and runs short lines together:
headings, addresses and code.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from batchscraper.extract.documents.pdf_lines import Line, code_block
from batchscraper.extract.documents.pdf_words import BROKEN, Vocabulary

_IGNORED = rf"\s*`•{BROKEN}\-"  # what the two texts may disagree about
_SIGN = re.compile(rf"[^{_IGNORED}]")
_GAP = re.compile(rf"[{_IGNORED}]+")
_MARKS = re.compile(r"[*-]+")
_SAME_SIGN = str.maketrans("’‘", "''")
_BROKEN_WORD = re.compile(rf"(?<![\w-])([\w-]++){BROKEN}(?=(\w++))")
_NUMBERED_HEADING = re.compile(r"(\d{1,2}(?:\.\d{1,2})+)\.? [A-Z][^\d.,;:]{2,70}")
_MARKUP_START = re.compile(r"^(?=#+(?: |$)|```|~~~|\||>|<!--)", re.MULTILINE)
_SHORT = 0.7  # of a full line
_MAX_LINES = 2000  # on one page; each costs a search

Edit = tuple[int, int, str]


class Alignment:
    """A page's Markdown, and the place of each plain line that is there in one piece."""

    def __init__(self, markdown: str, lines: list[Line]) -> None:
        self._markdown, self._lines = markdown, lines[:_MAX_LINES]
        self._offsets = [sign.start() for sign in _SIGN.finditer(markdown)]
        self._starts: dict[int, int] = {}  # by a line's number: the index of its first sign
        self.unplaced: list[Line] = []
        signs, cursor = _signs(markdown), 0
        self._lengths = []
        for number, line in enumerate(self._lines):
            own = _signs(line.text)
            self._lengths.append(len(own))
            at = signs.find(own, cursor)
            if at != cursor and signs.count(own) != 1:
                at = -1  # it might be any of them
            elif at < 0:
                at = signs.find(own)
            if own and at >= 0:
                self._starts[number], cursor = at, at + len(own)
            else:
                self.unplaced.append(line)

    def repaired(self, words: Vocabulary) -> str:
        edits = [*self._code(), *self._line_ends()]
        for number in self._starts:
            edits += self._words(number, words)
        parts, done = [], 0
        # Where two edits overlap, the wider one wins.
        for start, end, text in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
            if start >= done:
                parts += [self._markdown[done:start], text]
                done = end
        return "".join([*parts, self._markdown[done:]])

    def _span(self, number: int) -> tuple[int, int]:
        first = self._starts[number]
        return self._offsets[first], self._offsets[first + self._lengths[number] - 1] + 1

    def _opening(self, offset: int) -> str:
        """The Markdown from the start of its own line up to here."""
        return self._markdown[self._markdown.rfind("\n", 0, offset) + 1 : offset]

    def _follows(self, number: int) -> bool:
        """Whether the line comes straight after the one before it in the Markdown too."""
        before = self._starts.get(number - 1)
        return before is not None and self._starts.get(number) == before + self._lengths[number - 1]

    def _words(self, number: int, words: Vocabulary) -> Iterator[Edit]:
        """Close each gap that the Markdown has inside a word."""
        text, first = self._lines[number].text, self._starts[number]
        start, end = self._span(number)
        if self._markdown[start:end] == text:
            return
        hyphens = {
            word.end(): words.join(word[1], word[2])[len(word[1]) : -len(word[2])]
            for word in _BROKEN_WORD.finditer(text)
        }
        own = [sign.start() for sign in _SIGN.finditer(text)]
        theirs = self._offsets[first : first + len(own)]
        for (left, right), (start, end) in zip(pairwise(own), pairwise(theirs), strict=True):
            gap = self._markdown[start + 1 : end]
            if right in hyphens and not gap.strip("- "):
                yield start + 1, end, hyphens[right]
            elif gap == " " and right == left + 1:
                yield start + 1, end, ""

    def _line_ends(self) -> Iterator[Edit]:
        """Break the text again after each line that ends early."""
        full = _full_length(self._lines)
        for number, (line, following) in enumerate(pairwise(self._lines)):
            if not self._follows(number + 1) or not _ends_early(line, following, full):
                continue
            (start, end), (next_start, _) = self._span(number), self._span(number + 1)
            opening = self._opening(start)
            if self._markdown[end:next_start] != " " or opening.startswith(("|", "#")):
                continue
            if not opening and (heading := _NUMBERED_HEADING.fullmatch(line.text)):
                level = min(heading[1].count(".") + 1, 6)
                yield start, next_start, f"\n{'#' * level} {line.text}\n\n"
            elif not _MARKUP_START.match(following.text):
                yield end, next_start, "\n\n" if line.text[-1] in ".!?" else "\n"

    def _code(self) -> Iterator[Edit]:
        """Fence each run of typewriter lines, with its own line breaks and indentation."""
        runs: list[list[int]] = []
        for number in self._starts:
            if self._lines[number].pitch:
                if runs and runs[-1][-1] == number - 1 and self._follows(number):
                    runs[-1].append(number)
                else:
                    runs.append([number])
        for run in (run for run in runs if len(run) > 1):
            start, end = self._span(run[0])[0], self._span(run[-1])[1]
            opening = self._opening(start)
            if opening.startswith("|") or "```" in self._markdown[start:end]:
                continue
            # The marks before and after belong to the lines, or to a heading that is none.
            start -= len(opening) - len(opening.rstrip("#*- "))
            end += len(marks[0]) if (marks := _MARKS.match(self._markdown, end)) else 0
            code = code_block([self._lines[number] for number in run])
            if self._markdown.count("```", 0, start) % 2:  # fenced already, but not indented
                yield start, end, "\n".join(code.split("\n")[1:-1])
            else:
                yield start, end, f"\n\n{code}\n\n"


def plain_lines(lines: list[Line], words: Vocabulary) -> str:
    """Markdown for lines whose layout is unknown. Each stays a line."""
    parts = []
    for is_code, group in groupby(lines, lambda line: bool(line.pitch)):
        run = list(group)
        text = words.joined("\n".join(line.text for line in run))
        parts.append(code_block(run) if is_code and run[1:] else _MARKUP_START.sub(r"\\", text))
    return "\n\n".join(parts)


def _signs(text: str) -> str:
    return _GAP.sub("", text).translate(_SAME_SIGN)


def _full_length(lines: list[Line]) -> int:
    lengths = sorted(len(part) for line in lines for part in line.text.split(BROKEN))
    return max(lengths[len(lengths) * 3 // 4], 40)


def _ends_early(line: Line, following: Line, full: int) -> bool:
    """Whether the next word would have fitted, and does not go on with the same sentence."""
    length = len(line.text.rpartition(BROKEN)[2]) + len(following.text.split()[0])
    first = following.text[0]
    return length < _SHORT * full and (first.isupper() or not first.isalpha())
