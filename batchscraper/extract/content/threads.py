"""Finds the posts of a thread, and keeps each one whole and without its frame."""

import re

import numpy as np

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.lexicon import PAGE_TYPES
from batchscraper.extract.content.speakers import BEST_RANK, NAME_SIZE, Post, find_names, rank_names
from batchscraper.extract.dom.arrays import integers, numbering
from batchscraper.extract.dom.outline import Array, Outline

_NAME_END = re.compile(r"[\s\d]")
_THREAD_TYPES = frozenset({"@DiscussionForumPosting", "@QAPage"})
_FORUM_SCORE = 0.2
_SENTENCE_SIZE = 60  # letters
_POST_COST = 4  # so that a row of buttons with a name in it is no post
_SECOND_COST = 10
_MOST_KINDS = 16
_OPENER_REACH = 8  # blocks above the headline
_OPENED_WITH = ("ul", "ol", "li", "blockquote", "pre", "code", "aside")


def keep_posts(blocks: Blocks, probability: Array, keep: Array, page_types: Array) -> list[Post]:
    """A forum's replies are all kept. Comments elsewhere are, if they are most of what is kept."""
    if not blocks.names.having("author", "member", "name").any():
        return []
    is_forum = not _THREAD_TYPES.isdisjoint(blocks.hints.words)
    is_forum = is_forum or page_types[PAGE_TYPES.index("forum")] > _FORUM_SCORE
    if not is_forum and not blocks.have("post", "comment").any():
        return []
    names = find_names(blocks, "author", "member")
    if not is_forum:
        names = names[blocks.have("post", "comment")[blocks.block_of(names)]]
        if len(names) < 2 or not keep[blocks.block_of(names)[1] :].any():
            return []
    elif len(names) < 2:
        names = find_names(blocks, "author", "member", "name")
    if not len(names):
        return []
    thread = _Thread(blocks, probability, keep, names)
    in_post = thread.post[blocks.outline.holder] > 0
    if not is_forum and blocks.size[keep & in_post].sum() * 2 < blocks.size[keep].sum():
        return []
    for is_post in thread.post_kinds:
        thread.keep_bodies(is_post)
    return [*thread.opener(in_post), *thread.posts()]


def _kinds(outline: Outline) -> Array:
    """For each element, a number for its tag and first class. Later ones vary, as "odd" does."""
    known = numbering()
    keys = [(tag, _NAME_END.split(classes[:60].lstrip(), 1)[0]) for tag, classes in outline.shapes]
    kind = integers([known[key] for key in keys])[outline.shape]
    is_bare = np.array([not first and "-" not in tag for tag, first in keys])[outline.shape]
    kind += is_bare * len(known) * (kind[outline.parent] + 1)
    return np.asarray(np.unique(kind, return_inverse=True)[1])


def _repeated(kind: Array, among: Array) -> list[Array]:
    """For each of the commonest kinds that occur more than once, which elements are of it."""
    counts = np.bincount(kind[among])
    commonest = np.argsort(-counts, kind="stable")[: min((counts > 1).sum(), _MOST_KINDS)]
    return [among & (kind == each) for each in commonest]


def _highest(groups: Array, values: Array, count: int) -> Array:
    top = np.zeros(count)
    np.maximum.at(top, groups, values)
    return top


class _Thread:
    """A page's posts: the kind of element that most often has a name beside likely text."""

    def __init__(self, blocks: Blocks, probability: Array, keep: Array, names: Array) -> None:
        self.blocks, self.outline = blocks, blocks.outline
        self.probability, self.keep = probability, keep
        self.kind = _kinds(self.outline)
        rank = rank_names(blocks, names, self.kind)
        self.post_kinds = self._find_posts(names, rank)
        # By element: the post that it is in, or 0.
        self.post = self.outline.nearest(np.any([self.kind < 0, *self.post_kinds], axis=0))
        self.names = names[np.argsort(-rank, kind="stable")[: (rank > 0).sum()]]
        backwards = self.names[::-1]
        self.speakers = dict(zip(self.post[backwards].tolist(), backwards.tolist(), strict=True))
        self.speakers.pop(0, None)

    def _find_posts(self, names: Array, rank: Array) -> list[Array]:
        """Whether each element is a post, for up to two kinds, as answers and their comments."""
        blocks, outline, count = self.blocks, self.outline, len(self.kind)
        is_box = outline.block_count > 1
        is_named = is_box & (outline.below(np.bincount(names, minlength=count)) > 0)
        worth = np.sqrt(self.probability) * blocks.size.clip(0, _SENTENCE_SIZE)
        worth[blocks.block_of(names)] = 0

        def score(is_post: Array) -> float:
            post = outline.nearest(is_post)
            sureness = _highest(post[names], rank / BEST_RANK, count)[is_post]
            text = _highest(post[outline.holder], worth, count)[is_post]
            return float((text * sureness - _POST_COST).sum()) * int((sureness > 0).sum() > 1)

        repeated = [*_repeated(self.kind, is_named), *_repeated(outline.shape, is_named)]
        candidates = {each.tobytes(): each for each in repeated}.values()  # a kind may be a shape
        first = max(candidates, key=score, default=None)
        if first is None or score(first) <= 0:
            return []
        second = max(
            candidates, key=lambda other: score(first | other) - _SECOND_COST * other.sum()
        )
        is_second = score(first | second) - _SECOND_COST * second.sum() > score(first)
        # A guest's post has no name, but stands where the others do.
        place = outline.shape * count + self.kind[outline.parent]
        return [is_box & np.isin(place, place[kind]) for kind in (first, second)[: 1 + is_second]]

    def keep_bodies(self, is_post: Array) -> None:
        """Keep the kind of element that holds the likeliest text of each post, however unlikely."""
        blocks, outline, count = self.blocks, self.outline, len(self.post)
        post = self.post * is_post[self.post]
        of_block = post[outline.holder]
        no_body = (self.post == outline.own) + np.bincount(
            [*self.speakers.values(), 0], minlength=count
        )
        inner = (post > 0) & (outline.below(no_body) == 0) & (outline.block_count > 0)
        if not inner.any():
            return
        relative = self.probability / _highest(of_block, self.probability, count)[of_block]
        is_control = (blocks.link_share > 0.9) & (blocks.size < NAME_SIZE)
        gain = (relative * ~is_control - 0.5) * blocks.size.clip(0, 3 * _SENTENCE_SIZE)
        gains = outline.below(
            np.bincount(outline.holder, gain * ~blocks.have("quote", "code"), count)
        )
        by_kind = np.bincount(self.kind[inner], gains[inner])
        # Paragraphs are many, and a whole body is wanted.
        by_kind[np.bincount(self.kind[inner]) > 1.5 * is_post.sum()] *= 0.5
        in_body = outline.above(inner & (self.kind == by_kind.argmax()))[outline.holder] > 0
        # Around a body stand its author's rank and signature, its date and its buttons.
        has_body = (of_block > 0) & (np.bincount(of_block, in_body)[of_block] > 0)
        is_text = (self.probability > 0.5) & (blocks.size > _SENTENCE_SIZE) & ~blocks.have("byline")
        self.keep &= in_body | is_text | ~has_body
        is_repeated = blocks.have("quote") & (blocks.first_copy != blocks.number)
        self.keep |= in_body & ~is_repeated & ~blocks.have("button")

    def posts(self) -> list[Post]:
        self._drop_bylines(np.array(list(self.speakers.values()), int))
        kept = np.flatnonzero(self.keep & (self.blocks.number != self.blocks.headline))[::-1]
        firsts = dict(
            zip(self.post[self.outline.holder[kept]].tolist(), kept.tolist(), strict=True)
        )
        return [self._post(at, firsts[at], self.speakers.get(at)) for at in sorted(firsts) if at]

    def opener(self, in_post: Array) -> list[Post]:
        """The opening post, where its markup is unlike that of the replies."""
        blocks, block = self.blocks, self.blocks.block_of(self.names)
        end = in_post.argmax() if in_post.any() else len(in_post)
        is_text = self.keep & (self.probability > 0.4) & (blocks.number > blocks.headline)
        is_text[block] &= blocks.size[block] > _SENTENCE_SIZE
        is_near = (block >= blocks.headline - _OPENER_REACH) & (block < end)
        names = self.names[is_near & blocks.names.having("author", "member")[self.names]]
        if not len(names) or blocks.size[:end][is_text[:end]].sum() < _SENTENCE_SIZE:
            return []
        self._drop_bylines(names[:1])
        return [self._post(0, int(is_text.argmax()), names[0])]

    def _drop_bylines(self, names: Array) -> None:
        block = self.blocks.block_of(names)
        self.keep[block[self.blocks.size[block] < _SENTENCE_SIZE]] = False

    def _post(self, element: int, block: int, name: int | None) -> Post:
        outline = self.outline
        start = outline.owner[block]
        # Before a list or a quote that the post opens with, and not within it.
        while (outer := outline.parent[start]) > element and outline.first_block[outer] == block:
            if outline.tags[outer] not in _OPENED_WITH:
                break
            start = outer
        speaker = " ".join(outline.elements[name].text.split()) if name else None
        return Post(element, int(start), speaker)
