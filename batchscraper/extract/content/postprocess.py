"""Rules that correct the classifier's selection, so that lists, tables and sections stay whole.

Each changes `keep`, which says for every block whether it is kept.
"""

import numpy as np

from batchscraper.extract.content.blocks import TAG_RANK, Blocks
from batchscraper.extract.content.characters import COLON, DIGIT, MONEY
from batchscraper.extract.dom.outline import Array

_LABEL_SIZE = 40  # letters; a price or a name is shorter, a sentence longer
_PRICE_REACH = 20  # blocks after the headline
_SERIES_SHARE = 0.5
_OUT_OF_VIEW = ("hidden", "unseen", "dialog", "nav")


def keep_headline(blocks: Blocks, keep: Array) -> None:
    if blocks.has_headline:
        keep[blocks.headline] = True
    # A subtitle can be more like the page's title than the h1 right above it is.
    above = slice(max(keep.argmax() - 2, 0), keep.argmax())
    keep[above] |= ((blocks.tag == 0) & (blocks.link_share < 0.5) & ~blocks.have(*_OUT_OF_VIEW))[
        above
    ]


def keep_price(blocks: Blocks, keep: Array) -> None:
    """The first price under a product's name."""
    near = slice(blocks.headline, blocks.headline + _PRICE_REACH)
    is_price = (blocks.kinds[MONEY, near] > 0) & (blocks.kinds[DIGIT, near] > 0)
    if blocks.has_headline and is_price.any():
        is_price &= (blocks.size < _LABEL_SIZE)[near] & blocks.have("product")[near]
        is_price &= ~blocks.have(*_OUT_OF_VIEW, "link", "filter", "related")[near]
        keep[near][is_price.argmax()] |= is_price.any()


def fill_holes(blocks: Blocks, keep: Array) -> None:
    """A paragraph between two kept ones of its kind belongs to them, however little it says."""
    parent = blocks.outline.parent[blocks.outline.owner]
    paragraphs = np.flatnonzero((blocks.tag == TAG_RANK["p"]) & (blocks.link_share < 0.9))
    kind = parent * blocks.names.shape_count + blocks.names.shape[blocks.outline.owner]
    paragraphs = paragraphs[kind[paragraphs].argsort(kind="stable")]
    before, between, after = paragraphs[:-2], paragraphs[1:-1], paragraphs[2:]
    keep[between[(kind[before] == kind[after]) & keep[before] & keep[after]]] = True


def complete_lists(blocks: Blocks, keep: Array) -> None:
    """A list that is mostly kept, or that a sentence or a heading announces, is kept whole."""
    outline = blocks.outline
    is_list, owner = outline.tagged(("ul", "ol")), outline.owner
    is_in_item = (blocks.tag == TAG_RANK["p"]) & outline.tagged(("li",))[outline.parent[owner]]
    items = np.flatnonzero((blocks.tag == TAG_RANK["li"]) | is_in_item)
    if keep[items].all():
        return
    # A list within a list is a part of it.
    lists = outline.nearest(is_list & (outline.above(is_list * 1) == 1))[owner[items]]
    items, lists = items[lists > 0], lists[lists > 0]
    size = blocks.size[items]
    share = np.bincount(lists, size * keep[items])[lists] / np.bincount(lists, size)[lists]
    before = np.maximum(outline.first_block[lists] - 1, 0)
    announced = keep[before] & (blocks.last_kind[before] == COLON)
    announced &= blocks.size[before] > _LABEL_SIZE / 2
    is_titled = keep[before] & blocks.is_heading[before] & ~blocks.have("related", "nav")[items]
    is_titled &= np.bincount(blocks.group, keep)[blocks.group[before]] > 2  # a section like others
    keep[items[(share > 0.4) | announced | is_titled]] = True


def complete_series(blocks: Blocks, keep: Array) -> None:
    """What most entries of a listing keep, such as their name, all of them keep."""
    group, record = blocks.group, blocks.levels[0]
    members = np.bincount(group)
    pairs = np.sort(group + record * len(group))
    is_first = np.concatenate([[True], pairs[1:] != pairs[:-1]])
    records = np.bincount(pairs[is_first] % len(group), minlength=len(members))
    is_series = (members >= 4) & (records * 2 > members)
    keep |= (is_series & (np.bincount(group, keep) >= members * _SERIES_SHARE))[group]


def match_headings(blocks: Blocks, probability: Array, keep: Array) -> None:
    """Kept text keeps the heading right above it, and a heading over nothing goes."""
    headings = np.flatnonzero(blocks.is_heading)
    # Headings that are links, or that come in numbers, are the entries of a listing.
    is_entry = (blocks.link_share > 0.5) | (np.bincount(blocks.group, keep)[blocks.group] > 3)
    kept: list[bool] = [*keep.tolist(), False]
    later: list[tuple[int, int]] = [(len(keep), -1)]  # headings that can end a section, with ranks
    for block, rank in zip(
        headings[::-1].tolist(), blocks.tag[headings][::-1].tolist(), strict=True
    ):
        while later[-1][1] > rank:
            later.pop()
        end = later[-1][0]
        later.append((block, rank))
        if end > block + 1 and kept[block + 1]:
            kept[block] |= bool(probability[block] > 0.1)
        elif end > block + 1 and block != blocks.headline and not is_entry[block]:
            kept[block] &= any(kept[block + 1 : end]) or bool(blocks.size[block] > _LABEL_SIZE)
    keep[:] = kept[:-1]


def drop_copies(blocks: Blocks, keep: Array) -> None:
    """Pages hold a second copy of their text for phones, and sliders repeat their slides."""
    kept = np.flatnonzero(keep)
    text = blocks.first_copy[kept]
    first = np.full(len(keep), len(keep))
    np.minimum.at(first, text, kept)
    follows_itself = np.concatenate([[False], text[1:] == text[:-1]])
    is_long = blocks.size[kept] > _LABEL_SIZE
    # Among equals, such as the entries of a reference, the same sentence can be meant twice.
    elsewhere = (blocks.group[first[text]] != blocks.group[kept]) | blocks.have("slider")[kept]
    is_copy = (first[text] != kept) & (follows_itself | (is_long & elsewhere))
    keep[kept[is_copy & ~blocks.have("code", "quote")[kept]]] = False


def drop_script_notices(blocks: Blocks, keep: Array) -> None:
    """<noscript> holds the whole content, as on some forums, or a notice about JavaScript."""
    in_noscript = blocks.have("noscript") & keep
    if blocks.size[in_noscript].sum() * 4 < blocks.size[keep].sum():
        keep &= ~in_noscript


def drop_concealed(blocks: Blocks, keep: Array) -> None:
    """A hidden message or template goes. A whole section may be hidden only until a script runs."""
    if not blocks.folds.concealed:
        return
    outline, kept = blocks.outline, blocks.size * keep
    concealed = np.array(blocks.folds.concealed, int)
    size, count = outline.within(np.array([kept, keep]), concealed)
    is_section = (size * 4 > kept.sum()) | ((count > 2) & (size > 5 * _LABEL_SIZE))
    depth = outline.above(np.bincount(concealed[~is_section], minlength=len(outline.own)))
    keep &= np.minimum.reduceat(depth[outline.piece_parent], outline.first_piece) == 0
