"""Inserts the spaces that a page leaves to its style sheet, as between the labels in a row."""

import numpy as np
from turbohtml import Text

from batchscraper.extract.currency_signs import LEADING_SYMBOLS
from batchscraper.extract.dom.outline import Array, Outline

_WITHIN_WORDS = frozenset({"sup", "sub", "mi", "mn", "mo", "mtext"})


def separate_labels(outline: Outline, kept_pieces: Array) -> None:
    """Put a space between two elements that touch, where their texts cannot be one word."""
    parent, block, tags = outline.piece_parent, outline.piece_block, outline.tags
    left, right = parent[:-1], parent[1:]
    touching = (block[1:] == block[:-1]) & (np.diff(outline.piece_rank) == 1)
    touching &= kept_pieces[1:] & kept_pieces[:-1]
    side_by_side = outline.end[left] <= right
    for at in np.flatnonzero(touching & side_by_side).tolist():
        before, after = outline.pieces[at].data, outline.pieces[at + 1].data
        pair = {tags[left[at]], tags[right[at]]}
        if before[-1].isspace() or after[0].isspace() or not pair.isdisjoint(_WITHIN_WORDS):
            continue
        if pair == {"a"} or _are_apart(before, after):
            element = outline.elements[right[at]]
            if not element.closest("pre, code"):
                # Outside of any link or emphasis that starts here.
                outermost = right[at]
                while outline.parent[outermost] > left[at]:
                    outermost = outline.parent[outermost]
                outline.elements[outermost].insert_before(Text(" "))


def _are_apart(before: str, after: str) -> bool:
    last, first = before[-1], after[0]
    if first.isdigit():  # "$" and "19." are the start of a price
        return last.isalpha() or last in ":)%" or (last.isdigit() and len(before) + len(after) > 2)
    if last.isdigit():
        return first.isalpha() or first in "(" + LEADING_SYMBOLS
    starts_label = first.isupper() or first in LEADING_SYMBOLS
    return len(before) > 1 and starts_label and last not in "([“‘\"'/-@#"
