"""Splits Markdown at its headings and page marks, and keeps the path of headings to each piece."""

from collections.abc import Iterator
from typing import NamedTuple

from batchscraper.export.chunks.packing import split_section
from batchscraper.model.markdown import HEADING, PAGE_MARK, Block, blocks_of, plain_text

_LONGEST_HEADING = 300  # in the path, which every chunk below it repeats


class Piece(NamedTuple):
    """A chunk's text, and its place in the page."""

    headings: tuple[str, ...]
    page: int | None
    text: str


def split_markdown(markdown: str, size: int) -> Iterator[Piece]:
    for headings, page, blocks in _sections(markdown):
        for text in split_section(blocks, size):
            yield Piece(headings, page, text)


def _sections(markdown: str) -> Iterator[tuple[tuple[str, ...], int | None, list[Block]]]:
    """A heading with only a deeper heading below it opens that one's section."""
    has_pages = bool(PAGE_MARK.match(markdown))
    path: dict[int, str] = {}  # by level
    page = None
    blocks: list[Block] = []
    for block in blocks_of(markdown):
        heading = HEADING.match(block.lines[0]) if block.kind == "heading" else None
        mark = PAGE_MARK.match(block.lines[0]) if has_pages and block.kind == "page" else None
        level = len(heading[1]) if heading else 7
        if blocks and (heading or mark) and (blocks[-1].kind != "heading" or level <= max(path)):
            yield tuple(path.values()), page, blocks
            blocks = []
        if mark:
            page = int(mark[1])
            continue
        if heading:
            path = {above: text for above, text in path.items() if above < level}
            path[level] = plain_text(heading[2][: 10 * _LONGEST_HEADING])[:_LONGEST_HEADING].strip()
        blocks.append(block)
    if blocks:
        yield tuple(path.values()), page, blocks
