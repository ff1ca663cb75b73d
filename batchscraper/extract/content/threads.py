"""Finds the posts of a thread, keeps each one whole, and writes its speaker above it."""

import re
from dataclasses import dataclass

import numpy as np
from turbohtml import Element, Text

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.lexicon import Lexicon
from batchscraper.extract.dom.outline import Array
from batchscraper.extract.markdown.tables import flatten

_FIRST_CLASS = re.compile(r"\s*([^\s\d]*)")
_NO_NAME = re.compile(r":|^[\W\d]*$|^\s*\d+ |\d[ ,./-]+\d")  # a date, or a count of posts
_THREAD_TYPES = frozenset({"@DiscussionForumPosting", "@QAPage"})
_FORUM_LIKENESS = 0.35
_NAME_SIZE = 40  # letters
_SENTENCE_SIZE = 60
_MOST_KINDS = 24
_OPENER_REACH = 8  # blocks above the headline


@dataclass(frozen=True)
class Post:
    """A post that is kept: the element before whose text its speaker is named."""

    start: int
    speaker: str


def keep_posts(blocks: Blocks, probability: Array, keep: Array, lexicon: Lexicon) -> list[Post]:
    """Replies are posts too, but the comments under an article are kept only if the model would."""
    names = _names(blocks)
    if not len(names):
        return []
    is_forum = not _THREAD_TYPES.isdisjoint(blocks.hints.words)
    is_forum = is_forum or lexicon.likeness(blocks, "forum") > _FORUM_LIKENESS
    if not is_forum:
        name_blocks = blocks.block_of(names)
        names = names[blocks.have("post", "comment")[name_blocks]]
        if len(names) < 2 or not keep[name_blocks[1] :].any():
            return []
    thread = _Thread(blocks, probability, keep, names)
    post = thread.find_posts()
    in_post = post[blocks.outline.holder] > 0
    if not is_forum and blocks.size[keep & in_post].sum() * 2 < blocks.size[keep].sum():
        return []
    thread.keep_bodies(post)
    return [*thread.opener(in_post), *thread.posts(post)]


def name_speakers(blocks: Blocks, posts: list[Post]) -> None:
    for post in posts:
        start = blocks.outline.elements[post.start]
        if table := start.closest("table"):
            flatten(table)
        label = Element("p", None, [Element("strong", None, [Text(post.speaker)])])
        if start.tag in ("div", "span", "li", "article", "section", "body"):
            start.insert(0, label)
        else:
            start.insert_before(label)


def _names(blocks: Blocks) -> Array:
    """The elements that may hold a person's name and nothing else."""
    outline = blocks.outline
    names = np.flatnonzero(blocks.names.having("author", "member") & (outline.piece_count <= 2))
    size, block = blocks.element_size[names], blocks.block_of(names)
    is_name = (size > 2) & (size < _NAME_SIZE)
    is_name[is_name] = [not _NO_NAME.search(outline.elements[at].text) for at in names[is_name]]
    is_mention = blocks.size[block] > size + 2 * _SENTENCE_SIZE
    return np.asarray(names[is_name & ~is_mention & ~blocks.have("hidden", "dialog")[block]])


class _Thread:
    """The search for posts among a page's repeated elements."""

    def __init__(self, blocks: Blocks, probability: Array, keep: Array, names: Array) -> None:
        self.blocks, self.outline, self.keep = blocks, blocks.outline, keep
        outline = blocks.outline
        self.probability = probability
        # Posts differ in their later classes, such as "odd" or "post-17".
        kinds: dict[tuple[str, object], int] = {}
        keys = [(tag, _FIRST_CLASS.findall(classes[:60])[0]) for tag, classes in outline.shapes]
        kind = np.array([kinds.setdefault(key, len(kinds)) for key in keys])[outline.shape]
        is_bare = np.array([not first and "-" not in tag for tag, first in keys])[outline.shape]
        kind = kind + is_bare * len(kinds) * (kind[outline.parent] + 1)
        self.kind = np.unique(kind, return_inverse=True)[1]
        # The surest name first. Another may be an editor's, or that of someone who is quoted.
        having, block = blocks.names.having, blocks.block_of(names)
        rank = 2 * having("member")[names] + blocks.have("author")[block]
        rank -= 4 * (blocks.have("quote")[block] | (blocks.size[block] > 2 * _NAME_SIZE))
        self.names = names[np.argsort(-rank, kind="stable")]

    def find_posts(self) -> Array:
        """For each element, the post that it is in, or 0: the kind with most names beside text."""
        blocks, outline = self.blocks, self.outline
        is_name = np.bincount(self.names, minlength=len(outline.own))
        is_candidate = (outline.below(is_name) > 0) & (outline.block_count > 1)
        counts = np.bincount(self.kind[is_candidate])
        worth = self.probability * blocks.size.clip(0, _SENTENCE_SIZE)
        worth[blocks.block_of(self.names)] = 0
        best, best_score = np.zeros(len(outline.own), int), 0.0
        for kind in np.argsort(-counts, kind="stable")[: min((counts > 1).sum(), _MOST_KINDS)]:
            post = outline.nearest(is_candidate & (self.kind == kind))
            top = np.zeros(len(post))
            np.maximum.at(top, post[outline.holder], worth)
            named = np.setdiff1d(post[self.names], [0])
            if len(named) > 1 and (score := top[named].sum()) > best_score:
                best, best_score = post, score
        return best

    def keep_bodies(self, post: Array) -> None:
        """Keep the kind of element that holds the likeliest text of each post, however unlikely."""
        blocks, outline = self.blocks, self.outline
        of_block, is_post = post[outline.holder], (post == outline.own) & (post > 0)
        top = np.zeros(len(post))
        np.maximum.at(top, of_block, self.probability)
        gain = (self.probability / top[of_block] - 0.5) * blocks.size.clip(0, 3 * _SENTENCE_SIZE)
        gain = np.where(blocks.have("quote", "code"), 0, gain)
        inner = (post > 0) & (outline.below(is_post * 1) == 0) & (outline.block_count > 0)
        if not inner.any():
            return
        gains = outline.below(np.bincount(outline.holder, gain, len(post)))
        by_kind, count = np.bincount(self.kind[inner], gains[inner]), np.bincount(self.kind[inner])
        by_kind[count > 1.5 * is_post.sum()] *= 0.5  # paragraphs, where a whole body is wanted
        in_body = outline.above(inner & (self.kind == by_kind.argmax()))[outline.holder] > 0
        is_repeated = blocks.have("quote") & (blocks.first_copy != blocks.number)
        # Around a body stand its author's rank and signature, its date and its buttons.
        has_body = (of_block > 0) & (np.bincount(of_block, in_body)[of_block] > 0)
        is_text = (self.probability > 0.5) & (blocks.size > _SENTENCE_SIZE) & ~blocks.have("byline")
        self.keep &= in_body | is_text | ~has_body
        self.keep |= in_body & ~is_repeated & ~blocks.have("button")

    def posts(self, post: Array) -> list[Post]:
        speakers = dict(
            zip(post[self.names][::-1].tolist(), self.names[::-1].tolist(), strict=True)
        )
        speakers.pop(0, None)
        self._drop_bylines(np.array(list(speakers.values()), int))
        kept = np.flatnonzero(self.keep & (self.blocks.number != self.blocks.headline))[::-1]
        firsts = dict(zip(post[self.outline.holder[kept]].tolist(), kept.tolist(), strict=True))
        return [self._post(firsts[at], name) for at, name in speakers.items() if at in firsts]

    def opener(self, in_post: Array) -> list[Post]:
        """The opening post, where its markup is unlike that of the replies."""
        blocks, block = self.blocks, self.blocks.block_of(self.names)
        end = in_post.argmax() if in_post.any() else len(in_post)
        is_text = self.keep & (self.probability > 0.4) & (blocks.number > blocks.headline)
        is_text[block] &= blocks.size[block] > _SENTENCE_SIZE
        names = self.names[(block >= blocks.headline - _OPENER_REACH) & (block < end)]
        if not len(names) or blocks.size[:end][is_text[:end]].sum() < _SENTENCE_SIZE:
            return []
        self._drop_bylines(names[:1])
        return [self._post(int(is_text.argmax()), names[0])]

    def _drop_bylines(self, names: Array) -> None:
        block = self.blocks.block_of(names)
        self.keep[block[self.blocks.size[block] < _SENTENCE_SIZE]] = False

    def _post(self, block: int, name: int) -> Post:
        outline = self.outline
        start = outline.owner[block]
        # Before a list or a quote that the post opens with, and not within it.
        while outline.first_block[outer := outline.parent[start]] == block and outer:
            if outline.tags[outer] not in ("ul", "ol", "li", "blockquote", "pre", "code", "aside"):
                break
            start = outer
        return Post(int(start), " ".join(outline.elements[name].text.split()))
