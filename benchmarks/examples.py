"""Labelled pages in the form that training takes."""

import zlib
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from turbohtml import Element
from w3lib.encoding import html_to_unicode

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.features import block_features
from batchscraper.extract.content.hints import Hints
from batchscraper.extract.dom import Dom
from batchscraper.extract.dom.menus import remove_menus
from batchscraper.extract.dom.outline import Outline
from benchmarks.labels import by_passages, by_text
from benchmarks.samples import Sample

_TELLING_TAGS = {"main", "article", "section", "nav", "header", "footer", "aside"}
_BARE_WEIGHT = 0.5


@dataclass
class Example:
    sample: Sample
    is_bare: bool
    blocks: Blocks
    features: np.ndarray
    label: np.ndarray  # by block: the share of its words that are main text
    weight: np.ndarray  # by block: how much it matters to the page's score
    paths: sparse.csr_matrix  # [distinct path from the body to a block, name on that path]
    path_of_block: np.ndarray

    @property
    def site(self) -> str:
        return self.sample.site

    @property
    def page_type(self) -> str:
        return self.sample.page_type


def examples_of(samples: list[Sample]) -> list[Example]:
    """Every page as it is, and once more with neither telling markup nor known words."""
    found = (_example(sample, is_bare) for sample in samples for is_bare in (False, True))
    return list(filter(None, found))


def _make_bare(body: Element) -> None:
    """Most of WCXB is recent and English. Other pages say less in their tags and class names."""
    for element in [body, *body.iter_elements()]:
        if element.tag in _TELLING_TAGS:
            element.tag = "div"
        if classes := element.attr("class"):
            element.attrs["class"] = str(zlib.crc32(classes.encode()))
        for name in ("id", "role", "itemprop", "aria-hidden"):
            element.attrs.pop(name, None)


def _example(sample: Sample, is_bare: bool) -> Example | None:
    """None for a page whose main text is not in its HTML: there is nothing to learn from it."""
    capture = sample.capture()
    dom = Dom(html_to_unicode(capture.headers["content-type"], capture.body)[1])
    body = dom.copy_body()
    if is_bare:
        _make_bare(body)
    remove_menus(body)
    outline = Outline(body)
    if not len(outline):
        return None
    blocks = Blocks(outline, Hints(dom))
    if is_bare:
        blocks.words, blocks.word_block = blocks.words[:0], blocks.word_block[:0]
    labels = by_passages(blocks, sample) if sample.main_text is None else by_text(blocks, sample)
    if labels is None:
        return None
    share, weight = labels[0], labels[1] * (_BARE_WEIGHT if is_bare else 1)
    features = block_features(blocks)
    paths, path_of_block = _paths(blocks)
    # The tree itself is no longer needed, and a thousand of them take gigabytes.
    outline.elements, outline.number, outline.pieces = [], {}, []
    return Example(sample, is_bare, blocks, features, share, weight, paths, path_of_block)


def _paths(blocks: Blocks) -> tuple[sparse.csr_matrix, np.ndarray]:
    parent = blocks.outline.parent.tolist()
    shape, rest = blocks.names.shape.tolist(), blocks.names.rest.tolist()
    distinct: dict[tuple[int, ...], int] = {}
    path_of_block = []
    for element in blocks.outline.holder.tolist():
        path = []
        while element:
            path += filter(None, (shape[element], rest[element]))
            element = parent[element]
        path_of_block.append(distinct.setdefault(tuple(path), len(distinct)))
    rows = [row for path, row in distinct.items() for _ in path]
    cells = (np.ones(len(rows)), (rows, [name for path in distinct for name in path]))
    return sparse.csr_matrix(cells, (len(distinct), blocks.names.count)), np.array(path_of_block)
