"""Pages whose subject is a form: a captcha, or a request for consent."""

import re

from turbohtml import Element

from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.verdict.addresses import Route
from batchscraper.extract.verdict.finding import Finding
from batchscraper.extract.verdict.statements import Speech, statements_of

# Characters of other text that a page may hold beside its form.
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


def has_captcha(speech: Speech, markup: str) -> bool:
    """A captcha that guards the page, not one that guards a form to fill in."""
    fields = typed_fields(speech)
    return _copies_image(fields) or (
        all(map(_is_for_captcha, fields)) and bool(_WIDGET.search(markup))
    )


def lone_captcha(speech: Speech, markup: str) -> Finding | None:
    if speech.size > _BESIDE_CAPTCHA or speech.is_explanatory or speech.names_a_price:
        return None
    if speech.has_subject and not any(
        s.uses("captcha") or s.uses("bot_challenge") for s in speech.body
    ):
        return None
    shown = "data-sitekey=" in markup and "data-size=invisible" not in markup
    if (shown or typed_fields(speech)) and has_captcha(speech, markup):
        return Finding("captcha", "a captcha is all that the page offers")
    return None


def speaks_of_consent(speech: Speech) -> bool:
    return sum(s.size for s in speech.body if s.uses("consent_wall")) > _BANNER


def consent_form(speech: Speech, route: Route) -> Finding | None:
    """A page that talks of nothing but cookies and consent, and waits for an answer."""
    dialog = statements_of(speech.page_text.within(Zone.OVERLAY)) if not speech.size else []
    statements = speech.body or dialog
    about = {s.block for s in statements if s.uses("consent_wall")}
    if not about or route.asks_for_policy or speech.is_explanatory or speech.names_a_price:
        return None
    rest = {s.block for s in statements} - about
    on_its_own = (
        speech.heading in rest and speech.has_subject and (speech.page_text.title or len(rest) > 1)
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
    if not speech.page_text.fields and not any(block.control for block in speech.page_text.blocks):
        return None
    return Finding("consent_wall", "the page holds nothing but a request for consent")


def _is_for_captcha(field: Element) -> bool:
    return "captcha" in field.html.lower()


def _copies_image(fields: list[Element]) -> bool:
    """Whether the only field is in a form with a captcha's image, whatever the field is called."""
    form = fields[0].closest("form") if len(fields) == 1 and type_of(fields[0]) == "text" else None
    return bool(form and form.select_one('img[src*="captcha" i]'))


def typed_fields(speech: Speech) -> list[Element]:
    return [
        field
        for field in speech.page_text.fields
        if type_of(field) not in _NOT_TYPED_IN and not _SEARCH.search(field.html[:1000])
    ]


def type_of(field: Element) -> str:
    return (field.attr("type") or "text").lower()
