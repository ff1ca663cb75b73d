"""Turns a page's main text, or a few passages of it, into a label and a weight for each block."""

from collections import defaultdict

import numpy as np

from batchscraper.extract.content.blocks import TAG_RANK, Blocks
from benchmarks.samples import Sample
from benchmarks.scores import letters, words

_RUNS = (20, 8, 4, 3, 2, 1)
_SHORTEST_PART = 4  # a shorter run is chance, unless it is a whole block
# What a passage adds to the weight of its block, where a whole page weighs about 1.
_TEXT_PASSAGE_WEIGHT, _WANTED_WEIGHT, _UNWANTED_WEIGHT = 0.13, 0.07, 0.19
_LONG_PASSAGE = 30  # letters; a shorter one can stand in several blocks by chance

Labels = tuple[np.ndarray, np.ndarray]  # by block: the share that is main text, and its weight


def by_text(blocks: Blocks, sample: Sample) -> Labels | None:
    """A block weighs what it does in the page's F1. None if the main text is not in the HTML."""
    sizes, matched = label(blocks.texts, sample.main_text)
    wanted = len(words(sample.main_text))
    if matched.sum() <= wanted / 4:
        return None
    share = matched / sizes.clip(1)
    # A block without words, such as a lone currency sign, goes with the block after it.
    for block in np.flatnonzero(sizes[:-1] == 0)[::-1]:
        share[block] = share[block + 1]
    weight = (sizes + 1) / (wanted + 0.15 * sizes.sum() + 30)
    passages = _holding(list(map(letters, blocks.texts)), sample.wanted, share)
    weight += _TEXT_PASSAGE_WEIGHT * passages.clip(0, 1) * (share > 0.5)
    # Many of the labelled texts leave a page's code out, which is no lesson to learn.
    return share, weight * ~((blocks.tag == TAG_RANK["pre"]) & (share < 0.5))


def by_passages(blocks: Blocks, sample: Sample) -> Labels | None:
    """Labels the blocks of the passages and, with less weight, those of their kind."""
    texts = list(map(letters, blocks.texts))
    wanted = _holding(texts, sample.wanted, blocks.size)
    unwanted = _holding(texts, sample.unwanted) * (wanted == 0)
    if not wanted.any():
        return None
    group, outline = blocks.group, blocks.outline
    like_wanted, like_unwanted = (np.bincount(group, w)[group] > 0 for w in (wanted, unwanted))
    first, last = np.flatnonzero(wanted)[[0, -1]]
    is_between = (first <= blocks.number) & (blocks.number <= last)
    # Outside the smallest element around the passages and the headline, nothing is main text.
    start = min(first, blocks.headline) if blocks.has_headline else first
    around = np.flatnonzero((outline.first_block <= start) & (last < outline.last_block))[-1]
    around = outline.nearest(outline.block_count > last - start + 1)[around]
    is_outside = (blocks.number < outline.first_block[around]) | (
        blocks.number >= outline.last_block[around]
    )
    is_in = (wanted > 0) | (like_wanted & (unwanted == 0) & (is_between | ~like_unwanted))
    is_out = ~is_in & (like_unwanted | is_outside)
    size = blocks.size + 5
    weight = 0.5 * size * (is_in | is_out) / (size[is_in].sum() + 0.15 * size.sum() + 150)
    weight += _WANTED_WEIGHT * wanted.clip(0, 1) + _UNWANTED_WEIGHT * unwanted.clip(0, 1)
    return is_in.astype(float), weight


def _holding(texts: list[str], passages: tuple[str, ...], rank: np.ndarray | None = None):
    """Each passage's unit of weight, shared among its blocks or, given ranks, on the highest."""
    page, ends = "".join(texts), np.cumsum(list(map(len, texts)))
    weight = np.zeros(len(texts))
    for passage in filter(None, map(letters, passages)):
        found = [at for at, text in enumerate(texts) if passage in text]
        if not found and len(passage) > _LONG_PASSAGE / 2 and (start := page.find(passage)) >= 0:
            first, last = ends.searchsorted([start, start + len(passage) - 1], "right")
            found = list(range(first, last + 1))
        elif found and rank is not None:
            found = [max(found, key=rank.__getitem__)]
        weight[found] += 1 / max(len(found), 1)
    return weight


def label(blocks: list[str], main_text: str) -> tuple[np.ndarray, np.ndarray]:
    """For each block, how many words it has and how many of them are main text.

    Runs of words are matched longest first and each is used once, so a menu entry gets no credit
    for repeating a heading. Among equal runs, the one nearest the previous match wins.
    """
    block_words = [words(block) for block in blocks]
    sizes = np.array([len(each) for each in block_words], int)
    page = [word for each in block_words for word in each]
    bounds = {0, *sizes.cumsum().tolist()}
    wanted = words(main_text)
    taken = [False] * len(page)
    source: list[int | None] = [None] * len(wanted)

    def length(at: int, start: int) -> int:
        run, most = 0, min(len(wanted) - at, len(page) - start)
        while (
            run < most
            and wanted[at + run] == page[start + run]
            and source[at + run] is None
            and not taken[start + run]
        ):
            run += 1
        return run

    for shortest in _RUNS:
        starts = defaultdict(list)
        for start in range(len(page) - shortest + 1):
            whole = start in bounds and start + shortest in bounds
            if not taken[start] and (whole or shortest >= _SHORTEST_PART):
                starts[tuple(page[start : start + shortest])].append(start)
        previous = next((start for start in source if start is not None), 0)
        for at in range(len(wanted)):
            if source[at] is None and (found := starts.get(tuple(wanted[at : at + shortest]))):
                run, _, start = max((length(at, s), -abs(s - previous), s) for s in found[:200])
                if run >= shortest:
                    source[at : at + run] = range(start, start + run)
                    taken[start : start + run] = [True] * run
            previous = source[at] or previous
    block_of_word = np.arange(len(blocks)).repeat(sizes)
    return sizes, np.bincount(block_of_word, taken, len(blocks))
