"""WCXB gives a page's main text; training needs to know which blocks it came from."""

from collections import defaultdict

import numpy as np

from benchmarks.scores import words

_RUNS = (20, 8, 4, 3, 2, 1)
_SHORTEST_PART = 4  # a shorter run is chance, unless it is a whole block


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
