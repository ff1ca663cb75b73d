"""A quick count of a page's product tiles: small boxes with a picture, a link and a price."""

import re
from typing import NamedTuple

import numpy as np

from batchscraper.extract.currency_signs import SIGN
from batchscraper.extract.dom.outline import Outline

# A sign in a text that has a digit, or nearly alone: the number may be in a tag of its own.
_PRICE = re.compile(rf"(?=\D*+\d|.{{1,5}}$).*?{SIGN}", re.DOTALL)
_LIST_NAME = re.compile(r"products?[-_]*+(?:grid|list|card|tile|item)")
_MAX_PIECES = 60  # of text in one tile
_LONGEST_PRICE = 40  # characters


class Tiles(NamedTuple):
    """How many tiles a page has, and their share of its pieces of text."""

    number: int
    share: float


def count_tiles(outline: Outline) -> Tiles:
    has_picture, has_link = (outline.below(outline.tagged({tag})) > 0 for tag in ("img", "a"))
    boxes = outline.nearest(has_picture & has_link)[outline.piece_parent]
    pieces = np.flatnonzero((boxes > 0) & (outline.piece_count[boxes] <= _MAX_PIECES)).tolist()
    texts = map(outline.strings.__getitem__, pieces)
    tiles = {
        boxes[piece]
        for piece, text in zip(pieces, texts, strict=True)
        if len(text) < _LONGEST_PRICE and _PRICE.match(text)
    }
    inside = sum(outline.piece_count[tile] for tile in tiles)
    return Tiles(len(tiles), inside / max(1, len(outline.strings)))


def names_product_list(outline: Outline) -> bool:
    """Whether a class is named for a list of products. Some show no prices, or load them later."""
    return bool(_LIST_NAME.search(" ".join([classes for _, classes in outline.shapes]).lower()))
