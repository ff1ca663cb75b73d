"""Takes the blocks that were not chosen out of the tree."""

import numpy as np
from turbohtml import Element

from batchscraper.extract.content.outline import Array, Outline

_SHOWS_WITHOUT_TEXT = ("img", "br", "hr")


def prune(outline: Outline, kept_pieces: Array, piece_size: Array) -> None:
    def below(by_piece: Array | None) -> Array:
        return outline.below(np.bincount(outline.piece_parent, by_piece, len(outline.own)))

    pieces, kept = below(None), below(kept_pieces)
    is_mostly_kept = below(piece_size * kept_pieces) * 2 > below(piece_size)

    # The largest subtrees that have no kept text, in a parent that has text of both kinds.
    unchosen = np.flatnonzero((kept == 0) & ((kept > 0) & (kept < pieces))[outline.parent])
    parents, is_textless = outline.parent[unchosen], pieces[unchosen] == 0
    first = outline.piece_opened.searchsorted(unchosen)
    padded = np.concatenate([[False], kept_pieces, [False]])
    before, after = padded[first], padded[first + pieces[unchosen] + 1]
    # An image belongs to the text around it.
    accompanies = (before & after) | ((before | after) & is_mostly_kept[parents])
    # Without the element, the texts on its two sides would run together.
    owner = outline.nearest(outline.is_block)
    has_loose_text = np.bincount(owner[outline.piece_parent], kept_pieces, len(owner)) > 0
    parts_text = has_loose_text[owner[parents]]

    columns = (unchosen, is_textless, accompanies, parts_text)
    for number, textless, in_content, is_break in zip(*(c.tolist() for c in columns), strict=True):
        element = outline.elements[number]
        if in_content and textless:
            if is_break or next(element.iter_elements(_SHOWS_WITHOUT_TEXT, True), None):
                continue
        elif in_content and outline.tags[number] == "figure" and element.select_one("img"):
            continue
        if is_break:
            element.replace_with(Element("div"))
        else:
            element.extract()
    # A list that has lost all of its items but one is no list.
    kept_children = np.bincount(outline.parent, kept > 0, len(kept))
    for number in set(parents[~is_textless & (kept_children[parents] == 1)].tolist()):
        if outline.tags[number] == "ul":
            for element in (outline.elements[number], *outline.elements[number]):
                if isinstance(element, Element) and element.tag in ("ul", "li"):
                    element.tag = "div"
    for piece in np.flatnonzero(~kept_pieces & (kept[outline.piece_parent] > 0)).tolist():
        outline.pieces[piece].data = ""
