"""From the model's belief in each block to the blocks that are kept."""

import numpy as np

from batchscraper.extract.content import postprocess
from batchscraper.extract.content.blocks import ROLE_ROW, Blocks
from batchscraper.extract.content.classifier import Model
from batchscraper.extract.content.outline import Array

_PLAIN_SHAPES = 25  # a page with no more is handwritten, or as good as
_PLAIN_SIZE = 600  # letters
_SENTENCE_SIZE = 40
_HIGHEST_CUT = 0.5
# Roles that hold links, and those that hold notices.
_SIGNPOSTS = ("nav", "crumbs", "share", "related")
_FURNITURE = (*_SIGNPOSTS, "footer", "aside", "dialog", "hidden", "noscript")


def choose(blocks: Blocks, model: Model) -> Array:
    """Whether each block is kept. One or more are."""
    if blocks.names.shape_count <= _PLAIN_SHAPES or blocks.size.sum() <= _PLAIN_SIZE:
        keep = _by_markup(blocks, model)
        postprocess.keep_headline(blocks, keep)
    else:
        belief = model.belief(blocks)
        keep = belief >= _best_cut(belief, blocks.size)
        postprocess.keep_headline(blocks, keep)
        postprocess.keep_price(blocks, keep)
        postprocess.fill_holes(blocks, keep)
        postprocess.complete_lists(blocks, keep)
        postprocess.complete_series(blocks, keep)
        postprocess.match_headings(blocks, belief, keep)
        postprocess.keep_authors(blocks, keep)
        postprocess.drop_copies(blocks, keep)
        postprocess.drop_script_notices(blocks, keep)
    postprocess.complete_tables_and_code(blocks, keep)
    return keep if keep.any() else ~keep


def _best_cut(belief: Array, size: Array) -> float:
    """The cut with the best expected F1. It is low on a page where nothing is certain."""
    order = np.argsort(-belief)
    hits = (belief * size)[order].cumsum()
    best = (hits / (size[order].cumsum() + hits[-1])).argmax()
    return min(float(belief[order[best]]), _HIGHEST_CUT)


def _by_markup(blocks: Blocks, model: Model) -> Array:
    """The model knows crowded pages. On a plain one, it is asked only where markup leaves doubt."""
    size, is_link, in_main = blocks.size, blocks.link_share > 0.9, blocks.have("main", "article")
    furniture = _furniture(blocks)
    keep = ~furniture & (in_main | ~blocks.have("header"))
    is_sentence = ~is_link & (size > _SENTENCE_SIZE)
    doubtful = furniture & in_main & is_sentence & ~blocks.have("footer", "aside", "hidden")
    if size[keep & in_main].sum() * 2 > size[keep].sum():
        doubtful |= keep & ~in_main & is_sentence
        keep &= in_main
    elif size[keep & is_link].sum() * 2 < size[keep].sum():
        # Links before and after all the text may be a menu without a name.
        text_so_far = (keep & ~is_link).cumsum()
        is_outside = (text_so_far == 0) | (text_so_far == text_so_far[-1])
        doubtful |= keep & is_link & is_outside & ~blocks.is_heading
    if doubtful.any():
        keep[doubtful] = model.belief(blocks)[doubtful] > _HIGHEST_CUT
    return np.asarray(keep)


def _furniture(blocks: Blocks) -> Array:
    """A name can mislead: "has-sidebar" wraps the content, and a restaurant has a "menu"."""
    prose = blocks.size * (1 - blocks.link_share)
    roles = blocks.roles[[ROLE_ROW[role] for role in _FURNITURE]]
    misleads = (roles * prose).sum(axis=1) * 2 > prose.sum()
    misleads[len(_SIGNPOSTS) :] &= roles[len(_SIGNPOSTS) :, blocks.headline]
    return np.asarray(roles[~misleads].any(axis=0))
