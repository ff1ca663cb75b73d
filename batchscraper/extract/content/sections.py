"""Keeps the parts that go only with their section: code, tables, formulas, notes and folds.

They look unlike prose, so the classifier doubts them, and a page without them is ruined.
"""

import numpy as np

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.dom.outline import Array, Outline

_CONTEXT_SIZE = 150  # letters that make an element a section, and no mere frame with a label
_LARGE_TABLE = 40  # cells
_ELSEWHERE = ("dialog", "related", "share", "filter")


def keep_with_section(blocks: Blocks, keep: Array, in_region: Array) -> None:
    is_code = _inside_pre(blocks) | blocks.have("formula")
    table_size = _table_sizes(blocks)
    is_part = is_code | (((table_size > 0) | _boxes(blocks, keep)) & ~blocks.have(*_ELSEWHERE))
    if not (is_part & ~keep).any():
        return
    outline, section = blocks.outline, blocks.is_heading.cumsum()
    prose = blocks.size * (~is_part | keep)
    # A section is told in two ways: by the element around the part, and by the heading above it.
    around = outline.below(np.bincount(outline.holder, prose * ~is_part, len(outline.own)))
    host = outline.nearest(around >= _CONTEXT_SIZE)[outline.holder]
    kept, whole = outline.within(np.array([prose * keep, prose]), host)
    kept_under, whole_under = (np.bincount(section, v)[section] for v in (prose * keep, prose))
    is_alive = (kept_under * 3 > whole_under) | (whole_under < _CONTEXT_SIZE)
    keep |= is_part & is_alive & np.where(in_region, kept * 4 > whole, kept * 2 > whole)
    # A large table amid kept text may be what the page is for, whatever stands beside it.
    kept_so_far = keep.cumsum()
    is_amid = (kept_so_far > 0) & (kept_so_far < kept_so_far[-1]) & ~blocks.have("aside", "footer")
    keep |= is_part & is_amid & (table_size >= _LARGE_TABLE)
    # Hardly any code stands in a page's frame.
    keep |= is_code & (kept > 0) & (in_region | (kept_under > 0))


def keep_whole(blocks: Blocks, keep: Array) -> None:
    """A table of data or a code block is kept whole, or not at all."""
    outline = blocks.outline
    for number in sorted(_data_tables(outline) + outline.with_tag("pre").tolist()):
        inside = slice(outline.first_block[number], outline.last_block[number])
        size = blocks.size[inside]
        keep[inside] = (size * keep[inside]).sum() * 3 >= size.sum()


def _data_tables(outline: Outline) -> list[int]:
    """The tables that are still tables. One that only laid the page out has lost its tag."""
    return [at for at in outline.with_tag("table").tolist() if outline.elements[at].tag == "table"]


def _inside_pre(blocks: Blocks) -> Array:
    outline = blocks.outline
    if not len(outline.with_tag("pre")):
        return np.zeros(len(outline), bool)
    return np.asarray(outline.above(outline.tagged(("pre",)))[outline.holder] > 0)


def _table_sizes(blocks: Blocks) -> Array:
    """For each block, the cells of its table of data, or 0. A table of links is a menu."""
    outline = blocks.outline
    if not (tables := _data_tables(outline)):
        return np.zeros(len(outline), bool)
    table = outline.nearest(np.bincount(tables, minlength=len(outline.own)))[outline.holder]
    is_data = (table > 0) & _has_few_links(blocks, table) & ~blocks.have("nav", "form")
    return np.asarray(outline.block_count[table] * is_data)


def _boxes(blocks: Blocks, keep: Array) -> Array:
    """The blocks in notes, in what a reader can open, and in asides amid kept paragraphs."""
    outline = blocks.outline
    is_box = blocks.names.having("note", "closed") | outline.tagged(("details", "aside"))
    if not is_box.any():
        return np.zeros(len(outline), bool)
    box = outline.nearest(is_box & ~blocks.is_wrapper)[outline.holder]
    padded = np.concatenate([[False], keep, [False]])
    is_amid = padded[outline.first_block[box]] & padded[outline.last_block[box] + 1]
    is_aside = blocks.have("aside", "note") & ~(
        blocks.have("note") & padded[outline.first_block[box]]
    )
    is_control = blocks.have("nav", "form", "footer", "review", "comment", "byline")
    return np.asarray((box > 0) & _has_few_links(blocks, box) & ~is_control & (is_amid | ~is_aside))


def _has_few_links(blocks: Blocks, element: Array) -> Array:
    sizes = np.array([blocks.size * blocks.link_share, blocks.size])
    linked, whole = blocks.outline.within(sizes, element)
    return np.asarray(linked * 2 < whole)
