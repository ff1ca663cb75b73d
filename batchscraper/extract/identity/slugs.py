"""Compares the slug of a listed URL with the page that it led to, by their words."""

import re

from batchscraper.extract.colours import BY_LANGUAGE
from batchscraper.extract.identity import vocabulary
from batchscraper.extract.identity.names import Name
from batchscraper.extract.identity.subject import Subject
from batchscraper.extract.identity.words import Text, fold

_MOST = 0.5
_WHOLE_NAME_WORDS = 4
_LONGEST_WORD = 15  # anything longer is several, run together
_MODEL_NUMBER = re.compile(r"\d\d?")  # a longer one is an id, a year or a size
_ALTERNATIVES = (*BY_LANGUAGE, *vocabulary.ALTERNATIVES)


class Slug:
    """The words of a listed URL, beside the page at the end of its redirects."""

    def __init__(self, asked: Name, page: Subject) -> None:
        self._asked, self._final, self._page = asked, page.name, page
        self._words = [word for word in asked.words if word not in vocabulary.NO_SUBJECT]
        # Either slug may run words together.
        new = Text(*page.name.words, "".join(page.name.tokens), _letters(page.title))
        self._lost = [w for w in self._words if not (new.has(w) or page.headline.has(w))]

    @property
    def _is_comparable(self) -> bool:
        """Unless the new slug has words too, the site's slugs may be in another language."""
        is_latin = fold(_letters(self._page.title)).isascii()
        return bool(self._words) and (bool(self._final.words) or is_latin)

    def _is_shortened(self, fewest_words: int) -> bool:
        kept = self._final.words
        return len(kept) >= fewest_words and Text(*self._asked.words).share_of(kept) == 1

    @property
    def names_other_article(self) -> bool:
        words, final, page = self._words, self._final, self._page
        if not self._is_comparable or self._is_shortened(2):
            return False
        if len(words) == 1:
            asked = self._asked
            # Alone, it may be a link made for a poster; beside an id, the id's label.
            is_alone = len(asked.segments) == len(asked.tokens) == 1
            return not (is_alone or asked.ids or len(words[0]) > _LONGEST_WORD) and self.is_absent
        text = page.opening if final.words else page.text
        unseen = [word for word in self._lost if not text.has(word)]
        return len(self._lost) > _MOST * len(words) and len(unseen) >= _MOST * len(words)

    @property
    def names_other_product(self) -> bool:
        words, lost = self._words, self._lost
        if not self._is_comparable:
            return False
        if self._names_other_model or (len(lost) == len(words) and self._final.words):
            return True
        if self._is_shortened(_WHOLE_NAME_WORDS):
            return False
        unseen = [word for word in lost if not self._page.text.has(word)]
        return len(lost) >= _MOST * len(words) and len(unseen) >= _MOST * len(lost)

    @property
    def is_absent(self) -> bool:
        """Whether none of its words is in the page's path or headline, and few are in its text."""
        page = self._page
        named = Text(*self._final.segments, page.title, page.heading)
        stems = [word.removesuffix("s") for word in self._words]
        is_lost = self._lost == self._words and not any(map(named.has, stems))
        return self._is_comparable and is_lost and page.text.share_of(stems) <= _MOST

    @property
    def _names_other_model(self) -> bool:
        """Whether the page is a relative: the next model, another colour, or a spare part."""
        old, new, headline = self._asked.tokens, self._final.tokens, self._page.headline
        dropped = (token for token in old if not {token, token.removesuffix("s")} & {*new})
        lost = {token for token in dropped if not headline.has_code(token)}
        gained = {*new} - {*old}
        if any(each & lost and each & gained for each in _ALTERNATIVES):
            return True
        if any(map(str.isdigit, self._lost)) and any(
            map(str.isdigit, {*self._final.words} - {*self._asked.words})
        ):
            return True
        # Platforms number a slug that is taken, so the headline has to have the addition too.
        added = {token for token in gained if headline.has_code(token)}
        is_numbered = new[:-1] == old and any(map(_MODEL_NUMBER.fullmatch, added))
        return is_numbered or any(map(vocabulary.MODEL.fullmatch, lost | added))


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))
