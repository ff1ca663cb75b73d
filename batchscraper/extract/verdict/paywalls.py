"""Articles that stop short, and whether their opening is there."""

import re
from itertools import islice, takewhile

from batchscraper.extract.dom import Dom
from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.verdict.finding import Finding, quoted
from batchscraper.extract.verdict.page_text import Block
from batchscraper.extract.verdict.phrasebook import find_phrases, plain_words
from batchscraper.extract.verdict.statements import PRICE, Statement, ThinPage, statements_of

_NOT_FREE = re.compile(r'isAccessibleForFree"\s{0,9}:\s{0,9}"?[Ff]alse')
_BARRIER = 'div[class*="aywall"], div[id*="aywall"], section[class*="aywall"]'  # P or p
_ARTICLE = re.compile(r'(?:Article|Posting)"')
_NEWSLETTER = "access to the full archive"  # what WordPress.com offers over posts that are free

# In characters of text.
_PARAGRAPH = 60
_MIN_OPENING = 60
_MAX_TEASER = 1000  # without a notice, a longer text may be the whole article
_MAX_NOTICE = 300
_ENDING = 120

# In words.
_MAX_PREAMBLE = 8
_HEADLINE_WORDS = 5


def is_declared(dom: Dom) -> bool:
    """Whether schema.org markup says that this is an article, and not a free one."""
    return any(_NOT_FREE.search(data) and _ARTICLE.search(data) for data in dom.linked_data)


def has_barrier(dom: Dom) -> bool:
    """A quick look for an element that is called a paywall and speaks like one."""
    barriers = dom.document.select(_BARRIER)[:20] if dom.outline.has_name("aywall") else []
    lines = {line for barrier in barriers for line in islice(barrier.stripped_strings, 12)}
    blocks = [Block(line, Zone.BODY) for line in lines if len(line) < _MAX_NOTICE]
    return any(s.uses("paywall", "says") for s in statements_of(blocks))


def ends_at_barrier(markdown: str) -> bool:
    ending = find_phrases(plain_words(markdown[-_ENDING:]), "paywall")
    return any(match.phrase.tier == "says" for match in ending)


def demand_in(thin: ThinPage) -> Finding | None:
    notice = _demand(thin)
    return _stopped_by(notice, thin) if notice else None


def paywall_in(thin: ThinPage, dom: Dom) -> Finding | None:
    if notice := _demand(thin):
        return _stopped_by(notice, thin)
    for part in thin.title:
        if part.amounts_to("paywall", "says", "titles") and not thin.is_explanatory:
            return Finding("paywall", f"it is headed {quoted(part.text)}")
    paragraphs = list(filter(_is_paragraph, thin.blocks))
    text = _text_size(paragraphs)
    if not thin.heading or text > 2 * _MAX_TEASER or thin.names_a_price:
        return None
    declared = is_declared(dom)
    cut_off = any(block.text.endswith(("...", "…", "[…]")) for block in paragraphs[:4])
    dialog = statements_of(thin.page_text.within(Zone.OVERLAY)[:20])
    dialog = [line for line in dialog if not line.plain.endswith(_NEWSLETTER)]
    if declared and text <= _MAX_TEASER:
        evidence = "its markup says isAccessibleForFree: false, and the text is short"
    elif cut_off and (declared or dom.document.select_one(_BARRIER)):
        evidence = "the text breaks off, and the markup holds a paywall"
    elif text <= _MAX_TEASER and (question := _asked_after_opening(thin)):
        evidence = f"the text is short, and an offer under it asks {quoted(question.text)}"
    elif text <= _MAX_TEASER and (notice := _notice_among(dialog, thin)):
        evidence = f"a dialog says {quoted(notice.text)}"
    else:
        return None
    return Finding("paywall", evidence, partial=text >= _MIN_OPENING)


def _demand(thin: ThinPage) -> Statement | None:
    # The call to subscribe is often a link or a button.
    controls = [Statement(b.text, b) for b in thin.blocks if b.control and 15 < b.size < 120]
    return _notice_among([*thin.body, *controls[:40]], thin)


def _stopped_by(notice: Statement, thin: ThinPage) -> Finding | None:
    at = thin.blocks.index(notice.block)
    before, after = thin.blocks[:at], thin.blocks[at + 1 :]
    if thin.heading in before:
        before = before[before.index(thin.heading) :]
    opening = _text_size(before) + notice.block.text.find(notice.text)
    # Offers and other articles may follow. If the text itself runs on, nobody was stopped.
    running_on = _text_size(list(takewhile(lambda block: not block.heading, after)))
    if running_on > _MAX_TEASER or _text_size(after) > max(opening, 3 * _MAX_TEASER):
        return None
    return Finding("paywall", f"it says {quoted(notice.text)}", partial=opening >= _MIN_OPENING)


def _notice_among(statements: list[Statement], thin: ThinPage) -> Statement | None:
    if not (statements := [s for s in statements if s.uses("paywall")]):
        return None
    # A notice comes to the point at once; an article about paywalls gets there in mid-sentence.
    preamble = 1 if thin.is_explanatory else _MAX_PREAMBLE
    for statement in statements:
        if statement.block.heading == 1 and statement.amounts_to("paywall", "titles"):
            return statement
        said = any(match.words.start <= preamble for match in statement.uses("paywall", "says"))
        if said and not statement.block.cited:
            return statement
    return None


def _asked_after_opening(thin: ThinPage) -> Statement | None:
    """An offer under a news headline, not under the short heading of a page of prices."""
    headline = sum(s.length for s in thin.lead)
    if headline < _HEADLINE_WORDS or any(
        s.uses("paywall") or "subscri" in s.plain for s in thin.lead
    ):
        return None
    offer = [s for s in thin.body if s.position > thin.lead[0].position + 1]
    if not any(s.uses("paywall", "hints") or PRICE.search(s.text) for s in offer):
        return None
    return next((s for s in offer if s.amounts_to("paywall", "labels")), None)


def _is_paragraph(block: Block) -> bool:
    return not block.control and not block.heading and block.size >= _PARAGRAPH


def _text_size(blocks: list[Block]) -> int:
    return sum(block.size for block in blocks if _is_paragraph(block))
