"""Cuts a section that is too long into pieces whose ends stay put when the text above changes.

Filling each piece in turn would move every later cut after an edit. Here, neighbours are joined
in an order that only their own text decides, for as long as they fit.
"""

import re
from collections.abc import Callable
from zlib import crc32

from batchscraper.model.markdown import FENCE, Block, closes

# Ever smaller parts, each with the white space after it: list items, lines, sentences, words.
_CUTS = [
    re.compile(pattern)
    for pattern in (
        r"(?<=\n)(?=\S)",
        r"(?<=\n)",
        r"(?<=[^\d\s][.!?] )|(?<=[。！？])",
        r"(?<= )(?=\S)",
    )
]


def split_section(blocks: list[Block], size: int) -> list[str]:
    """Pieces of at most `size` characters. Only a block that is longer than that is cut."""
    whole = "\n\n".join(block.text for block in blocks)
    if len(whole) <= size:
        return [whole]
    parts: list[str] = []
    for block in blocks:
        if len(block.text) <= size:
            parts.append(block.text)
            continue
        # Leave room for the heading, which would otherwise be a chunk of its own.
        lead = len(parts[-1]) + 2 if parts and _leads(parts[-1]) else 0
        parts += _split_block(block, size - lead if lead < size / 4 else size)
    return _join(parts, size, "\n\n")


def _split_block(block: Block, size: int) -> list[str]:
    lines = block.lines
    if block.kind == "table" and len(head := "\n".join(lines[:2]) + "\n") < size * 0.75:
        return [head + rows for rows in _split_lines(lines[2:], size - len(head))]
    if block.kind == "code" and (fence := FENCE.match(lines[0])):
        is_closed = len(lines) > 1 and closes(fence[2], lines[-1])
        head, foot = f"{lines[0]}\n", f"\n{lines[-1] if is_closed else fence[2]}"
        if (room := size - len(head) - len(foot)) > size / 2:
            code = lines[1 : -1 if is_closed else None]
            return [head + part + foot for part in _split_lines(code, room)]
    return [text for part in _split_text(block.text, size) if (text := part.rstrip())]


def _split_lines(lines: list[str], size: int) -> list[str]:
    parts = [part for line in lines for part in _split_text(line, size)]
    return _join(parts, size, "\n", _rank_of_line)


def _split_text(text: str, size: int, depth: int = 0) -> list[str]:
    if len(text) <= size:
        return [text]
    if depth == len(_CUTS):
        return [text[at : at + size] for at in range(0, len(text), size)]
    parts = filter(None, _CUTS[depth].split(text))
    return _join([each for part in parts for each in _split_text(part, size, depth + 1)], size, "")


def _leads(text: str) -> bool:
    """Whether it introduces what follows."""
    return text.startswith("#") or text.endswith(":")


def _rank_of_text(before: str, _: str) -> int:
    return 0 if _leads(before) else 1


def _rank_of_line(before: str, after: str) -> int:
    """Code is best cut at a blank line, and before a line that is not indented."""
    return (not before.strip()) + bool(after[:1].strip())


def _join(
    parts: list[str], size: int, glue: str, rank: Callable[[str, str], int] = _rank_of_text
) -> list[str]:
    """Close the gaps between parts, those of the lowest rank first, wherever the result fits."""

    def order(gap: int) -> tuple[int, int]:
        before, after = parts[gap], parts[gap + 1]
        return rank(before, after), crc32((before[-64:] + after[:64]).encode())

    # For the first and the last part of each run: the run's other end, and its length.
    other_end = list(range(len(parts)))
    length = list(map(len, parts))
    for gap in sorted(range(len(parts) - 1), key=order):
        if (joined := length[gap] + len(glue) + length[gap + 1]) <= size:
            first, last = other_end[gap], other_end[gap + 1]
            other_end[first], other_end[last] = last, first
            length[first] = length[last] = joined
    pieces, first = [], 0
    while first < len(parts):
        pieces.append(glue.join(parts[first : other_end[first] + 1]))
        first = other_end[first] + 1
    return pieces
