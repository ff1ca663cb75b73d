"""What a page's own scripts would do: forward, test for cookies, or bring the content."""

import re

from turbohtml import Element

from batchscraper.extract.dom import Dom
from batchscraper.extract.verdict.finding import Finding
from batchscraper.extract.verdict.phrasebook import size_of
from batchscraper.extract.verdict.statements import ThinPage

_COOKIE = re.compile(r"document\.cookie ?=")
_RELOAD = re.compile(r"location\.reload\(|location(?:\.href)? ?= ?(?:\w+\.)?location")
_FORWARD = re.compile(
    r"(?<!var |let |nst )\blocation(?:(?:\.href)?\s{0,9}=[^=]|\.(?:replace|assign)\()"
)
_CONDITION = re.compile(r"\bif\b|&&|click|submit|change|function\s{1,9}\w")
_WRITES = re.compile(r"document\.write|innerHTML|insertAdjacentHTML|\.append(?:Child)?\(|\.html\(")
_IN_PLACE = re.compile(r"""document\.write|body\.in(?:ner|sert)|["'](?:main|article)["']""")
_ON_DEMAND = re.compile(r"click|submit|keyup|valid|cookie", re.IGNORECASE)
_FETCHES = re.compile(r"\bfetch\(|XMLHttpRequest|\$\.(?:get|ajax)|axios")
# Text that opens a string or follows a tag. A visitor counter's tooltip is none.
_SENTENCE = re.compile(
    r"""(?<!title=|. alt=)(?<!title=\\|. alt=\\)["'`>]"""
    r"((?:[\w-]{1,20},? ){5,40}\w{1,20}|[\u0e00-\u0e7f\u3040-\u9fff、]{12,99})"
)
_PLACES = "div, section, article, p, ul, ol, table, tbody"
_ASIDES = "nav, header, footer, aside, form"

# In characters.
_LINE = 60
_FEW_LINES = 200
_SHORT_SCRIPT = 500
_MAX_SCRIPT = 20_000

_MAX_SCRIPTS = 30
_MAX_PLACES = 500
_FEW_BLOCKS = 3


def is_forwarded(dom: Dom) -> bool:
    """Whether a script sends every visitor on to another address."""
    return any(
        len(code) <= _SHORT_SCRIPT and _FORWARD.search(code) and not _CONDITION.search(code)
        for code in _inline_scripts(dom)
    )


def cookie_test(thin: ThinPage, markup: str) -> Finding | None:
    """A home-made check: a blank page whose script sets a cookie and loads the page again."""
    tiny = thin.size <= _FEW_LINES and len(thin.page_text.blocks) <= _FEW_BLOCKS
    if tiny and not thin.heading and _COOKIE.search(markup) and _RELOAD.search(markup):
        return Finding("bot_challenge", "a script sets a cookie and reloads the blank page")
    return None


def content_to_come(thin: ThinPage, dom: Dom) -> str | None:
    """How a script brings the content, if one does so unasked and has a place for it."""
    writers = [c for c in _inline_scripts(dom) if _WRITES.search(c) and not _ON_DEMAND.search(c)]
    if not writers:
        return None
    places = _empty_places(dom)
    placed = [code for code in writers if not places.isdisjoint(re.findall(r"[\w-]+", code))]
    written = {*placed, *filter(_IN_PLACE.search, writers)}
    size = sum(size_of(text) for code in written for text in _SENTENCE.findall(code))
    if size > max(thin.size, _LINE):
        return "a script writes most of its text"
    return "a script fetches its content" if any(map(_FETCHES.search, placed)) else None


def _empty_places(dom: Dom) -> set[str]:
    """The ids and classes of the empty elements that content could go into."""
    places = dom.body.select(_PLACES)[:_MAX_PLACES]
    empty = (place for place in places if not place.text.strip() and not place.closest(_ASIDES))
    return {
        name
        for place in empty
        for name in f"{place.attr('id') or ''} {place.attr('class') or ''}".split()
    }


def _inline_scripts(dom: Dom) -> list[str]:
    scripts = dom.metadata["script"][:_MAX_SCRIPTS]
    return [script.text[:_MAX_SCRIPT] for script in scripts if _is_inline_code(script)]


def _is_inline_code(script: Element) -> bool:
    return not script.attr("src") and "json" not in (script.attr("type") or "")
