"""Selects the blocks to keep, from the classifier's probabilities and the page's markup."""

import numpy as np

from batchscraper.extract.content import postprocess
from batchscraper.extract.content.blocks import ROLE_ROW, TAG_RANK, Blocks
from batchscraper.extract.content.classifier import Model
from batchscraper.extract.content.notes import keep_footnotes
from batchscraper.extract.dom.outline import Array

_PLAIN_SHAPES = 25  # a page with no more is handwritten, or as good as
_PLAIN_SIZE = 600  # letters
_SENTENCE_SIZE = 40
_MAX_THRESHOLD = 0.5
# Roles that hold links, and those that hold notices.
_NAVIGATION = ("nav", "crumbs", "share", "related")
_BOILERPLATE = (*_NAVIGATION, "footer", "aside", "dialog", "hidden", "noscript")


def select_blocks(blocks: Blocks, model: Model) -> Array:
    """Whether each block is kept. One or more are."""
    if blocks.names.shape_count <= _PLAIN_SHAPES or blocks.size.sum() <= _PLAIN_SIZE:
        keep = _by_markup(blocks, model)
        postprocess.keep_headline(blocks, keep)
    else:
        probability = model.probability(blocks)
        keep = probability >= _best_threshold(probability, blocks.size)
        postprocess.keep_headline(blocks, keep)
        postprocess.keep_price(blocks, keep)
        postprocess.fill_holes(blocks, keep)
        postprocess.complete_lists(blocks, keep)
        postprocess.complete_series(blocks, keep)
        section = blocks.is_heading.cumsum()
        is_whole = (blocks.tag == TAG_RANK["pre"]) | blocks.have("code", "formula")
        keep |= is_whole & (np.bincount(section, keep)[section] > 0)
        postprocess.match_headings(blocks, probability, keep)
        postprocess.keep_authors(blocks, keep)
        postprocess.drop_copies(blocks, keep)
        postprocess.drop_script_notices(blocks, keep)
    keep_footnotes(blocks, keep)
    postprocess.complete_tables_and_code(blocks, keep)
    return keep if keep.any() else ~keep


def _best_threshold(probability: Array, size: Array) -> float:
    """The threshold with the best expected F1. It is low on a page where nothing is certain."""
    order = np.argsort(-probability)
    hits = (probability * size)[order].cumsum()
    best = (hits / (size[order].cumsum() + hits[-1])).argmax()
    return min(float(probability[order[best]]), _MAX_THRESHOLD)


def _by_markup(blocks: Blocks, model: Model) -> Array:
    """Select by tags and class names. The model knows crowded pages, and settles doubts only."""
    size, is_link, in_main = blocks.size, blocks.link_share > 0.9, blocks.have("main", "article")
    boilerplate = _boilerplate(blocks)
    keep = ~boilerplate & (in_main | ~blocks.have("header"))
    keep |= blocks.have("note") & blocks.have("aside") & in_main & ~blocks.have("hidden", "dialog")
    is_sentence = ~is_link & (size > _SENTENCE_SIZE)
    uncertain = boilerplate & in_main & is_sentence & ~blocks.have("footer", "aside", "hidden")
    if size[keep & in_main].sum() * 2 > size[keep].sum():
        uncertain |= keep & ~in_main & is_sentence
        keep &= in_main
    elif size[keep & is_link].sum() * 2 < size[keep].sum():
        # Links before and after all the text may be a menu without a name.
        text_so_far = (keep & ~is_link).cumsum()
        is_outside = (text_so_far == 0) | (text_so_far == text_so_far[-1])
        uncertain |= keep & is_link & is_outside & ~blocks.is_heading
    if uncertain.any():
        keep[uncertain] = model.probability(blocks)[uncertain] > _MAX_THRESHOLD
    return np.asarray(keep)


def _boilerplate(blocks: Blocks) -> Array:
    """Whether each block has a boilerplate role that can be trusted on this page.

    A name can mislead: "has-sidebar" wraps the content, and a restaurant has a "menu".
    """
    prose = blocks.size * (1 - blocks.link_share)
    roles = blocks.roles[[ROLE_ROW[role] for role in _BOILERPLATE]]
    misleads = (roles * prose).sum(axis=1) * 2 > prose.sum()
    misleads[len(_NAVIGATION) :] &= roles[len(_NAVIGATION) :, blocks.headline]
    return np.asarray(roles[~misleads].any(axis=0))
