"""The plain lines of a PDF's page, as PDFium reads them."""

import re
from dataclasses import dataclass
from typing import Any

import pypdfium2

from batchscraper.extract.documents.converted import printable
from batchscraper.extract.documents.pdf_words import BROKEN

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
# Signs of very different widths in any font but a typewriter's.
_NARROW = re.compile(r"[fijlrtI.,:;'()\[\]/!|]")
_WIDE = re.compile(r"[abdeghmnopquwA-HK-Z0-9]")
_SPACE = re.compile(r"(?<=\w) (?=[^\w\s])|(?<=[^\w\s]) (?=\S)")  # beside punctuation
_NARROWEST_SPACE = 0.6  # of a character's width
_DEEPEST_INDENT = 60


@dataclass(slots=True)
class Line:
    """A printed line. Two that a hyphenated word joins count as one."""

    text: str
    left: float  # points
    pitch: float | None  # the width of every character, if they all have the same: it is code
    top: float = 0  # points above the foot of the page


def lines_of(page: pypdfium2.PdfTextPage, text: str) -> list[Line]:
    """The lines of `text`, which is all of the page's."""
    text = text.replace("\x02", BROKEN).replace("\ufffe", BROKEN)
    lines: list[Line] = []
    for found in _LINE.finditer(text):
        line = _line(page, found, lines[-1].pitch if lines else None)
        if line.text:
            lines.append(line)
    return lines


def code_block(lines: list[Line]) -> str:
    margin = min(line.left for line in lines)
    indents = (round((line.left - margin) / (line.pitch or 1)) for line in lines)
    code = "\n".join(
        " " * min(indent, _DEEPEST_INDENT) + line.text.replace(BROKEN, "-\n")
        for indent, line in zip(indents, lines, strict=True)
    )
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


def _line(page: pypdfium2.PdfTextPage, line: re.Match[str], pitch_above: float | None) -> Line:
    def box_of(at: int) -> Any:
        index = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(page, line.start() + at)
        box = pypdfium2.raw.FS_RECTF()
        pypdfium2.raw.FPDFText_GetLooseCharBox(page, index, box)
        return box

    def is_wide(gap: float) -> bool:
        return not 0 <= gap < _NARROWEST_SPACE * pitch

    text = line[0]
    narrow, wide = ([sign.start() for sign in kind.finditer(text)] for kind in (_NARROW, _WIDE))
    first = box_of(0)
    pitch = first.right - first.left
    samples = [*narrow[:: len(narrow) // 6 + 1], *wide[:: len(wide) // 6 + 1], len(text) - 1]
    widths = (box.right - box.left for box in map(box_of, samples))
    is_even = pitch > 0 and all(abs(width - pitch) < 0.08 * pitch for width in widths)
    # A line such as "}" shows nothing by itself, so it takes after the line above.
    follows_code = abs((pitch_above or 0) - pitch) < 0.08 * pitch and not text.isdigit()
    is_code = is_even and (follows_code or bool(narrow and wide))
    if is_code:
        # PDFium puts a space into any gap, and typeset listings leave narrow ones around words.
        text = _SPACE.sub(
            lambda space: " " * is_wide(box_of(space.end()).left - box_of(space.start() - 1).right),
            text,
        )
    return Line(printable(text), first.left, pitch if is_code else None, first.top)
