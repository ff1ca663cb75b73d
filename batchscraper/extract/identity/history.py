"""Compares the page that a redirect led to with the one that an earlier batch found."""

import re

from batchscraper.extract.dom.text import words
from batchscraper.extract.identity.subject import Subject, own_parts
from batchscraper.extract.identity.words import HALF, Text, fold, keywords
from batchscraper.extract.verdict.finding import quoted
from batchscraper.model.identity import Known, paragraph_checksums


class EarlierPage:
    """The comparison of a page with what an earlier batch found at the same listed URL."""

    def __init__(self, known: Known, page: Subject) -> None:
        self.known, self._page = known, page
        self._titles = own_parts(known.title, page.title), own_parts(page.title, known.title)
        self._then, self._now = map(keywords, self._titles)

    @property
    def was_product(self) -> bool:
        return bool(self.known.sku or self.known.gtin)

    @property
    def has_same_code(self) -> bool:
        same_gtin = self._compare("gtin")
        return bool(self._compare("sku") if same_gtin is None else same_gtin)

    @property
    def has_same_title(self) -> bool:
        """A title that the heading ignores may be that of every page on the site."""
        heading = Text(self._page.heading)
        then, now = map(words, self._titles)
        return then == now and heading.share_of(self._now) > HALF

    @property
    def has_same_text(self) -> bool:
        then = self.known.paragraphs
        kept = set(then).intersection(paragraph_checksums(self._page.page.markdown, None))
        return len(kept) > max(1, HALF * len(then))

    def other_code(self) -> str | None:
        """The evidence of another product. A shop that moves may renumber its SKUs."""
        for field in ("gtin", "sku"):
            if self._compare(field) is False and (field == "gtin" or not self.has_same_title):
                then, now = getattr(self.known, field), self._page.data[field]
                return f"whose {field.upper()} is {quoted(str(now))} and was {quoted(then)}"
        return None

    def other_title(self, is_product: bool) -> str | None:
        """The evidence of another subject. An article may be given a new headline."""
        if not self._then or not self._now or (not is_product and self.has_same_text):
            return None
        page = self._page
        if is_product:
            lost = [word for word in self._then if not page.headline.has(word)]
            is_other = not page.text.share_of(lost) > HALF and bool(lost)
            is_other &= len(lost) >= HALF * len(self._then) or any(map(str.isdigit, lost))
        else:
            is_other = page.headline.share_of(self._then) < HALF
        if not is_other:
            return None
        return f"titled {quoted(page.title)} where it was {quoted(self.known.title)}"

    def _compare(self, field: str) -> bool | None:
        then, now = getattr(self.known, field), self._page.data.get(field)
        return _plain(then) == _plain(str(now)) if then and now else None


def _plain(code: str) -> str:
    return re.sub(r"[\W_]", "", fold(code)).lstrip("0")
