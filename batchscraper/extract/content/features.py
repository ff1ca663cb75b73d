"""The features of each block for the trees: its form and its position, in any language."""

import numpy as np

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.characters import CAPITAL, COMMA, DIGIT, STOP
from batchscraper.extract.dom.outline import Array

_PROSE_SIZE = 70


class FeatureTable:
    """Rows of features, with a byte for each block. A single number fills its row."""

    def __init__(self, blocks: int) -> None:
        self._blocks = blocks
        self.codes: list[Array] = []  # small whole numbers
        self.shares: list[Array] = []  # between 0 and 1
        self.amounts: list[Array] = []  # on a log scale

    def for_all(self, *values: float) -> Array:
        return np.array(values)[:, None].repeat(self._blocks, axis=1)

    def as_bytes(self) -> Array:
        table = np.concatenate(
            [*self.codes, *self.shares, *self.amounts], axis=None, dtype=np.float32
        )
        shares_from = sum(rows.size for rows in self.codes)
        amounts_from = shares_from + sum(rows.size for rows in self.shares)
        table[shares_from:amounts_from] *= 255
        table[amounts_from:] = np.log(table[amounts_from:] + 1) * 20
        return table.clip(0, 255, out=table).astype(np.uint8).reshape(-1, self._blocks)


def block_features(blocks: Blocks) -> Array:
    """A row of bytes for each feature, with a column for each block."""
    table = FeatureTable(len(blocks.size))
    prose = blocks.size * (1 - blocks.link_share) * (blocks.size >= _PROSE_SIZE)
    _add_text(table, blocks)
    _add_position(table, blocks, prose)
    _add_containers(table, blocks, prose)
    return np.concatenate([table.as_bytes(), blocks.roles])


def _add_text(table: FeatureTable, blocks: Blocks) -> None:
    size = blocks.size
    marks = blocks.kinds[STOP] + blocks.kinds[COMMA]
    table.codes += [
        blocks.tag,
        blocks.last_kind,
        blocks.first_copy != blocks.number,
    ]
    table.shares += [
        blocks.link_share,
        np.array([blocks.kinds[CAPITAL], blocks.kinds[DIGIT], marks * 5]) / (size + 1),
        blocks.title_share,
        blocks.title_match,
    ]
    table.amounts += [size, marks]


def _add_position(table: FeatureTable, blocks: Blocks, prose: Array) -> None:
    outline, size, number, headline = blocks.outline, blocks.size, blocks.number, blocks.headline
    before, prose_before = size.cumsum() - size, prose.cumsum() - prose
    totals = np.array([[size.sum()], [prose.sum() + 1]])
    depth = outline.above(np.ones(len(outline.own)))
    # The smallest element that holds both the block and the headline.
    holds_headline = (outline.first_block <= headline) & (headline < outline.last_block)
    shared = outline.nearest(holds_headline)[outline.holder]
    table.codes += [
        blocks.neighbours(blocks.tag, -1, 1),
        number > headline,
        depth[outline.owner],
        depth[outline.owner] - depth[shared] + 8,
        depth[outline.holder[headline]] - depth[shared],
    ]
    table.shares += [
        np.array([before, prose_before]) / totals,
        number / len(size),
        blocks.neighbours(blocks.link_share, -1, 1),
        outline.within(np.array([size, prose]), shared) / totals,
    ]
    table.amounts += [
        blocks.neighbours(size, -2, -1, 1, 2),
        np.abs(number - headline),
        np.abs(prose_before - prose_before[headline]),
        _gaps(np.array([prose > 0, blocks.is_heading]), number),
    ]


def _add_containers(table: FeatureTable, blocks: Blocks, prose: Array) -> None:
    outline, size, levels, group = blocks.outline, blocks.size, blocks.levels, blocks.group
    linked = size * blocks.link_share
    inside = outline.within(np.array([size, prose, linked]), levels)
    level_size, level_blocks = inside[0] + 0.01, outline.block_count[levels] + 0.01
    group_blocks, group_size = np.bincount(group)[group], np.bincount(group, size)[group]
    group_prose = np.bincount(group, prose)
    # What closes an article, as a plea to share it, has little prose after it.
    ends, prose_before = outline.last_block[levels[2:]], np.append(0, prose.cumsum())
    table.shares += [
        np.sqrt(group_size / size.sum()),
        np.bincount(group, linked)[group] / group_size,
        group_prose[group] / (group_prose.max() + 1),
        np.sqrt(level_size / size.sum()),
        np.sqrt(np.abs(inside[1]) / (prose.sum() + 1)),
        inside[1:] / level_size,
    ]
    table.amounts += [
        group_blocks,
        group_size / group_blocks,
        level_blocks,
        level_size / level_blocks,
        np.maximum(prose_before[ends] - prose_before[1:], 0),
        np.maximum(ends - blocks.number, 0),
    ]


def _gaps(marked: Array, number: Array) -> Array:
    """How many blocks away the marked block before each one is, and the one after it."""
    far = 10**6
    before = np.maximum.accumulate(np.where(marked, number, -far), axis=1)
    after = np.minimum.accumulate(np.where(marked, number, far)[:, ::-1], axis=1)[:, ::-1]
    return np.array([number - before, after - number])
