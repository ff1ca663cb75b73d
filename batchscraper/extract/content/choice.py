"""From the model's belief in each block to the blocks that are kept."""

import numpy as np

from batchscraper.extract.content import mending
from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.outline import Array

_PLAIN_SHAPES = 25  # a page with no more is handwritten, or as good as
_PLAIN_SIZE = 600  # letters
_HIGHEST_CUT = 0.45
_FURNITURE = ("nav", "footer", "aside", "dialog", "hidden", "crumbs", "share", "related")


def choose(blocks: Blocks, belief: Array) -> Array:
    """Whether each block is kept. One or more are."""
    keep = belief >= _best_cut(belief, blocks.size)
    if blocks.names.shape_count <= _PLAIN_SHAPES or blocks.size.sum() <= _PLAIN_SIZE:
        keep = _by_markup(blocks, keep)
        mending.keep_headline(blocks, keep)
    else:
        mending.keep_headline(blocks, keep)
        mending.keep_price(blocks, keep)
        mending.complete_lists(blocks, keep)
        mending.complete_series(blocks, keep)
        mending.match_headings(blocks, belief, keep)
        mending.keep_authors(blocks, keep)
        mending.drop_copies(blocks, keep)
    mending.complete_tables_and_code(blocks, keep)
    return keep if keep.any() else ~keep


def _best_cut(belief: Array, size: Array) -> float:
    """The cut with the best expected F1. It is low on a page where nothing is certain."""
    order = np.argsort(-belief)
    hits = (belief * size)[order].cumsum()
    best = (hits / (size[order].cumsum() + hits[-1])).argmax()
    return min(float(belief[order[best]]), _HIGHEST_CUT)


def _by_markup(blocks: Blocks, believed: Array) -> Array:
    """The model knows crowded pages. On a plain one, the markup says all that there is to say."""
    size, furniture = blocks.size, blocks.have(*_FURNITURE)
    # A class such as "has-sidebar" may be on a wrapper of the content.
    if size[believed & furniture].sum() * 2 > size[believed].sum() > _PLAIN_SIZE / 3:
        furniture &= ~believed
    marked = blocks.have("main", "article") & ~furniture
    others = ~furniture & ~blocks.have("header")
    if size[marked].sum() * 2 > size[others].sum():
        return np.asarray(marked | (believed & others))
    is_link = blocks.link_share > 0.9
    if size[others & is_link].sum() * 2 < size[others].sum():
        # Links before and after all the text are a menu without a name.
        text_so_far = (others & ~is_link).cumsum()
        is_inside = (text_so_far > 0) & (text_so_far < text_so_far[-1])
        others &= ~is_link | is_inside | believed | blocks.is_heading
    return others if others.any() else believed
