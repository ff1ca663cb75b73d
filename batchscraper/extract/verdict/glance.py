"""A glance at a page's main content, which spares most pages a close look."""

import re

from batchscraper.extract.dom import Dom
from batchscraper.extract.page import Page
from batchscraper.extract.verdict import paywalls
from batchscraper.extract.verdict.addresses import Route
from batchscraper.extract.verdict.classifier import Model
from batchscraper.extract.verdict.features import OUTSPOKEN
from batchscraper.extract.verdict.phrasebook import plain_words, size_of
from batchscraper.extract.verdict.statements import TITLE_PARTS

# In characters of text.
_LABEL = 60
_LONG_LINK = 200
_SOME = 1000
PLENTY = 2000  # more than a wall has
LONGEST_WALL = 6000  # unless it is a consent form, or an error page full of suggestions
_LONGEST_OPENING = 30_000

_FEW_LINKS = 15  # a page with fewer is not set in a site's menus
_LINK = re.compile(r"\[[^\[\]]{0,300}\]\([^()\s]{0,2000}\)")
_TARGET = re.compile(r"\]\([^()\s]{0,2000}\)")


def content_size(markdown: str) -> int:
    """The length of the text outside links, as far as it matters."""
    opening = markdown[: 2 * LONGEST_WALL]
    if len(opening) - _LONG_LINK * opening.count("]") >= LONGEST_WALL:
        return LONGEST_WALL
    text = _LINK.sub("", opening)
    return len(text) if len(text) >= PLENTY else size_of(text)


def prose_size(markdown: str) -> int:
    """The length of the sentences outside links and headings, as far as it matters."""
    lines = _LINK.sub("", markdown[:_LONGEST_OPENING]).split("\n")
    sizes = (size_of(line) for line in lines if not line.startswith("#"))
    return sum(size for size in sizes if size > _LABEL)


def most_text_of_wall(page: Page, dom: Dom, route: Route, model: Model, content: int) -> int:
    """How much text the page could hold and yet be a wall. 0 if it cannot be one."""
    if paywalls.has_barrier(dom) or paywalls.ends_at_barrier(page.markdown):
        return _LONGEST_OPENING
    if route.detour or (content < LONGEST_WALL and _may_be_long_wall(page, dom, model)):
        return LONGEST_WALL
    # A wall's main content can be anything, such as a script's long input.
    if content < _SOME or len(dom.body.find_all("a", limit=_FEW_LINKS)) < _FEW_LINKS:
        return PLENTY
    return PLENTY if content < PLENTY and _may_hold_notice(page.markdown, dom, model) else 0


def _may_be_long_wall(page: Page, dom: Dom, model: Model) -> bool:
    if page.markdown[:PLENTY].lower().count("cookie") > 1 or paywalls.is_declared(dom):
        return True
    headings = (h1.text[:300] for h1 in dom.body.find_all("h1", limit=1))
    parts = [part for line in (dom.title[:300], *headings) for part in TITLE_PARTS.split(line)]
    return bool(model.line_scores(list(map(plain_words, parts))).max() > 0)


def _may_hold_notice(markdown: str, dom: Dom, model: Model) -> bool:
    """Whether it lacks a heading, names a paywall, or has a sentence that sounds like a notice."""
    if "# " not in markdown or dom.outline.has_name("aywall"):
        return True
    text = _TARGET.sub("", markdown[: 2 * LONGEST_WALL])[: 2 * PLENTY]
    sentences = filter(None, text.replace(". ", "\n").replace("。", "\n").split("\n"))
    return bool(model.line_scores(list(map(plain_words, sentences))).max() > OUTSPOKEN)
