"""Finds the one element that holds a page's content, and chooses the blocks in and around it."""

import numpy as np

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.dom.outline import Array

_WORTH_HOLDING = 0.3  # the probability from which a block adds to a region
# A block in the region goes if its probability is below a threshold. On a page where the model
# is sure of little, as in a shop, it takes a lower one to be a reason.
_CERTAINTY, _THRESHOLD = (0.75, 0.92), (0.2, 0.5)
_OUTSIDE_MARGIN, _MAX_THRESHOLD = 0.15, 0.5


def find_region(blocks: Blocks, probability: Array) -> Array:
    """Whether each block is in the element with the most content for the least else."""
    outline = blocks.outline
    gain = (probability - _WORTH_HOLDING) * blocks.size
    gain = np.where(blocks.have("code"), gain.clip(0), gain)
    region = outline.below(np.bincount(outline.holder, gain, len(outline.own))).argmax()
    first, end = outline.first_block[region], outline.last_block[region]
    return np.asarray((first <= blocks.number) & (blocks.number < end))


def choose(blocks: Blocks, probability: Array, in_region: Array) -> Array:
    """Inside the region a block needs a reason to go, and outside it a reason to stay."""
    expected = probability * blocks.size
    inside = np.interp((expected * probability).sum() / expected.sum(), _CERTAINTY, _THRESHOLD)
    threshold = np.where(in_region, inside, min(inside + _OUTSIDE_MARGIN, _MAX_THRESHOLD))
    return np.asarray(probability >= threshold.clip(0, _best_threshold(probability, blocks.size)))


def _best_threshold(probability: Array, size: Array) -> float:
    """The threshold with the best expected F1. It is low on a page where nothing is likely."""
    order = np.argsort(-probability)
    hits = (probability * size)[order].cumsum()
    best = (hits / (size[order].cumsum() + hits[-1])).argmax()
    return float(probability[order[best]])
