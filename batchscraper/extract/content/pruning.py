"""Takes the blocks that were not selected out of the tree."""

import numpy as np
from turbohtml import Element

from batchscraper.extract.dom.outline import Array, Outline

_SHOWS_WITHOUT_TEXT = ("img", "br", "hr")


def prune(outline: Outline, kept_pieces: Array, piece_size: Array) -> None:
    """Remove the text that is not kept, and the images that do not stand beside kept text."""

    def below(by_piece: Array) -> Array:
        return outline.below(np.bincount(outline.piece_parent, by_piece, len(outline.own)))

    pieces, kept = outline.piece_count, below(kept_pieces)
    is_mostly_kept = below(piece_size * kept_pieces) * 2 > below(piece_size)

    # The largest subtrees that have no kept text, in a parent that has text of both kinds.
    is_dropped = (kept == 0) & ((kept > 0) & (kept < pieces))[outline.parent]
    is_dropped[outline.fields] = False  # these have left the tree already
    dropped = np.flatnonzero(is_dropped)
    parents, is_textless = outline.parent[dropped], pieces[dropped] == 0
    first = outline.piece_opened.searchsorted(dropped)
    padded = np.concatenate([[False], kept_pieces, [False]])
    before, after = padded[first], padded[first + pieces[dropped] + 1]
    # An image belongs to the text around it.
    accompanies = (before & after) | ((before | after) & is_mostly_kept[parents])
    # Without the element, the texts on its two sides would run together.
    owner = outline.block_around
    has_loose_text = np.bincount(owner[outline.piece_parent], kept_pieces, len(owner)) > 0
    parts_text = has_loose_text[owner[parents]]

    columns = (dropped, is_textless, accompanies, parts_text)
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
    kept_children = np.bincount(outline.parent, kept > 0, len(kept))
    for number in set(parents[~is_textless & (kept_children[parents] == 1)].tolist()):
        if outline.tags[number] == "ul":
            _unlist(outline.elements[number])
    for piece in np.flatnonzero(~kept_pieces & (kept[outline.piece_parent] > 0)).tolist():
        outline.pieces[piece].data = ""


def _unlist(items: Element) -> None:
    """A list that has lost all of its items but one becomes plain blocks."""
    for element in (items, *items):
        if isinstance(element, Element) and element.tag in ("ul", "li"):
            element.tag = "div"
