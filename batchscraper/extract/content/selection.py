"""Selects the blocks to keep, from the classifier's probabilities and the page's markup."""

import numpy as np

from batchscraper.extract.content import postprocess
from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.classifier import Model
from batchscraper.extract.content.names import ROLE_ROW
from batchscraper.extract.content.notes import keep_footnotes
from batchscraper.extract.content.region import choose, find_region
from batchscraper.extract.content.sections import keep_whole, keep_with_section
from batchscraper.extract.content.speakers import Post
from batchscraper.extract.content.threads import keep_posts
from batchscraper.extract.dom.outline import Array

_PLAIN_SHAPES = 25  # a page with no more is handwritten, or as good as
_PLAIN_SIZE = 600  # letters
_SENTENCE_SIZE = 40
_DOUBTFUL = 0.4
# Roles that hold links, and those that hold notices.
_NAVIGATION = ("nav", "crumbs", "share", "related")
_BOILERPLATE = (*_NAVIGATION, "footer", "aside", "dialog", "hidden", "noscript")


def select_blocks(blocks: Blocks, model: Model) -> tuple[Array, list[Post]]:
    """Whether each block is kept, and the posts among them. One block or more is kept."""
    is_plain = blocks.names.shape_count <= _PLAIN_SHAPES or blocks.size.sum() <= _PLAIN_SIZE
    page_types = model.lexicon.page_types(blocks)
    if is_plain:
        keep = _by_markup(blocks, model, page_types)
        probability = np.where(keep, 0.55, 0.01)
        in_region = find_region(blocks, probability)
    else:
        probability = model.probability(blocks, page_types)
        in_region = find_region(blocks, probability)
        keep = choose(blocks, probability, in_region)
        postprocess.keep_price(blocks, keep)
        postprocess.fill_holes(blocks, keep)
        postprocess.complete_lists(blocks, keep)
        postprocess.complete_series(blocks, keep)
        postprocess.drop_copies(blocks, keep)
    posts = keep_posts(blocks, probability, keep, page_types)
    keep_with_section(blocks, keep, in_region)
    keep_footnotes(blocks, keep)
    if not is_plain:
        postprocess.match_headings(blocks, probability, keep)
        postprocess.drop_script_notices(blocks, keep)
    postprocess.keep_headline(blocks, keep)
    keep_whole(blocks, keep)
    postprocess.drop_concealed(blocks, keep)
    return (keep if keep.any() else ~keep), posts


def _by_markup(blocks: Blocks, model: Model, page_types: Array) -> Array:
    """Select by tags and class names. The model knows crowded pages, and settles doubts only."""
    size, is_link, in_main = blocks.size, blocks.link_share > 0.9, blocks.have("main", "article")
    boilerplate = _boilerplate(blocks)
    keep = ~boilerplate & (in_main | ~blocks.have("header"))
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
    has_no_main = not in_main.any() and size.sum() > _PLAIN_SIZE
    if uncertain.any() or has_no_main:
        probability = model.probability(blocks, page_types)
        keep[uncertain] = probability[uncertain] > 0.5
        if has_no_main:
            keep &= find_region(blocks, probability) | (probability > _DOUBTFUL)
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
