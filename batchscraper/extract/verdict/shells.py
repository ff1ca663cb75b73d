"""Pages with nothing to read yet: empty ones, shells that scripts fill, and pages that forward.

A shell has no content of its own, and a sign that some is to come. Links, pictures and a form are
content as much as text is.
"""

import re

from turbohtml import Element

from batchscraper.extract.dom import Dom
from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.verdict.finding import Finding, quoted
from batchscraper.extract.verdict.scripts import content_to_come, is_forwarded
from batchscraper.extract.verdict.statements import Statement, ThinPage

_SCRIPTS = (
    'script:not([type]), script[type=""], script[type*="script" i], script[type="module" i], '
    'meta[http-equiv="refresh" i], body[onload]'
)
_ROOTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #app-root, #q-app, #svelte, "
    "#application, app-root, [ng-view], [ui-view], router-outlet, main, [role=main]"
)
_HOLDERS = "article, div[id*=content], div[class*=content], div[id*=main], div[id*=app]"
_NO_CONTENT = "nav, footer, " + ", ".join(
    f"[{attribute}*={name} i]"
    for attribute in ("id", "class")
    for name in ("footer", "cookie", "consent", "gdpr", "onetrust", "cart")
)
_PLACEHOLDER = re.compile(r"\{\{[^{}]{1,80}\}\}")
_SPLASH = re.compile(r"spinner|splash|skeleton|(?<![a-z])(?:pre|page|app)?load(?:er|ing)")

# In characters of text.
_BESIDE_HEADING = 15
_LINE = 60
_FEW_LINES = 200
_INTRODUCTION = 400

_FEW_WORDS = 4
_FEW = 3  # links, pictures or fields
_MENU = 30  # links; a page with more is an index


def shell_in(thin: ThinPage, dom: Dom, *, rendered: bool) -> Finding | None:
    """Why the page has nothing to read, if so. A `rendered` page is past helping by a browser."""
    if thin.names_a_price:
        return None
    waiting = next(filter(is_waiting, thin.body), None)
    said = f"it says {quoted(waiting.block.text)} and little else" if waiting else None
    blank = all(map(is_waiting, thin.body)) and (bool(waiting) or not _has_content(thin, dom))
    if rendered:
        evidence = said or "it shows no text, even in the browser"
        return Finding("empty_content", evidence) if blank and not _links(thin) else None
    if said and waiting and _stands_for_content(waiting, thin):
        return Finding("needs_browser", said)
    if has_scripts(dom):
        sign = "it has scripts but no text" if blank else _sign_of_shell(thin, dom)
        return Finding("needs_browser", sign) if sign else None
    if not blank or _links(thin):
        return None
    if dom.document.select_one("frame, iframe"):
        return Finding("empty_content", "it only frames another page")
    if thin.page_text.blocks:
        return Finding("needs_browser", "it has a site's frame, but no content")
    return Finding("empty_content", "it shows no text")


def has_scripts(dom: Dom) -> bool:
    return dom.document.select_one(_SCRIPTS) is not None


def has_fallback(thin: ThinPage) -> bool:
    """Some applications send their whole content as well, hidden or in a noscript element."""
    blocks = thin.page_text.within(Zone.NOSCRIPT, Zone.HIDDEN)
    text = sum(b.size for b in blocks if not b.control and "cookie" not in b.text.lower())
    return thin.size < _FEW_LINES and text > _INTRODUCTION


def is_waiting(line: Statement) -> bool:
    """Whether it is "Loading", or a template's placeholder."""
    if line.block.cited or line.size > _FEW_LINES:
        return False
    return bool(line.amounts_to("needs_browser", "titles") or _PLACEHOLDER.search(line.text))


def _links(thin: ThinPage) -> int:
    """The links and buttons of the body, less those that skip within the page."""
    parts = thin.page_text.parts
    skips = sum((part.attr("href") or "").startswith("#") for _, part in parts[:_FEW])
    return max(sum(block.control for block in thin.blocks) - skips, 0)


def _has_content(thin: ThinPage, dom: Dom) -> bool:
    """Whether a page without text in its body is an index or a gallery, or keeps it elsewhere."""
    page_text = thin.page_text
    pictures = sum(part.tag == "img" and bool(part.attr("alt")) for _, part in page_text.parts)
    if max(_links(thin), pictures) >= _FEW:
        return True
    # A small page may be all header, sidebar or dialog, if nothing else waits to be filled.
    elsewhere = [
        block
        for block, holder in zip(page_text.blocks, page_text.holders, strict=True)
        if block.zone in (Zone.FRAME, Zone.OVERLAY) and not block.control
        if not holder.closest(_NO_CONTENT) and "cookie" not in block.text.lower()
    ]
    is_text = sum(block.size for block in elsewhere) > _LINE or (
        len(elsewhere) > 1 and any(block.heading for block in elsewhere)
    )
    return is_text and not has_empty(dom, f"{_ROOTS}, {_HOLDERS}")


def _stands_for_content(waiting: Statement, thin: ThinPage) -> bool:
    """Whether "Loading" holds the place of the content, and not of a widget beside it."""
    shown = [line for line in thin.body if not is_waiting(line)]
    if not any(line.block.heading for line in shown):
        prose = sum(line.size for line in shown if line.block.size > _LINE)
        return _links(thin) <= _MENU and prose <= _INTRODUCTION
    blocks = thin.page_text.blocks
    start, at = blocks.index(thin.lead[0].block), blocks.index(waiting.block)
    if sum(start < after <= at for after, _ in thin.page_text.parts) >= 2 * _FEW:
        return False
    text = [line for line in shown if not line.block.heading]
    if thin.heading and thin.heading.heading == 1 and at == start + 1:
        # It is all that its section has. Other sections are suggestions and the like.
        later = (s.position for s in shown if s.block.heading and s.position > waiting.position)
        section = range(waiting.position, next(later, len(blocks)))
        if sum(line.size for line in text) <= _INTRODUCTION:
            text = [line for line in text if line.position in section]
    return _links(thin) <= _MENU and sum(line.size for line in text) <= 2 * _LINE


def _sign_of_shell(thin: ThinPage, dom: Dom) -> str | None:
    if thin.size > _INTRODUCTION:
        return None
    text = sum(line.size for line in thin.body if not line.block.heading)
    is_headed = thin.has_subject or any(line.block.heading == 1 for line in thin.lead)
    is_bare = text <= _BESIDE_HEADING and _links(thin) <= _MENU
    # A stray line does not fill an application's root, nor a few of them the main element.
    roots = _ROOTS if is_bare or text <= _FEW_LINES else "main"
    if (is_bare or not is_headed) and has_empty(dom, roots):
        return "the element that holds the application is empty"
    if not text and is_headed and _has_only_spinner(thin, dom):
        return "it has a heading and a loading indicator, but no text"
    if thin.lead and not thin.heading and text <= _LINE and _links(thin) <= _MENU:
        # A lone line that trails off, or sits in a splash screen, in whatever language.
        line = thin.lead[0]
        trails_off = line.block.text.endswith(("...", "…")) and line.length <= _FEW_WORDS
        if trails_off or _SPLASH.search(thin.page_text.names_around(line.block)):
            return f"it says {quoted(line.block.text)} and little else"
    if is_forwarded(dom):
        return "a script forwards to another address"
    return content_to_come(thin, dom)


def _has_only_spinner(thin: ThinPage, dom: Dom) -> bool:
    """Whether a spinner or a skeleton stands beside the heading, in place of anything else."""
    page_text = thin.page_text
    if not thin.heading or page_text.fields or len(page_text.parts) >= _FEW:
        return False
    heading = page_text.holders[page_text.blocks.index(thin.heading)]
    holder = heading.closest("main, [role=main], article") or heading.closest("div, section")
    if not holder or holder.select_one("img, iframe, video, canvas"):
        return False
    return any(
        box.attr("aria-busy") == "true" or _SPLASH.search((box.attr("class") or "").lower())
        for box in holder.select("div, span")[:_MENU]
        if dom.number_of(box) not in dom.outline.hidden
    )


def has_empty(dom: Dom, selector: str) -> bool:
    return any(map(_is_empty, dom.body.select(selector)[:_MENU]))


def _is_empty(element: Element) -> bool:
    """A splash screen has a logo at most."""
    return not element.to_text().strip() and len(element.select("img, input")) < _FEW
