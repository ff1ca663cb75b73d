"""What a thin page says, sentence by sentence, and what it is about."""

import re
from functools import cached_property

from batchscraper.extract.currency_signs import SIGN
from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.verdict.finding import Finding, quoted
from batchscraper.extract.verdict.page_text import Block, PageText
from batchscraper.extract.verdict.phrasebook import Match, find_phrases, plain_words, size_of

_SENTENCE_END = re.compile(r"(?<=[^\W\d][.!?…])\s+|(?<=[。！？])|(?<=\.\.\.)\s+")
_MAY_END = re.compile(r"[.!?…]\s|[。！？]")  # much quicker to look for
TITLE_PARTS = re.compile(r" [-–—/] |[|·•»｜_]|::?\s|\s::")
_QUOTATION = re.compile(
    r"[\"“„«「『][^\"“”«»「」『』]{1,200}[\"”“»」』]|(?<!\w)['‘][^'‘’]{1,200}['’](?!\w)"
)
PRICE = re.compile(rf"{SIGN}\s?\d|\d\s?{SIGN}")
_NUMBERED_PAGE = re.compile(r"page \d+")  # "Page 404" follows "Page 403"
_HOST_NAME = re.compile(r"[\w.-]{1,60}\.[a-z]{2,12}", re.IGNORECASE)
_MAX_SENTENCE = 600
_MAX_HEADLINE_WORDS = 40
_MAX_FIRST_LINE = 200
_SUGGESTIONS = 3
_COVERED = 0.75  # the share of its words that makes a headline a notice


class Statement:
    """A sentence, a heading, or a part of the title."""

    __slots__ = ("_matches", "block", "length", "plain", "position", "size", "text")

    def __init__(self, text: str, block: Block, position: int = 0) -> None:
        self.text, self.block = text, block
        self.position = position  # of its block, among those that are not controls
        # Quoted words are mentioned, not said.
        said = text[:_MAX_SENTENCE]
        if not said.isascii() or '"' in said or "'" in said:
            said = _QUOTATION.sub(" quoted ", said)
        self.plain = plain_words(said)
        self.size = size_of(text)
        self.length = self.plain.count(" ") + 1  # in words
        self._matches: list[Match] | None = None

    @property
    def matches(self) -> list[Match]:
        if self._matches is None:
            self._matches = find_phrases(self.plain)
        return self._matches

    @property
    def is_all_notice(self) -> bool:
        """Whether one telling phrase spans it, with whatever words lie in the phrase's gaps."""
        return any(m.phrase.tier == "says" and len(m.words) == self.length for m in self.matches)

    def uses(self, kind: str, *tiers: str) -> list[Match]:
        """The matches of a kind of wall, in the given tiers or in any."""
        found = find_phrases(self.plain, kind) if self._matches is None else self._matches
        return [m for m in found if m.phrase.kind == kind and (not tiers or m.phrase.tier in tiers)]

    def amounts_to(self, kind: str, *tiers: str) -> bool:
        """Whether such a phrase is, politeness aside, all that it says."""
        if self.length > _MAX_HEADLINE_WORDS or not self.uses(kind, *tiers):
            return False
        if _NUMBERED_PAGE.fullmatch(self.plain):
            return False
        covering = self.uses(kind, "says", "titles", "labels") + find_phrases(self.plain, "filler")
        return len({word for match in covering for word in match.words}) >= _COVERED * self.length


def statements_of(blocks: list[Block]) -> list[Statement]:
    return [
        Statement(text, block, position)
        for position, block in enumerate(block for block in blocks if not block.control)
        for text in _sentences(block.text)
        if text
    ]


def title_parts(title: str) -> list[Statement]:
    """A title's parts: the page's name is one, the site's another."""
    block = Block(title, Zone.BODY, heading=1)
    parts = [text for part in TITLE_PARTS.split(title) for text in _sentences(part)]
    return [Statement(part.strip(), block) for part in parts if part.strip()]


def _sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text) if _MAY_END.search(text) else [text]


class ThinPage:
    """The statements of a page's title and body."""

    def __init__(self, page_text: PageText) -> None:
        self.page_text = page_text
        self.title = title_parts(page_text.title)
        self.blocks = page_text.within(Zone.BODY)
        self.body = statements_of(self.blocks)
        self.size = sum(statement.size for statement in self.body)
        headings = [s for s in self.body if s.block.heading]
        top = min(headings, key=lambda s: s.block.heading, default=None)
        # The main heading; failing that, the first line stands in for it.
        self.heading = top.block if top else None
        lead = top or next(iter(self.body), None)
        self.lead = [s for s in self.body if lead and s.position == lead.position]
        if not top and lead and lead.block.size > _MAX_FIRST_LINE:
            self.lead = []

    @cached_property
    def has_subject(self) -> bool:
        """Whether it has a main heading that the title, if there is one, agrees with."""
        if not self.heading:
            return False
        heading, title = plain_words(self.heading.text), plain_words(self.page_text.title)
        if _HOST_NAME.fullmatch(self.heading.text):
            return False
        return (
            not title
            or heading in title
            or (title in heading and 3 * len(title) > 2 * len(heading))
        )

    @cached_property
    def is_explanatory(self) -> bool:
        """Whether it is headed like an article about something."""
        headlines = self.lead if self.heading else self.title[:1]
        if any(s.uses("article", "hints") for s in headlines):
            return not any(s.is_all_notice for s in headlines)
        # "The end of the captcha" names a wall amid words that no wall uses.
        topics = [s for s in headlines if s.length > 3 and s.uses("article", "labels")]
        if topics and self.has_subject and not topics[0].text[0].isdigit():
            return not any(m.phrase.tier == "says" for s in headlines for m in s.matches)
        return any(s.uses("article", "says") for s in self.body[:3])

    @property
    def is_about_something(self) -> bool:
        """Whether it explains or sells its subject, so that no wording makes it a notice."""
        return self.has_subject and (self.is_explanatory or self.names_a_price)

    def vendor_wording(self, *, anywhere: bool) -> Finding | None:
        """A vendor's own words as the title or the lead, or `anywhere` in the body."""
        if self.is_explanatory:
            return None
        for line in (*self.title, *(self.body if anywhere else self.lead)):
            for match in line.matches:
                if (vendor := match.phrase.vendor) and (anywhere or line.is_all_notice):
                    return Finding(match.phrase.kind, f"wording of {vendor}: {quoted(line.text)}")
        return None

    @cached_property
    def names_a_price(self) -> bool:
        """Whether a price follows the main heading closely, as a product's does."""
        start = self.lead[0].position if self.lead else 0
        near = [s for s in self.body if start <= s.position <= start + 2 and PRICE.search(s.text)]
        if not near or not self.lead or self.has_subject:
            return bool(near)
        # One price of several, each under a link, is that of a suggestion.
        between = self.blocks[
            self.blocks.index(self.lead[0].block) : self.blocks.index(near[0].block)
        ]
        prices = sum(bool(PRICE.search(s.text)) for s in self.body)
        return prices < _SUGGESTIONS or not any(block.control for block in between)
