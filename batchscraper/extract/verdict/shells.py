"""Pages with nothing to read: empty ones, and shells that scripts have yet to fill."""

import re

from turbohtml import Document

from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.verdict.finding import Finding, quoted
from batchscraper.extract.verdict.statements import Speech, Statement, statements_of

_SCRIPTS = (
    'script:not([type]), script[type=""], script[type*="script" i], script[type="module" i], '
    'meta[http-equiv="refresh" i], body[onload]'
)
_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #app-root, #q-app, #svelte, "
    "#application, app-root, [ng-view], [ui-view], router-outlet, main"
)
_PLACEHOLDER = re.compile(r"\{\{[^{}]{1,80}\}\}")
_SPLASH = re.compile(r"spinner|splash|(?<![a-z])(?:pre|page|app)?load(?:er|ing)")
_COOKIE = re.compile(r"document\.cookie ?=")
_RELOAD = re.compile(r"location\.reload\(|location(?:\.href)? ?= ?(?:\w+\.)?location")

# Characters of text that a shell may show: under a heading, and without one.
_BESIDE_HEADING = 15
_WITHOUT_HEADING = 200
_ONE_LINE = 60
_FEW_WORDS = 4
_MENU = 30  # links; a page with more is an index


def shell_or_empty(speech: Speech, document: Document, *, rendered: bool) -> Finding | None:
    waiting = [s for s in speech.body if _is_waiting(s) and not speech.is_explanatory]
    shown = [s for s in speech.body if s not in waiting]
    text = sum(s.size for s in shown if not s.block.heading)
    headed = any(s.block.heading for s in shown)
    if not rendered and not headed and _is_all_splash(speech) and document.select_one(_SCRIPTS):
        return Finding("needs_browser", f"a splash screen says {quoted(speech.body[0].text)}")
    if text > (_BESIDE_HEADING if headed else _WITHOUT_HEADING) or speech.names_a_price:
        return None
    scripted = document.select_one(_SCRIPTS) is not None
    links = sum(block.control for block in speech.blocks)
    said = f"it says {quoted(waiting[0].text)} and little else" if waiting else None
    if rendered:
        blank = not shown and (waiting or not links) and not _has_text_in_frame(speech)
        return (
            Finding("empty_content", said or "it shows no text, even in the browser")
            if blank
            else None
        )
    if not scripted:
        if said and not headed:
            return Finding("needs_browser", said)
        if shown or links or _has_text_in_frame(speech):
            return None
        framed = document.select_one("frame, iframe")
        return Finding(
            "empty_content", "it only frames another page" if framed else "it shows no text"
        )
    if links > _MENU:
        return None
    evidence = said or _sign_of_shell(speech, document, text, blank=not shown and links < 3)
    return Finding("needs_browser", evidence) if evidence else None


def has_fallback(speech: Speech) -> bool:
    """Some applications send their whole content as well, hidden or in a noscript element."""
    blocks = speech.page_text.within(Zone.NOSCRIPT, Zone.HIDDEN)
    text = sum(b.size for b in blocks if not b.control and "cookie" not in b.text.lower())
    return speech.size < _WITHOUT_HEADING and text > 2 * _WITHOUT_HEADING


def cookie_test(speech: Speech, markup: str, source: str) -> Finding | None:
    """A home-made check: a tiny page whose script sets a cookie and loads the page again."""
    if (
        len(source) < 5000
        and not speech.heading
        and _COOKIE.search(markup)
        and _RELOAD.search(markup)
    ):
        return Finding("bot_challenge", "a script sets a cookie and reloads the blank page")
    return None


def _sign_of_shell(speech: Speech, document: Document, text: int, *, blank: bool) -> str | None:
    if blank:
        return "it has scripts but no text"
    if any(not mount.to_text().strip() for mount in document.select(_MOUNTS)[:5]):
        return "the element that holds the application is empty"
    if not speech.heading and text <= _ONE_LINE and (sign := _sign_of_waiting(speech)):
        return sign
    notices = statements_of(speech.page_text.within(Zone.NOSCRIPT)[:10])
    if not speech.heading and text <= _ONE_LINE and any(map(_is_waiting, notices)):
        return "it asks for JavaScript and shows little else"
    return None


def _sign_of_waiting(speech: Speech) -> str | None:
    """A lone line that trails off, or sits in a splash screen, in whatever language."""
    if not speech.lead:
        return None
    line = speech.lead[0].block
    first = speech.lead[0]
    trails_off = line.text.endswith(("...", "…")) and (
        first.length <= _FEW_WORDS or first.uses("needs_browser")
    )
    waits = trails_off or _SPLASH.search(speech.page_text.names_around(line))
    return f"it says {quoted(line.text)} and little else" if waits else None


def _is_all_splash(speech: Speech) -> bool:
    """A screen that says "Loading", and goes on to tell what to do if nothing loads."""
    if len(speech.body) < 2 or not speech.body[0].uses("needs_browser", "titles"):
        return False
    ends = (speech.body[0], speech.body[-1])
    return all(_SPLASH.search(speech.page_text.names_around(s.block)) for s in ends)


def _is_waiting(statement: Statement) -> bool:
    if statement.block.cited or statement.size > _WITHOUT_HEADING:
        return False
    return bool(
        statement.uses("needs_browser", "says")
        or statement.amounts_to("needs_browser", "titles")
        or _PLACEHOLDER.search(statement.text)
    )


def _has_text_in_frame(speech: Speech) -> bool:
    """A small page may keep all its text in a header, or in what it calls a menu."""
    frame = [block for block in speech.page_text.within(Zone.FRAME) if not block.control]
    return any(block.heading or block.size > _ONE_LINE for block in frame)
