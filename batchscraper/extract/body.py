"""The text of an HTML page as a tidy tree: its main content, or all of it."""

import numpy as np
from turbohtml import Document, Element

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.choice import choose
from batchscraper.extract.content.classifier import Model, packaged_model
from batchscraper.extract.content.hints import Hints
from batchscraper.extract.content.menus import remove_menus
from batchscraper.extract.content.outline import Outline
from batchscraper.extract.content.pruning import prune
from batchscraper.extract.markdown import tidy
from batchscraper.extract.markdown.spacing import separate_labels
from batchscraper.extract.markdown.tables import flatten_layout_tables
from batchscraper.extract.tags import visible_body

# Past these, a page is a book or a data dump, and the model would need too much memory.
MAX_BLOCKS = 30_000
MAX_JUDGED_CHARACTERS = 3_000_000


def main_body(document: Document, base_url: str, hints: Hints, model: Model | None) -> Element:
    body = visible_body(document)
    remove_menus(body)
    outline = Outline(body)
    if not 0 < len(outline) <= MAX_BLOCKS or sum(map(len, outline.strings)) > MAX_JUDGED_CHARACTERS:
        return _everything(outline, base_url)
    blocks = Blocks(outline, hints)
    flatten_layout_tables(body)
    kept_pieces = choose(blocks, model or packaged_model())[outline.piece_block]
    separate_labels(outline, kept_pieces)
    prune(outline, kept_pieces, blocks.characters.size)
    tidy(body, base_url)
    return body


def whole_body(document: Document, base_url: str) -> Element:
    return _everything(Outline(visible_body(document)), base_url)


def _everything(outline: Outline, base_url: str) -> Element:
    body = outline.elements[0]
    flatten_layout_tables(body)
    separate_labels(outline, np.ones(len(outline.pieces), bool))
    tidy(body, base_url)
    return body
