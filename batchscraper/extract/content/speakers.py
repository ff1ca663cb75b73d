"""Finds the names of the people who post on a page, and writes each above its post."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from turbohtml import Element, Text

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.dom.outline import Array, Outline
from batchscraper.extract.markdown.tables import flatten

NAME_SIZE = 40  # letters
BEST_RANK = 8
# A date, a count of posts, a mention, or the initials in an avatar.
_NO_NAME = re.compile(r":|^[\W\d]*$|^\s*\d+ |\d[ ,./-]+\d|^\s*[A-Z]{1,2}\s*$")
_CONTAINERS = ("div", "span", "li", "article", "section", "body")


@dataclass(frozen=True)
class Post:
    """A post that is kept: its element, the one that its text starts in, and who wrote it."""

    element: int
    start: int
    speaker: str | None


def find_names(blocks: Blocks, *roles: str) -> Array:
    """The elements of these roles that may hold a person's name and nothing else."""
    outline = blocks.outline
    names = np.flatnonzero(blocks.names.having(*roles) & (outline.piece_count <= 2))
    size, block = blocks.element_size[names], blocks.block_of(names)
    is_name = (size > 2) & (size < NAME_SIZE) & ~blocks.have("hidden", "dialog")[block]
    is_name &= blocks.size[block] < size + 3 * NAME_SIZE  # or else a sentence mentions it
    is_name[is_name] = [not _NO_NAME.search(outline.elements[at].text) for at in names[is_name]]
    return np.asarray(names[is_name])


def rank_names(blocks: Blocks, names: Array, kind: Array) -> Array:
    """How surely each is a speaker's, up to BEST_RANK, and no title, editor or quoted person."""
    outline, block, kinds = blocks.outline, blocks.block_of(names), kind[names].tolist()
    texts = [outline.elements[name].text for name in names.tolist()]
    distinct = Counter(each for each, _ in set(zip(kinds, texts, strict=True)))
    rank = 2 * blocks.names.having("member")[names] + blocks.have("author")[block]
    rank += 2 * (outline.piece_count[names] == 1) + 3 * np.array([distinct[k] > 1 for k in kinds])
    is_cited = blocks.have("quote")[block] | (blocks.size[block] > 2 * NAME_SIZE)
    return np.asarray(rank - BEST_RANK * is_cited)


def name_speakers(outline: Outline, posts: list[Post]) -> None:
    """Write each speaker in bold, or a rule where the page names none."""
    for post in posts:
        element, start = outline.elements[post.element], outline.elements[post.start]
        # A thread's lists and tables only lay it out.
        if table := start.closest("table"):
            flatten(table)
        while item := element.closest("li, ol, ul"):
            item.tag = "div"
        label = Element("hr")
        if post.speaker:
            label = Element("p", None, [Element("strong", None, [Text(post.speaker)])])
        if start.tag in _CONTAINERS:
            start.insert(0, label)
        else:
            start.insert_before(label)
