"""Examines an HTML page: at a glance if it has plenty of content, closely if it is thin."""

import re

from turbohtml import Element

from batchscraper.extract.dom import Dom
from batchscraper.extract.page import Page
from batchscraper.extract.verdict import (
    dead_ends,
    forms,
    logins,
    notices,
    paywalls,
    shells,
    troubles,
    vendors,
)
from batchscraper.extract.verdict.addresses import Route
from batchscraper.extract.verdict.finding import CHALLENGES, Finding
from batchscraper.extract.verdict.page_text import PageText, page_text_of
from batchscraper.extract.verdict.phrasebook import size_of
from batchscraper.extract.verdict.statements import Speech, title_parts
from batchscraper.extract.verdict.templates import Template

# In characters of text.
_PLENTY = 2000  # more than a wall has
_LONGEST_WALL = 6000  # unless it is a consent form, or an error page full of suggestions
_LONGEST_OPENING = 30_000
_THIN = 1500
_SHORT = 600
_BLANK = 60

_FEW_PARAGRAPHS = 6
_FEW_LINKS = 15  # a page with fewer is not set in a site's menus
_LINK = re.compile(r"\[[^\[\]]{0,300}\]\([^()\s]{0,2000}\)")


def examine(page: Page, dom: Dom) -> Finding | None:
    route = Route(page.capture)
    found = _wall_in(page, dom, route) or _wall_in_main(page, dom, route)
    detour = route.detour
    if not found and detour and (route.means_to_return or detour.kind == "soft_404"):
        found = detour
    if found and found.kind == "login_wall" and route.asks_for_login:
        found = None
    if not found or found.partial or found.kind in ("needs_browser", "empty_content"):
        return route.bounce() or found
    return found


def _wall_in(page: Page, dom: Dom, route: Route) -> Finding | None:
    content = size_of(_LINK.sub("", page.markdown[: 2 * _LONGEST_WALL]))
    # Most short pages end within any limit, which then need not be worked out.
    walked = _PLENTY if content < _SHORT else 0
    page_text = _page_text(page, dom, walked) if walked else None
    if not page_text and (max_text := _most_text_of_wall(page, dom, route, content)) > walked:
        page_text = _page_text(page, dom, max_text)
    if not page_text:
        return None
    speech = Speech(page_text)
    if speech.size > _LONGEST_WALL:
        return paywalls.paywall_in(speech, dom)
    markup = vendors.markup_of(dom.document) if speech.size <= _THIN else ""
    template = Template(dom, route)
    return (
        _declared_wall(dom, speech, route, template, markup)
        or _wordless_wall(page, dom, speech, route, markup, content)
        or dead_ends.dead_end(speech, route, template)
    )


def _wall_in_main(page: Page, dom: Dom, route: Route) -> Finding | None:
    """A notice that has the main element to itself, however much the site puts around it."""
    has_main = len(page.markdown) >= _SHORT and "main" in dom.outline.tags
    main = dom.body.find("main") if has_main else None
    if not main or len(main.find_all("p", limit=_FEW_PARAGRAPHS)) == _FEW_PARAGRAPHS:
        return None
    if not main.find("h1") or len(main.to_text()) > _SHORT:
        return None
    if not (page_text := _page_text(page, dom, _SHORT, only=main)):
        return None
    speech = Speech(page_text)
    return notices.notice_in(speech, Template(dom, route)) or paywalls.demand_in(speech)


def _page_text(page: Page, dom: Dom, max_text: int, only: Element | None = None) -> PageText | None:
    rendered = page.capture.lane != "http"
    return page_text_of(dom, rendered=rendered, max_text=max_text, only=only)


def _most_text_of_wall(page: Page, dom: Dom, route: Route, content: int) -> int:
    """How much text the page could hold and yet be a wall, going by a glance at it."""
    if paywalls.has_barrier(dom) or paywalls.ends_at_barrier(page.markdown):
        return _LONGEST_OPENING
    if route.detour or (content < _LONGEST_WALL and _may_be_long_wall(page, dom)):
        return _LONGEST_WALL
    # A wall's main content can be anything, such as a script's long input.
    if content < _PLENTY or len(dom.body.find_all("a", limit=_FEW_LINKS)) < _FEW_LINKS:
        return _PLENTY
    return 0


def _may_be_long_wall(page: Page, dom: Dom) -> bool:
    if page.markdown[:_PLENTY].lower().count("cookie") > 1 or paywalls.is_declared(dom):
        return True
    headlines = [dom.title[:300], *(h1.text[:300] for h1 in dom.body.find_all("h1", limit=1))]
    return any(
        part.amounts_to(match.phrase.kind, "says", "titles")
        for headline in headlines
        for part in title_parts(" ".join(headline.split()))
        for match in part.matches
        if match.phrase.tier in ("says", "titles")
    )


def _declared_wall(
    dom: Dom, speech: Speech, route: Route, template: Template, markup: str
) -> Finding | None:
    """A wall that its markup, its words or its form give away."""
    bare = speech.size <= _SHORT and not speech.heading and not speech.page_text.title
    known = vendors.by_markup(markup, bare=bare)
    if known and (known.kind in CHALLENGES or speech.size <= _SHORT or not speech.has_subject):
        # A shop behind a password may say why it is closed.
        why = notices.notice_in(speech, template) if known.kind == "login_wall" else None
        return why if why and why.kind in ("maintenance", "parked") else known
    notice = notices.notice_in(speech, template)
    if notice and notice.kind in ("bot_challenge", "access_denied", "rate_limit"):
        return notice._replace(kind="captcha") if forms.has_captcha(speech, markup) else notice
    paywall = paywalls.paywall_in(speech, dom)
    if paywall and (paywall.partial or not notice or notice.kind == "login_wall"):
        return paywall
    return notice or logins.login_form(speech, route) or forms.lone_captcha(speech, markup)


def _wordless_wall(
    page: Page, dom: Dom, speech: Speech, route: Route, markup: str, content: int
) -> Finding | None:
    """A wall that shows in what the page lacks."""
    detour = route.detour
    if detour and speech.size <= (_BLANK if detour.kind == "maintenance" else _SHORT):
        return detour
    if content > _SHORT and shells.has_fallback(speech):
        return None
    shell = shells.shell_or_empty(speech, dom.document, rendered=page.capture.lane != "http")
    if shell and shell.kind == "needs_browser" and not forms.speaks_of_consent(speech):
        return shells.cookie_test(speech, markup, page.source) or shell
    return forms.consent_form(speech, route) or shell or troubles.trouble_in(speech)
