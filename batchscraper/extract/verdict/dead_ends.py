"""Short pages that are built like a notice, in words that the phrasebook lacks.

No one sign is enough. Most need no language, and developers name things in English everywhere.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from turbohtml import Element

from batchscraper.extract.verdict.addresses import Route, leads_home
from batchscraper.extract.verdict.cases import hints_in
from batchscraper.extract.verdict.finding import Finding, quoted
from batchscraper.extract.verdict.phrasebook import fold
from batchscraper.extract.verdict.statements import Speech, Statement
from batchscraper.extract.verdict.templates import Template
from batchscraper.extract.verdict.troubles import TROUBLES

_ENOUGH = 4  # points
# In characters of text.
_MAX_NOTICE = 400
_MAX_OTHER_PROSE = 300
_PROSE = 60

_NAMES = {
    "soft_404": r"(?:err(?:or)?-?|page-?)?404|(?:error-|page-?)?not-?found|no-?route|error-?page",
    "maintenance": r"(?:under-?|site-)?maintenance(?:-mode)?|site-?offline",
    "parked": r"under-?construction|(?:account|site|web)-?suspended|parked",
    "consent_wall": r"age-?(?:gate|check|verif\w{0,9})|over-?(?:18|21)|(?:cookie|consent)-?wall",
    "region_block": r"(?:geo|region|country)-?(?:block|restrict)\w{0,4}",
    "rate_limit": r"rate-?limit\w{0,3}|too-?many-?requests",
    "access_denied": r"access-?denied|forbidden|(?:error-?)?403|(?:waf|ip)-?block\w{0,2}",
}
_KIND = "|".join(f"(?P<{kind}>{names})" for kind, names in _NAMES.items())
_PART = "page|wrap|wrapper|container|content|box|notice|message|section|title|text|form"
_NAME = re.compile(rf"(?<!\S)(?:{_KIND})(?:-{{0,2}}(?:{_PART}))?(?!\S)")
_FILE_NAME = re.compile(r"([^/?.]{1,60})[^/?]{0,40}(?:\?|$)")
# "Well, that went wrong", but not "Leeds, West Yorkshire".
_INTERJECTION = re.compile(
    r"[¡\w]{2,12}(?: \w{2,6})?(?:[,!،…]|\.\.\.) [^\sA-Z]+ \S|\w{1,4}[，、！]\w{4}"
)
_IP_ADDRESS = re.compile(r"\b(?:\d{1,3}\.){3}\d{1,3}\b")
_REFERENCE = re.compile(r"\b[0-9a-f]{16}|\b[0-9a-f]{8}-[0-9a-f]{4}-")


class _Sign(NamedTuple):
    points: int
    evidence: str
    kind: str | None = None  # of wall that it points to


def dead_end(speech: Speech, route: Route, template: Template) -> Finding | None:
    notice = _notice_of(speech)
    if not notice or template.dated or speech.is_explanatory or speech.names_a_price:
        return None
    if (template.product and speech.has_subject) or _is_asked_for(notice[0], template):
        return None
    built = list(_signs_in_markup(speech, notice, route))
    if not built:
        return None
    spoken = list(_signs_in_words(notice))
    untitled = bool(speech.page_text.title) and bool(speech.heading) and not speech.has_subject
    # One title for every page and noindex go together on a site in the making, so they count once.
    if sum(sign.points for sign in built + spoken) + (untitled or template.noindex) < _ENOUGH:
        return None
    kinds = [sign.kind for sign in sorted(spoken + built, key=lambda sign: -sign.points)]
    evidence = f"it says {quoted(notice[0].text)}, and {built[0].evidence}"
    return Finding(next(filter(None, kinds)), evidence)


def _notice_of(speech: Speech) -> list[Statement]:
    """The lead and the few sentences under it, if only suggestions and menus follow."""
    if not speech.lead:
        return []
    start = speech.lead[0].position
    under = [s for s in speech.body if s.position > start]
    text = list(takewhile(lambda s: not s.block.heading or s.position == start + 1, under))
    other = sum(s.size for s in under[len(text) :] if s.block.size >= _PROSE)
    other += sum(s.size for s in speech.body if s.position < start and s.block.size >= _PROSE)
    short = sum(s.size for s in text) <= _MAX_NOTICE and other <= _MAX_OTHER_PROSE
    return speech.lead + text if short else []


def _is_asked_for(lead: Statement, template: Template) -> bool:
    words = set(lead.folded.split())
    return 2 * len(words & template.asked_for) > len(words)


def _signs_in_markup(speech: Speech, notice: list[Statement], route: Route) -> Iterator[_Sign]:
    page_text = speech.page_text
    start, end = page_text.blocks.index(notice[0].block), page_text.blocks.index(notice[-1].block)
    near = [(at, part) for at, part in page_text.parts if start - 1 <= at <= end + 2][:30]
    text = " ".join(s.text for s in notice)

    if _IP_ADDRESS.search(text) and _REFERENCE.search(text):
        yield _Sign(3, "gives an IP address and a reference", "access_denied")

    addresses = [part.attr("src") or part.attr("action") or "" for _, part in near]
    files = [file[1] for address in addresses if (file := _FILE_NAME.search(address[-200:]))]
    for points, names in ((3, page_text.names_around(notice[0].block)), (2, " ".join(files))):
        name = _NAME.search(names.lower().replace("_", "-"))
        # A garage's page on maintenance, or item 404, is named after its subject.
        if name and fold(name[name.lastgroup or 0]) not in fold(f"{text} {route.asked.path}"):
            yield _Sign(points, f"is marked {quoted(name[0])}", name.lastgroup)
            break

    link = next((part for at, part in near if at > start and part.tag == "a"), None)
    if link and not route.asked.is_root and _is_way_back(link, route):
        yield _Sign(1, "offers only the way back", "soft_404")


def _is_way_back(link: Element, route: Route) -> bool:
    """Whether it is a link home that is neither a logo nor part of a menu."""
    beside = [node for node in link.parent or () if isinstance(node, Element) and node.tag == "a"]
    if len(beside) > 2 or link.closest("li") or not link.text.strip():
        return False
    return leads_home(link.attr("href") or "", route.final.host)


def _signs_in_words(notice: list[Statement]) -> Iterator[_Sign]:
    if _INTERJECTION.match(notice[0].block.text):
        yield _Sign(1, "exclaims")
    if hints_in(notice, "any_wall"):
        yield _Sign(1, "apologises")
    if kind := next((kind for kind in TROUBLES if hints_in(notice, kind)), None):
        yield _Sign(1, "speaks of trouble", kind)
