"""Pages with nothing to read yet: empty ones, shells that scripts fill, and pages that forward."""

import re

from turbohtml import Element

from batchscraper.extract.dom import Dom
from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.verdict.finding import Finding, quoted
from batchscraper.extract.verdict.statements import Statement, ThinPage

_SCRIPTS = (
    'script:not([type]), script[type=""], script[type*="script" i], script[type="module" i], '
    'meta[http-equiv="refresh" i], body[onload]'
)
_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #app-root, #q-app, #svelte, "
    "#application, app-root, [ng-view], [ui-view], router-outlet, main"
)
_LISTS = "div[id], section[id], article[id], ul[id], ol[id], table[id], tbody[id]"
_PLACEHOLDER = re.compile(r"\{\{[^{}]{1,80}\}\}")
_SPLASH = re.compile(r"spinner|splash|skeleton|(?<![a-z])(?:pre|page|app)?load(?:er|ing)")
_COOKIE = re.compile(r"document\.cookie ?=")
_RELOAD = re.compile(r"location\.reload\(|location(?:\.href)? ?= ?(?:\w+\.)?location")
_FORWARD = re.compile(r"\blocation(?:(?:\.href)?\s{0,9}=[^=]|\.(?:replace|assign)\()")
_CONDITION = re.compile(r"\bif\b|&&|click|submit|change|function\s{1,9}\w")
_WRITES = re.compile(r"document\.write|innerHTML|insertAdjacentHTML|\.append(?:Child)?\(|\.html\(")
_ON_DEMAND = re.compile(r"click|submit|keyup|valid|cookie", re.IGNORECASE)
_FETCHES = re.compile(r"\bfetch\(|XMLHttpRequest|\$\.(?:get|ajax)|axios")
# Text that opens a string or follows a tag.
_SENTENCE = re.compile(r"""["'`>]((?:[\w-]{1,20},? ){5,40}\w{1,20}|[\u3040-\u9fff]{12,99})""")

# In characters of text.
_BESIDE_HEADING = 15
_LINE = 60
_FEW_LINES = 200
_INTRODUCTION = 400
_SHORT_SCRIPT = 500
_MAX_SCRIPT = 20_000

_FEW_WORDS = 4
_FEW_LINKS = 3
_MENU = 30  # links; a page with more is an index


def shell_in(thin: ThinPage, dom: Dom, *, rendered: bool) -> Finding | None:
    """Why the page has nothing to read, if so. A `rendered` page is past helping by a browser."""
    if thin.names_a_price:
        return None
    waiting = next(filter(_is_waiting, thin.body), None) if not thin.is_explanatory else None
    shown = [line for line in thin.body if not _is_waiting(line) or not waiting]
    said = f"it says {quoted(waiting.text)} and little else" if waiting else None
    links = _links(thin)
    blank = not shown and (bool(waiting) or not links) and not _has_text_in_frame(thin, dom)
    if rendered:
        evidence = said or "it shows no text, even in the browser"
        return Finding("empty_content", evidence) if blank else None
    if said and _awaits_content(shown, links):
        return Finding("needs_browser", said)
    if dom.document.select_one(_SCRIPTS):
        sign = _sign_in_markup(thin, dom, links) or _sign_in_scripts(thin, dom)
        return Finding("needs_browser", sign) if sign else None
    return _blank_page(thin, dom) if blank else None


def has_fallback(thin: ThinPage) -> bool:
    """Some applications send their whole content as well, hidden or in a noscript element."""
    blocks = thin.page_text.within(Zone.NOSCRIPT, Zone.HIDDEN)
    text = sum(b.size for b in blocks if not b.control and "cookie" not in b.text.lower())
    return thin.size < _FEW_LINES and text > _INTRODUCTION


def is_forwarded(dom: Dom) -> bool:
    """Whether a script sends every visitor on to another address."""
    return any(map(_forwards, _inline_scripts(dom)))


def cookie_test(thin: ThinPage, markup: str) -> Finding | None:
    """A home-made check: a blank page whose script sets a cookie and loads the page again."""
    tiny = not thin.heading and thin.size <= _FEW_LINES and len(thin.page_text.blocks) <= _FEW_LINKS
    if tiny and _COOKIE.search(markup) and _RELOAD.search(markup):
        return Finding("bot_challenge", "a script sets a cookie and reloads the blank page")
    return None


def _is_waiting(line: Statement) -> bool:
    """Whether it is "Loading", a request for JavaScript, or a template's placeholder."""
    if line.block.cited or line.size > _FEW_LINES:
        return False
    return bool(
        line.amounts_to("needs_browser", "titles", "says") or _PLACEHOLDER.search(line.text)
    )


def _links(thin: ThinPage) -> int:
    """The links and buttons of the body, less those that skip within the page."""
    parts = thin.page_text.parts
    skips = sum((part.attr("href") or "").startswith("#") for _, part in parts[:_FEW_LINKS])
    return max(sum(block.control for block in thin.blocks) - skips, 0)


def _has_text_in_frame(thin: ThinPage, dom: Dom) -> bool:
    """A small page may keep all its text in a header or a sidebar. A footer is not content."""
    page_text = thin.page_text
    return "main" not in dom.outline.tags and any(
        (block.heading or block.size > _LINE)
        and not holder.closest('footer, [class*="footer"], [id*="footer"]')
        for block, holder in zip(page_text.blocks, page_text.holders, strict=True)
        if block.zone is Zone.FRAME and not block.control
    )


def _awaits_content(shown: list[Statement], links: int) -> bool:
    """Whether the rest of a waiting page is an introduction, or else only labels and menus."""
    if any(line.block.heading for line in shown):
        return links <= _MENU and sum(s.size for s in shown if not s.block.heading) <= _LINE * 2
    return links <= _MENU and sum(s.size for s in shown if s.block.size > _LINE) <= _INTRODUCTION


def _blank_page(thin: ThinPage, dom: Dom) -> Finding:
    if dom.document.select_one("frame, iframe"):
        return Finding("empty_content", "it only frames another page")
    if thin.page_text.blocks:
        return Finding("needs_browser", "it has a site's frame, but no content")
    return Finding("empty_content", "it shows no text")


def _sign_in_markup(thin: ThinPage, dom: Dom, links: int) -> str | None:
    text = sum(line.size for line in thin.body if not line.block.heading)
    if text > (_BESIDE_HEADING if thin.heading else _FEW_LINES) or links > _MENU:
        return None
    if not thin.body and links < _FEW_LINKS:
        return "it has scripts but no text"
    if any(map(_is_empty, dom.document.select(_MOUNTS)[:5])):
        return "the element that holds the application is empty"
    if thin.heading or not thin.lead or text > _LINE:
        return None
    # A lone line that trails off, or sits in a splash screen, in whatever language.
    line = thin.lead[0]
    trails_off = line.block.text.endswith(("...", "…")) and line.length <= _FEW_WORDS
    if trails_off or _SPLASH.search(thin.page_text.names_around(line.block)):
        return f"it says {quoted(line.block.text)} and little else"
    return None


def _sign_in_scripts(thin: ThinPage, dom: Dom) -> str | None:
    if thin.size > _INTRODUCTION:
        return None
    scripts = _inline_scripts(dom)
    if any(map(_forwards, scripts)):
        return "a script forwards to another address"
    writers = [code for code in scripts if _WRITES.search(code) and not _ON_DEMAND.search(code)]
    if sum(len(text) for code in writers for text in _SENTENCE.findall(code)) > max(
        thin.size, _LINE
    ):
        return "a script writes most of its text"
    if fetchers := " ".join(filter(_FETCHES.search, writers)):
        names = (empty.attr("id") for empty in filter(_is_empty, dom.body.select(_LISTS)[:_MENU]))
        if any(f"{name}'" in fetchers or f'{name}"' in fetchers for name in names if name):
            return "a script fetches its content"
    return None


def _inline_scripts(dom: Dom) -> list[str]:
    return [s.text[:_MAX_SCRIPT] for s in dom.metadata["script"][:_MENU] if _is_inline_code(s)]


def _forwards(code: str) -> bool:
    return (
        len(code) <= _SHORT_SCRIPT and bool(_FORWARD.search(code)) and not _CONDITION.search(code)
    )


def _is_inline_code(script: Element) -> bool:
    return not script.attr("src") and "json" not in (script.attr("type") or "")


def _is_empty(element: Element) -> bool:
    return not element.to_text().strip()
