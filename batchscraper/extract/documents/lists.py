"""Repairs the numbers and the nesting of lists and numbered headings in converted documents."""

import re

from batchscraper.model.markdown import Block

_STYLE = re.compile(rb'<w:style [^<>]*?w:styleId="([^"]++)"((?:[^<]++|<(?!/?w:style[ >]))*+)')
_LEVEL = re.compile(rb'<w:numPr><w:ilvl w:val="[1-8]"/><w:numId w:val="[1-9]\d*"/></w:numPr>')
_PARAGRAPH = re.compile(
    rb'<w:pStyle w:val="([^"]++)"/>(?!(?:<(?!/w:pPr>|w:numPr>)[^<>]*+>){0,12}+<w:numPr>)'
)
_ITEM = re.compile(r"(?:-|\d{1,9}\.) ")
_LISTED_HEADING = re.compile(r"^ *(?:(?:-|[\d.]{1,20}\.) ){1,20}(?=#{1,6} )")


def with_style_levels(document: bytes, styles: bytes) -> bytes:
    """Word's XML with each paragraph's list level copied from its style.

    The converter overlooks the level there, and would number the sections 1.1 and 1.2 as 2 and 3.
    """
    levels = {
        name: level[0] for name, style in _STYLE.findall(styles) if (level := _LEVEL.search(style))
    }
    if not levels:
        return document
    return _PARAGRAPH.sub(lambda style: style[0] + levels.get(style[1], b""), document)


def tidy_lists(blocks: list[Block]) -> None:
    """Indent each item just under its parent: any deeper, Markdown reads it as code.

    A heading inside a list becomes a heading. It loses its number, which the converter miscounts.
    """
    parents: list[tuple[int, int]] = []  # an open item's old indent, and the new one of its text
    for block in blocks:
        if block.kind != "text":
            parents = parents if block.lines[0].startswith(" ") else []
            continue
        for number, line in enumerate(block.lines):
            text = _LISTED_HEADING.sub("", line) if "# " in line else line
            bare = text.lstrip(" ")
            indent = len(text) - len(bare)
            while parents and parents[-1][0] >= indent:
                parents.pop()
            wanted = parents[-1][1] if parents else indent
            block.lines[number] = " " * wanted + bare
            if marker := _ITEM.match(bare):
                parents.append((indent, wanted + marker.end()))
