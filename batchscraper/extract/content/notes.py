"""Keeps the footnotes that kept text refers to, wherever on the page they stand."""

import re

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.dom.outline import Array

_MARK = re.compile(r"\s*[\[(]?(?:\d{1,3}|[a-z]|[ivx]{2,4}|[*†‡]{1,3}|[⁰¹²³⁴-⁹]{1,3})[\])]?\s*")
_LONGEST_NOTE = 12  # blocks


def keep_footnotes(blocks: Blocks, keep: Array) -> None:
    outline = blocks.outline
    body = outline.elements[0]
    marks = {
        number: href[1:]
        for number, href in outline.hrefs.items()
        if href[:1] == "#" and href != "#" and _MARK.fullmatch(outline.elements[number].text)
    }
    if not marks:
        return
    targets = {anchor.attr("name"): outline.number[anchor] for anchor in body.select("a[name]")}
    targets |= {name: number for number, name in outline.ids.items()}
    for number, name in marks.items():
        target = targets.get(name)
        block = outline.piece_block[outline.piece_opened.searchsorted(number)]
        # A mark stands in a text. On their own, such links number posts or pages.
        if target and target > number and keep[block] and blocks.link_share[block] < 0.7:
            note = _note(blocks, target)
            keep[note] |= len(note) <= _LONGEST_NOTE and block not in note


def _note(blocks: Blocks, target: int) -> Array:
    """The blocks of a note. The link may lead to the note itself, or to its number."""
    outline = blocks.outline
    first = outline.piece_opened.searchsorted(target)
    if first == len(outline.pieces):
        return blocks.number[:0]
    start = outline.piece_block[first]
    end = max(outline.last_block[target], start + 1)
    end += blocks.size[start:end].sum() < 4
    return blocks.number[start:end]
