"""Pages whose subject is a form: a login, a captcha, a request for consent."""

import re

from turbohtml import Element

from batchscraper.extract.verdict.addresses import Route
from batchscraper.extract.verdict.finding import Finding
from batchscraper.extract.verdict.statements import Speech, Statement, statements_of
from batchscraper.extract.verdict.zones import Zone

# Characters of other text that a page may hold beside its form.
_BESIDE_NAMED_FORM = 1500
_BESIDE_UNHEADED_FORM = 300
_NEXT_TO_NOTHING = 15
_BESIDE_CAPTCHA = 300
_CONSENT_SHARE = 0.7
_BANNER = 400  # the text of a cookie banner seldom is longer

_NOT_TYPED_IN = ("hidden", "submit", "button", "image", "checkbox", "radio", "reset", "search")
_SEARCH = re.compile(r'(?:name|id|class)="(?:[qs]"|query|keyword|[^"]{0,40}search)')
_WIDGET = re.compile(
    r"g-recaptcha|h-captcha|cf-turnstile|frc-captcha|geetest|smart-captcha|funcaptcha|arkoselabs"
    r"|captcha-container|altcha-widget"
    r"|(?:src|name|action|id)=[^ ]{0,100}captcha(?!/(?:api|enterprise)\.js)"
)


def login_form(speech: Speech, route: Route) -> Finding | None:
    """A login form that stands in place of the page, not a login box beside it."""
    fields = _typed_fields(speech)
    passwords = [field for field in fields if _type_of(field) == "password"]
    headlines = [*speech.lead, *speech.title]
    headed = any(s.amounts_to("login_wall", "labels", "says", "titles") for s in headlines)
    other = sum(s.size for s in speech.body if not s.block.heading and not _is_about_login(s))
    if not passwords:
        # Many logins ask for the name first, or only offer other sites' accounts.
        offers = fields or any(s.uses("login_wall", "hints") for s in _controls(speech))
        if headed and offers and other <= _BESIDE_UNHEADED_FORM:
            return Finding("login_wall", "the page is a sign-in form")
        return None
    if len(passwords) == 2 and len(fields) > 3 and not (headed or route.moved):
        return None  # a form to register with
    on_topic = speech.heading is None or any(map(_is_about_login, speech.lead))
    if headed or (route.moved and route.means_to_return):
        room = _BESIDE_NAMED_FORM
    elif speech.is_explanatory or speech.names_a_price:
        return None
    elif (
        not on_topic
        and not route.led_elsewhere
        and not any(s.uses("login_wall", "says") for s in speech.body)
    ):
        room = _NEXT_TO_NOTHING
    else:
        mentioned = any(s.uses("login_wall", "labels") for s in headlines)
        room = _BESIDE_NAMED_FORM // 2 if mentioned else _BESIDE_UNHEADED_FORM
    if other > room:
        return None
    led = f"it redirected to {route.final.shown}, " if route.moved else "the page is "
    return Finding("login_wall", f"{led}a password form with little else")


def has_captcha(speech: Speech, markup: str) -> bool:
    """A captcha that guards the page, not one that guards a form to fill in."""
    return all(map(_is_for_captcha, _typed_fields(speech))) and bool(_WIDGET.search(markup))


def lone_captcha(speech: Speech, markup: str) -> Finding | None:
    if speech.size > _BESIDE_CAPTCHA or speech.is_explanatory or speech.names_a_price:
        return None
    if speech.has_subject and not any(
        s.uses("captcha") or s.uses("bot_challenge") for s in speech.body
    ):
        return None
    shown = "data-sitekey=" in markup and "data-size=invisible" not in markup
    if (shown or _typed_fields(speech)) and has_captcha(speech, markup):
        return Finding("captcha", "a captcha is all that the page offers")
    return None


def speaks_of_consent(speech: Speech) -> bool:
    return sum(s.size for s in speech.body if s.uses("consent_wall")) > _BANNER


def consent_form(speech: Speech, route: Route) -> Finding | None:
    """A page that talks of nothing but cookies and consent, and waits for an answer."""
    if route.asks_for_policy or speech.is_explanatory or speech.names_a_price:
        return None
    dialog = statements_of(speech.outline.within(Zone.OVERLAY)) if not speech.size else []
    statements = speech.body or dialog
    about = {s.block for s in statements if s.uses("consent_wall")}
    rest = {s.block for s in statements} - about
    on_its_own = (
        speech.heading in rest and speech.has_subject and (speech.outline.title or len(rest) > 1)
    )
    if on_its_own and sum(block.size for block in about) < _BANNER:
        return None  # a small page under a banner
    if len({match.phrase for s in statements for match in s.uses("consent_wall")}) < 3:
        return None
    said = sum(block.size for block in about)
    if said < 80 or said < _CONSENT_SHARE * (said + sum(block.size for block in rest)):
        return None
    if any(s.uses("policy") for s in (*speech.title, *speech.lead) if s.block.heading):
        return None
    if not speech.outline.fields and not any(block.control for block in speech.outline.blocks):
        return None
    return Finding("consent_wall", "the page holds nothing but a request for consent")


def _is_about_login(statement: Statement) -> bool:
    return bool(statement.uses("login_wall") or statement.uses("needs_browser", "says"))


def _is_for_captcha(field: Element) -> bool:
    return "captcha" in field.html.lower()


def _controls(speech: Speech) -> list[Statement]:
    return [Statement(block.text, block) for block in speech.blocks if block.control][:30]


def _typed_fields(speech: Speech) -> list[Element]:
    return [
        field
        for field in speech.outline.fields
        if _type_of(field) not in _NOT_TYPED_IN and not _SEARCH.search(field.html[:1000])
    ]


def _type_of(field: Element) -> str:
    return (field.attr("type") or "text").lower()
