"""From the model's belief in each block to the blocks that are kept.

The model aims at the right words. The rules here make sure that they read as a whole.
"""

import numpy as np

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.outline import Array

_PLAIN_NAMES = 30  # a page with no more distinct names is handwritten, or as good as
_PLAIN_SIZE = 800  # letters
_LOWEST_CUT, _HIGHEST_CUT = 0.05, 0.45
_FURNITURE = ("nav", "footer", "aside", "dialog", "hidden", "crumbs", "share", "related")


def choose(blocks: Blocks, belief: Array, wholes: list[int]) -> Array:
    """`wholes` numbers the elements that are kept entirely or not at all."""
    keep = belief >= _best_cut(belief, blocks.size)
    if blocks.names.shape_count <= _PLAIN_NAMES or blocks.size.sum() <= _PLAIN_SIZE:
        keep = _by_markup(blocks, keep)
    if blocks.has_headline:
        keep[blocks.headline] = True
    outline = blocks.outline
    for element in wholes:
        inside = slice(outline.first_block[element], outline.last_block[element])
        size = blocks.size[inside]
        keep[inside] = (size * keep[inside]).sum() * 3 >= size.sum()
    _mend_headings(blocks, belief, keep)
    return keep if keep.any() else ~keep


def _best_cut(belief: Array, size: Array) -> float:
    """The cut with the best expected F1. It is low on a page where nothing is certain."""
    order = np.argsort(-belief)
    hits = (belief * size)[order].cumsum()
    best = (hits / (size[order].cumsum() + hits[-1])).argmax()
    return min(float(belief[order[best]]), _HIGHEST_CUT)


def _by_markup(blocks: Blocks, believed: Array) -> Array:
    """The model knows crowded pages. On a plain one, the markup says all that there is to say."""
    furniture = blocks.have(*_FURNITURE)
    marked = blocks.have("main", "article") & ~furniture
    others = ~furniture & ~blocks.have("header")
    if blocks.size[marked].sum() * 2 > blocks.size[others].sum():
        return np.asarray(marked | (believed & ~furniture))
    is_link = blocks.link_share > 0.9
    if blocks.size[others & is_link].sum() * 2 < blocks.size[others].sum():
        others &= ~is_link | believed | _between(others & ~is_link)
    return others if others.any() else believed


def _between(marked: Array) -> Array:
    seen = marked.cumsum()
    return np.asarray((seen > 0) & (seen < seen[-1]))


def _mend_headings(blocks: Blocks, belief: Array, keep: Array) -> None:
    """Text that is kept keeps the heading right above it. A heading over nothing goes."""
    headings = np.flatnonzero(blocks.is_heading).tolist()
    kept: list[bool] = [*keep.tolist(), False]
    for block in reversed(headings):
        if kept[block + 1] and belief[block] > 0.15:
            kept[block] = True
    keep[:] = kept[:-1]
