"""Features of neighbouring blocks, for smoothing their scores."""

import numpy as np

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.dom.outline import Array


def logistic(score: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-score.clip(-30, 30))))


def context_features(blocks: Blocks, score: Array) -> Array:
    """Rows for a linear model, which smooths the scores so that a paragraph follows its section."""
    outline, size, group = blocks.outline, blocks.size, blocks.group
    probability = logistic(score)
    kept = probability * size
    all_kept = kept.sum() + 1
    inside = outline.within(np.array([kept, size, score]), blocks.levels)
    section = blocks.is_heading.cumsum()
    section_kept = np.bincount(section, kept)[section] / np.bincount(section, size)[section]
    neighbours = blocks.neighbours(score, -1, 1)
    rows = [
        np.ones(len(size)),
        score,
        probability,
        neighbours,
        neighbours.min(axis=0),
        neighbours[1] * blocks.is_heading,
        blocks.neighbours(probability, -2, 2),
        inside[0] / (inside[1] + 0.01),
        inside[0] / all_kept,
        inside[2] / (outline.block_count[blocks.levels] + 0.01),
        np.bincount(group, score)[group] / np.bincount(group)[group],
        np.bincount(group, kept)[group] / all_kept,
        section_kept,
        section_kept * blocks.is_heading,
        blocks.is_heading,
        score[np.maximum.accumulate(blocks.number * blocks.is_heading)],
        kept.cumsum() / all_kept,
        np.full(len(size), all_kept / size.sum()),
        np.full(len(size), (kept * probability).sum() / all_kept),
        np.full(len(size), np.log(all_kept) - 8),
    ]
    return np.concatenate(rows, axis=None).reshape(-1, len(size))
