"""Examines an HTML page closely, unless a glance shows that it is no wall."""

from turbohtml import Element

from batchscraper.extract.dom import Dom
from batchscraper.extract.page import Page
from batchscraper.extract.verdict import paywalls, scripts, shells, vendors
from batchscraper.extract.verdict.addresses import Route
from batchscraper.extract.verdict.classifier import Model
from batchscraper.extract.verdict.evidence import evidence_of
from batchscraper.extract.verdict.finding import CHALLENGES, Finding
from batchscraper.extract.verdict.forms import weigh_forms
from batchscraper.extract.verdict.glance import (
    LONGEST_WALL,
    PLENTY,
    content_size,
    most_text_of_wall,
)
from batchscraper.extract.verdict.page_text import page_text_of
from batchscraper.extract.verdict.placeholders import placeholder_in
from batchscraper.extract.verdict.statements import ThinPage

# In characters of text.
_THIN = 1500
_SHORT = 600
_BLANK = 60

_FEW_PARAGRAPHS = 6
_FEW_ELEMENTS = 200


def examine(page: Page, dom: Dom, model: Model) -> Finding | None:
    route = Route(page.capture)
    found = _wall_in(page, dom, route, model) or _wall_in_main(page, dom, route, model)
    detour = route.detour
    if not found and detour and (route.means_to_return or detour.kind == "soft_404"):
        found = detour
    found = found or placeholder_in(page, dom)
    if found and _is_asked_for(found, route):
        found = None
    if not found or found.partial or found.kind in ("needs_browser", "empty_content"):
        return route.bounce() or found
    return found


def thin_page(page: Page, dom: Dom, max_text: int, only: Element | None = None) -> ThinPage | None:
    """The page, or `only` one part, unless it shows more than `max_text` characters."""
    rendered = page.capture.lane != "http"
    page_text = page_text_of(dom, rendered=rendered, max_text=max_text, only=only)
    return ThinPage(page_text) if page_text else None


def searched_markup(thin: ThinPage, dom: Dom) -> str:
    """The markup that signatures and captchas are sought in; none if the page has much text."""
    is_thin = thin.size <= (_THIN if len(dom.outline.tags) <= _FEW_ELEMENTS else _SHORT)
    return vendors.markup_of(dom.document) if is_thin else ""


def _is_asked_for(found: Finding, route: Route) -> bool:
    if found.kind == "login_wall":
        return route.asks_for_login
    return found.kind == "consent_wall" and route.asks_for_policy


def _wall_in(page: Page, dom: Dom, route: Route, model: Model) -> Finding | None:
    content = content_size(page.markdown)
    # Most short pages end within any limit, which then need not be worked out.
    walked = PLENTY if content < _SHORT else 0
    thin = thin_page(page, dom, walked) if walked else None
    if not thin and (max_text := most_text_of_wall(page, dom, route, model, content)) > walked:
        thin = thin_page(page, dom, max_text)
    if not thin:
        return None
    paywall = paywalls.paywall_in(thin, dom)
    if thin.size > LONGEST_WALL:
        return paywall
    markup, notice = searched_markup(thin, dom), None
    if not thin.is_about_something:
        evidence = evidence_of(thin, dom, route, markup)
        notice = weigh_forms(thin, evidence, model.notice_in(evidence))
    notice = _from_vendor(thin, markup, notice)
    if paywall and (paywall.partial or not notice or notice.kind == "login_wall"):
        return paywall
    if content > _SHORT and shells.has_fallback(thin):
        return notice if notice and notice.kind in CHALLENGES else None
    return _notice_or_shell(page, dom, thin, route, notice)


def _from_vendor(thin: ThinPage, markup: str, notice: Finding | None) -> Finding | None:
    """The wall that a vendor's markup or wording names, or else the notice."""
    bare = thin.size <= _SHORT and not thin.heading and not thin.page_text.title
    known = vendors.by_markup(markup, bare=bare)
    if known and (known.kind in CHALLENGES or thin.size <= _SHORT or not thin.has_subject):
        # A shop behind a password may say why it is closed.
        closed = known.kind == "login_wall" and notice and notice.kind in ("maintenance", "parked")
        return notice if closed else known
    return thin.vendor_wording(anywhere=bool(notice)) or scripts.cookie_test(thin, markup) or notice


def _notice_or_shell(
    page: Page, dom: Dom, thin: ThinPage, route: Route, notice: Finding | None
) -> Finding | None:
    # A shell often shows nothing but a cookie banner, or says that the page has moved.
    is_wall = notice and notice.outspoken and notice.kind not in ("needs_browser", "consent_wall")
    if notice and is_wall and not (notice.guessed and scripts.is_forwarded(dom)):
        return notice
    detour = route.detour
    if detour and (notice or thin.size <= (_BLANK if detour.kind == "maintenance" else _SHORT)):
        return detour
    rendered = page.capture.lane != "http"
    if rendered and notice and notice.kind == "needs_browser":
        notice = notice._replace(kind="empty_content")
    return shells.shell_in(thin, dom, rendered=rendered) or notice


def _wall_in_main(page: Page, dom: Dom, route: Route, model: Model) -> Finding | None:
    """A notice that has the main element to itself, however much the site puts around it."""
    has_main = len(page.markdown) >= _SHORT and "main" in dom.outline.tags
    main = dom.body.find("main") if has_main else None
    if not main or len(main.find_all("p", limit=_FEW_PARAGRAPHS)) == _FEW_PARAGRAPHS:
        return None
    if not main.find("h1") or len(main.to_text()) > _SHORT:
        return None
    if not (thin := thin_page(page, dom, _SHORT, only=main)):
        return None
    notice = model.notice_in(evidence_of(thin, dom, route, ""))
    # So much text around it outweighs anything but a notice in so many words.
    is_wall = notice and notice.outspoken and not thin.is_about_something
    return paywalls.demand_in(thin) or (notice if is_wall else None)
