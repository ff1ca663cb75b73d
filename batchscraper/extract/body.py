"""Builds the tree that Markdown is written from: a page's main content, or all of it."""

import numpy as np
from turbohtml import Element

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.classifier import Model, packaged_model
from batchscraper.extract.content.folds import Folds
from batchscraper.extract.content.hints import Hints
from batchscraper.extract.content.pruning import prune
from batchscraper.extract.content.selection import select_blocks
from batchscraper.extract.content.speakers import name_speakers
from batchscraper.extract.content.tabs import label_panels
from batchscraper.extract.dom import Dom
from batchscraper.extract.dom.outline import Outline
from batchscraper.extract.markdown import tidy
from batchscraper.extract.markdown.spacing import separate_labels
from batchscraper.extract.markdown.tables import flatten_layout_tables

# Past these, a page is a book or a data dump, and the model would need too much memory.
MAX_BLOCKS = 30_000
MAX_CLASSIFIED_CHARACTERS = 3_000_000


def main_body(dom: Dom, base_url: str, model: Model | None) -> Element:
    """The main content. It is cut out of the outline's copy of the body, so call it once a page."""
    outline = dom.outline
    body = outline.elements[0]
    if (
        not 0 < len(outline) <= MAX_BLOCKS
        or sum(map(len, outline.strings)) > MAX_CLASSIFIED_CHARACTERS
    ):
        return _everything(outline, base_url)
    blocks = Blocks(outline, Hints(dom))
    flatten_layout_tables(_tables(outline))
    keep, posts = select_blocks(blocks, model or packaged_model())
    kept_pieces = keep[outline.piece_block] & ~blocks.folds.concealed_words()
    name_speakers(outline, posts)
    label_panels(outline, kept_pieces)
    separate_labels(outline, kept_pieces)
    prune(outline, kept_pieces, blocks.characters.size)
    tidy(body, base_url)
    return body


def whole_body(dom: Dom, base_url: str) -> Element:
    """All of the page's text, with its menus, in a new copy of the body."""
    return _everything(Outline(dom.copy_body()), base_url)


def _everything(outline: Outline, base_url: str) -> Element:
    body = outline.elements[0]
    flatten_layout_tables(_tables(outline))
    concealed = Folds(outline).concealed_words()
    for piece in np.flatnonzero(concealed).tolist():
        outline.pieces[piece].data = ""
    separate_labels(outline, ~concealed)
    tidy(body, base_url)
    return body


def _tables(outline: Outline) -> list[Element]:
    return [outline.elements[number] for number in outline.with_tag("table").tolist()]
