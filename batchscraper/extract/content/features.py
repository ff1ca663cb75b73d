"""What the model is told about each block: its shape and its place, never its words."""

from collections.abc import Sequence
from itertools import count, repeat

import numpy as np

from batchscraper.extract.content import characters
from batchscraper.extract.content.characters import CAPITAL, COMMA, DIGIT, MARK, MONEY, SPACE, STOP
from batchscraper.extract.content.names import ROLES, Names
from batchscraper.extract.content.outline import Array, Outline, flags

_TAG_ORDER = "h1 h2 h3 h4 h5 h6 summary dt th td dd li pre blockquote p div".split()  # noqa: SIM905
_TAG_RANK = {tag: rank for rank, tag in enumerate(_TAG_ORDER)}
_HEADING_RANKS = 6
_PROSE_SIZE = 70
_SECTION_SIZE = 600
_ROLE_SHIFTS = np.arange(len(ROLES), dtype=np.uint32)[:, None]
_ROLE = {role: row for row, role in enumerate(ROLES)}


def as_bytes(
    codes: list[Array], shares: Sequence[Array] = (), amounts: Sequence[Array] = ()
) -> Array:
    """One row of bytes per feature. Shares lie between 0 and 1; amounts go on a log scale."""
    blocks = codes[0].shape[-1]
    groups = [[rows.reshape(-1, blocks) for rows in group] for group in (codes, shares, amounts)]
    table = np.concatenate([*groups[0], *groups[1], *groups[2]], dtype=np.float32)
    shares_from = sum(map(len, groups[0]))
    amounts_from = shares_from + sum(map(len, groups[1]))
    table[shares_from:amounts_from] *= 255
    table[amounts_from:] = np.log1p(table[amounts_from:]) * 20
    return table.clip(0, 255, out=table).astype(np.uint8)


def neighbours(values: Array, steps: Array) -> Array:
    """The values of the blocks that are `steps` away; at the page's ends, of the last there is."""
    return values.take(np.arange(values.shape[-1]) + steps[:, None], axis=-1, mode="clip")


def gaps(marked: Array, position: Array) -> Array:
    """How far each block is from the marked block before it and after it."""
    far = 1e6
    before = np.maximum.accumulate(np.where(marked, position, -far))
    after = np.minimum.accumulate(np.where(marked, position, position[-1] + far)[::-1])[::-1]
    return np.array([position - before, after - position])


class Blocks:
    """The measures of a page's blocks, which must be one or more."""

    def __init__(self, outline: Outline, title: str, description: str) -> None:
        self.outline = outline
        self.names = Names(outline)
        self.texts = outline.texts()
        self._description = description

        roles = outline.inherited(self.names.roles(), np.bitwise_or)[outline.piece_parent]
        kinds, first_kind, last_kind = characters.count_kinds(outline.strings)
        self.piece_size = characters.size(kinds) + 0.01
        self._first_kind, self._last_kind = first_kind, last_kind
        self._kinds = np.add.reduceat(kinds, outline.first_piece, axis=1)
        self.size = np.add.reduceat(self.piece_size, outline.first_piece)
        in_role = ((roles >> _ROLE_SHIFTS) & 1) * self.piece_size
        self._roles = np.add.reduceat(in_role, outline.first_piece, axis=1) / self.size

        tags = map(outline.tags.__getitem__, outline.owner.tolist())
        self._tag = np.fromiter(map(_TAG_RANK.get, tags, repeat(len(_TAG_RANK))), int, len(outline))
        self.is_heading = self._tag < _HEADING_RANKS
        self.heading_rank = self._tag

        seen: dict[str, int] = {}
        self.first_copy = np.fromiter(map(seen.setdefault, self.texts, count()), int, len(outline))
        lowered = title.lower()
        self._in_title = np.zeros(len(outline))
        for block in np.flatnonzero((self.size > 3) & (self.size <= len(title) * 3)).tolist():
            if (text := self.texts[block].lower()) in lowered:
                self._in_title[block] = len(text) / len(lowered)
        # The page's own heading: an h1 that the title repeats, or the best that there is.
        merit = self._in_title + 0.6 * (self._tag == 0) + 0.1 * self.is_heading
        merit *= 1 - 0.5 * self.share_in("nav", "hidden", "dialog")
        self.headline = int(merit.argmax())
        self.has_headline = bool(merit[self.headline] >= 0.5)

        self.levels = self._levels()
        # Blocks at the end of the same path of shapes play the same part, as the posts of a thread.
        path = outline.above(np.sin(self.names.shape) * 1e9 // 1)[outline.holder]
        self.group = np.unique(path, return_inverse=True)[1]

    def share_in(self, *roles: str) -> Array:
        """For each block, the largest share of its text that has one of these roles."""
        return np.asarray(self._roles[[_ROLE[role] for role in roles]].max(axis=0))

    def _levels(self) -> Array:
        """Five elements around each block, from its closest company to a large part of the page."""
        outline = self.outline
        parent, blocks = outline.parent, outline.block_count
        outermost = outline.nearest(blocks[parent] > blocks)  # wrappers add nothing
        up = outermost[parent]
        first = up[outermost[outline.holder]]
        second = up[first]
        size = outline.below(np.bincount(outline.holder, self.size, len(parent)))
        section = outline.nearest((size >= _SECTION_SIZE) & (blocks > 1))[outline.holder]
        region = outline.nearest((size >= size[0] / 5) & (blocks > 1))[outline.holder]
        return np.array([first, second, up[second], outermost[section], outermost[region]])

    def features(self) -> Array:
        outline, size, kinds, levels = self.outline, self.size, self._kinds, self.levels
        total, number = size.sum(), np.arange(len(size))
        link = self._roles[_ROLE["link"]]
        marks = kinds[STOP] + kinds[COMMA]
        prose = size * (1 - link) * (size >= _PROSE_SIZE)
        is_copy = self.first_copy != number
        position, prose_before = size.cumsum() - size, prose.cumsum() - prose
        all_prose = prose.sum() + 1
        pieces = np.bincount(outline.piece_block)

        sums = np.array([size, size * link, prose, size * is_copy, kinds[MONEY], self.is_heading])
        inside = outline.within(sums, levels)
        level_size, level_blocks = inside[0] + 0.01, outline.block_count[levels]
        first = outline.first_block[levels]
        siblings = outline.parent * self.names.count + self.names.shape
        _, sibling_group, alike = np.unique(siblings, return_inverse=True, return_counts=True)
        alike = alike[sibling_group] * (self.names.shape > 0)
        images = outline.below(flags(map("img".__eq__, outline.tags)))
        depth = outline.above(np.ones(len(outline.own)))
        # The smallest element that holds both the block and the headline.
        holds_headline = (outline.first_block <= self.headline) & (
            self.headline < outline.last_block
        )
        shared = outline.nearest(holds_headline)[outline.holder]
        with_headline = outline.within(sums[:3:2], shared)

        group_blocks = np.bincount(self.group)[self.group]
        group_size = np.bincount(self.group, size)[self.group]
        opening = self._description[:40]
        described = flags([opening in text for text in self.texts])
        from_headline = number - self.headline
        page_roles = (self._roles * size).sum(1) / total
        around = np.array([-2, -1, 1, 2])
        everywhere = np.ones(len(size))
        last_piece = outline.first_piece + pieces - 1

        amounts = [
            size,
            pieces,
            marks,
            kinds[[MONEY, MARK]],
            size / (kinds[SPACE] + pieces) * 4,
            np.bincount(self.first_copy)[self.first_copy],
            neighbours(size, around),
            np.abs(from_headline),
            np.abs(prose_before - prose_before[self.headline]),
            gaps(prose > 0, number),
            gaps(self.is_heading, number),
            neighbours(np.diff(outline.opened, prepend=0), np.array([0, 1])),
            group_blocks,
            group_size / group_blocks,
            level_blocks,
            level_size / (level_blocks + 0.01),
            alike[levels],
            outline.inherited(alike, np.maximum)[outline.holder],
            images[levels[:4]],
            np.outer([total, all_prose, len(size), kinds[MONEY].sum()], everywhere),
        ]
        shares = [
            self._roles,
            kinds[[CAPITAL, DIGIT]] / (size + 1),
            marks * 5 / (size + 1),
            self._in_title,
            is_copy,
            described & (len(opening) > 20),
            from_headline > 0,
            position / total,
            prose_before / all_prose,
            number / len(size),
            neighbours(link, around[1:3]),
            np.sqrt(group_size / total),
            np.bincount(self.group, size * link)[self.group] / group_size,
            np.sqrt(level_size / total),
            np.sqrt(np.abs(inside[2]) / all_prose),
            inside[1:4] / level_size,
            inside[4:] / (level_blocks + 0.01),
            (number - first) / (level_blocks + 0.01),
            with_headline / np.array([[total], [all_prose]]),
            np.outer(page_roles[_PAGE_ROLES], everywhere),
            everywhere * (all_prose / total),
        ]
        codes = [
            self._tag,
            neighbours(self._tag, around[1:3]),
            self._first_kind[outline.first_piece],
            self._last_kind[last_piece],
            depth[outline.owner],
            depth[outline.owner] - depth[shared] + 8,
            depth[outline.holder[self.headline]] - depth[shared],
        ]
        return as_bytes(codes, shares, amounts)

    def context(self, belief: Array) -> Array:
        """What a first guess at every block says about the company that each one keeps."""
        outline, size = self.outline, self.size
        kept = belief * size
        all_kept, number = kept.sum() + 1, np.arange(len(size))
        inside = outline.within(np.array([kept, size, belief]), self.levels)
        running = np.array([kept, size]).cumsum(axis=1)
        spans = neighbours(running, np.array([-13, -5, -1, 0, 4, 12]))
        windows = spans[:, [2, 2, 4, 5]] - spans[:, [0, 1, 3, 3]]
        section = self.is_heading.cumsum()
        group_size = np.bincount(self.group, size)
        shares = [
            belief,
            neighbours(belief, np.array([-2, -1, 1, 2])),
            windows[0] / (windows[1] + 1),
            inside[0] / (inside[1] + 0.01),
            (inside[0] - kept) / (np.abs(inside[1] - size) + 1),
            inside[0] / all_kept,
            inside[2] / (outline.block_count[self.levels] + 0.01),
            (np.bincount(self.group, kept) / group_size)[self.group],
            np.bincount(self.group, kept)[self.group] / all_kept,
            np.bincount(section, kept)[section] / np.bincount(section, size)[section],
            belief[np.maximum.accumulate(number * self.is_heading)],
            belief[self.first_copy],
            (running[0] - kept) / all_kept,
            1 - running[0] / all_kept,
            np.full(len(size), all_kept / size.sum()),
            np.full(len(size), (kept * belief).sum() / all_kept),
        ]
        amounts = [gaps(belief > 0.7, number), np.full(len(size), all_kept)]
        return as_bytes([np.log(belief / (1 - belief + 1e-9) + 1e-9) * 16 + 128], shares, amounts)


_PAGE_ROLES = [
    _ROLE[role]
    for role in ("link", "main", "article", "comment", "product", "post", "card", "code")
]
