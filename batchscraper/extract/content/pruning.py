"""Takes the blocks that were not chosen out of the tree."""

import numpy as np
from turbohtml import Element

from batchscraper.extract.content.outline import Array, Outline


def prune(outline: Outline, kept_pieces: Array, piece_size: Array) -> None:
    elements, parent, count = outline.elements, outline.parent, len(outline.own)
    direct = np.bincount(outline.piece_parent, kept_pieces, count)
    pieces = outline.below(np.bincount(outline.piece_parent, minlength=count))
    kept = outline.below(direct)
    kept_size = outline.below(np.bincount(outline.piece_parent, piece_size * kept_pieces, count))
    size = outline.below(np.bincount(outline.piece_parent, piece_size, count))

    # The largest subtrees that have no kept text, in a parent that has both kinds.
    candidates = np.flatnonzero((kept == 0) & ((kept > 0) & (kept < pieces))[parent])
    first = np.searchsorted(outline.piece_opened, candidates)
    padded = np.concatenate([[False], kept_pieces, [False]])
    before, after = padded[first], padded[first + pieces[candidates] + 1]
    in_content = (kept_size * 2 > size)[parent[candidates]]
    # What has no text, such as an image, belongs to the text around it.
    accompanies = (before & after) | ((before | after) & in_content)
    stays = accompanies & (pieces[candidates] == 0)
    for number, is_inside in zip(
        candidates[~stays].tolist(), (before & after)[~stays].tolist(), strict=True
    ):
        element = elements[number]
        if is_inside and outline.tags[number] == "figure" and (image := element.select_one("img")):
            element.replace_with(Element("p", None, [image]))
        elif is_inside:
            element.replace_with(Element("div"))  # still parts the texts on its two sides
        else:
            element.extract()
    for piece in np.flatnonzero(~kept_pieces & (kept[outline.piece_parent] > 0)).tolist():
        outline.pieces[piece].data = ""
