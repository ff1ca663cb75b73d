"""Compares the slug of a listed URL with the page that it led to, by their words."""

import re

from batchscraper.extract.colours import BY_LANGUAGE
from batchscraper.extract.identity import vocabulary
from batchscraper.extract.identity.names import UrlName
from batchscraper.extract.identity.subject import Subject
from batchscraper.extract.identity.words import HALF, Text, fold

_WHOLE_NAME_WORDS = 4
_LONGEST_WORD = 15  # anything longer is several, run together
_MODEL_NUMBER = re.compile(r"\d\d?")  # a longer one is an id, a year or a size
_MODEL_CODE = re.compile(r"(?!(?:19|20)\d\d$)(?:\w*\d\w*|[a-z]{1,2})")
_SHORTEST_RESPELLED = 5
_COLOURS = frozenset().union(*BY_LANGUAGE)  # a colour may be translated
_ALTERNATIVES = (*BY_LANGUAGE, *vocabulary.ALTERNATIVES)


class Slug:
    """The comparison of a listed URL's words with the page that its redirects led to."""

    def __init__(self, asked: UrlName, page: Subject) -> None:
        self._asked, self._final, self._page = asked, page.name, page
        self._words = [word for word in asked.words if word not in vocabulary.NO_SUBJECT]
        # Either slug may run words together.
        new = Text(*page.name.words, "".join(page.name.tokens), _letters(page.title))
        self._lost = [
            word
            for word in self._words
            if not (new.has(word) or page.headline.has(word))
            and not any(_is_respelled(word, other) for other in page.name.words)
        ]

    @property
    def _is_comparable(self) -> bool:
        """Unless the new slug has words too, the site's slugs may be in another language."""
        is_latin = fold(_letters(self._page.title)).isascii()
        return bool(self._words) and (bool(self._final.words) or is_latin)

    @property
    def _is_site_page(self) -> bool:
        return vocabulary.SITE_PAGES.issuperset(self._words)

    def _is_shortened(self, fewest_words: int) -> bool:
        kept = self._final.words
        return len(kept) >= fewest_words and Text(*self._asked.words).share_of(kept) == 1

    @property
    def names_other_article(self) -> bool:
        words, final, page = self._words, self._final, self._page
        if self._swaps_code:
            return True
        if not self._is_comparable or self._is_shortened(2) or self._is_site_page:
            return False
        if len(words) == 1:
            asked = self._asked
            # Alone, it may be a link made for a poster; beside an id, the id's label.
            is_alone = len(asked.segments) == len(asked.tokens) == 1
            return not (is_alone or asked.ids or len(words[0]) > _LONGEST_WORD) and self.is_absent
        if len(self._asked.tokens) == 2 and self._swap and self._lost:  # pea-soup, tomato-soup
            return not page.text.has(self._lost[0])
        text = page.opening if final.words else page.text
        unseen = [word for word in self._lost if not text.has(word)]
        return len(self._lost) > HALF * len(words) and len(unseen) >= HALF * len(words)

    @property
    def names_other_product(self) -> bool:
        words, lost = self._words, self._lost
        if self.names_other_model:
            return True
        if not self._is_comparable:
            return False
        # The last word of a name, or in some languages the first, says what the thing is.
        ends = self._asked.tokens[0], self._asked.tokens[-1]
        if (swap := self._swap) and swap[0] in {*ends} & {*lost} - _COLOURS:
            return True
        if len(lost) == len(words) and self._final.words:
            return True
        if self._is_shortened(_WHOLE_NAME_WORDS):
            return False
        unseen = [word for word in lost if not self._page.text.has(word)]
        return len(lost) >= HALF * len(words) and len(unseen) >= HALF * len(lost)

    @property
    def is_absent(self) -> bool:
        """Whether none of its words is in the page's path or headline, and few are in its text."""
        page = self._page
        named = Text(*self._final.segments, page.title, page.heading)
        stems = [word.removesuffix("s") for word in self._words]
        is_lost = self._lost == self._words and not any(map(named.has, stems))
        if not self._is_comparable or self._is_site_page:
            return False
        return is_lost and page.text.share_of(stems) <= HALF

    @property
    def names_other_model(self) -> bool:
        """Whether a product is a relative: the next model, another colour, or a spare part."""
        old, new, headline = self._asked.tokens, self._final.tokens, self._page.headline
        if "".join(old) == "".join(new):
            return False
        dropped = (token for token in old if not {token, token.removesuffix("s")} & {*new})
        lost = {token for token in dropped if not headline.has_code(token)}
        gained = {*new} - {*old}
        if self._swaps_code or any(each & lost and each & gained for each in _ALTERNATIVES):
            return True
        new_words = {*self._final.words} - {*self._asked.words}
        if any(map(str.isdigit, self._lost)) and any(map(str.isdigit, new_words)):
            return True
        # Platforms number a slug that is taken, so the headline has to have the addition too.
        added = {token for token in gained if headline.has_code(token)}
        rest = new[len(old) :] if old and new[: len(old)] == old else []
        if rest and rest[0] in added:
            is_numbered = len(rest) == 1 and _MODEL_NUMBER.fullmatch(rest[0])
            if is_numbered or rest[0] in vocabulary.ACCESSORY:
                return True
        return bool(old) and any(map(vocabulary.MODEL.fullmatch, lost | added))

    @property
    def _swap(self) -> tuple[str, str] | None:
        """The one part in which the slugs differ, if the headline has only the new one."""
        old, new, headline = self._asked.tokens, self._final.tokens, self._page.headline
        changed = [pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]]
        if len(old) != len(new) or len(changed) != 1:
            return None
        then, now = changed[0]
        return (then, now) if headline.has_code(now) and not headline.has_code(then) else None

    @property
    def _swaps_code(self) -> bool:
        """As from pixel-7 to pixel-8. A year or a count, as in top-10, is updated in place."""
        if not (swap := self._swap) or not all(map(_MODEL_CODE.fullmatch, swap)):
            return False
        before = self._asked.tokens[: self._asked.tokens.index(swap[0])]
        return bool(before) and before[-1] not in ("the", "top", "best")


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _is_respelled(word: str, other: str) -> bool:
    """Whether they are one word, as a rule with a letter left out: color and colour."""
    if {word, other} == {"grey", "gray"}:
        return True
    short, long = sorted((word, other), key=len)
    is_long_enough = len(long) >= _SHORTEST_RESPELLED
    return is_long_enough and any(long[:n] + long[n + 1 :] == short for n in range(1, len(long)))
