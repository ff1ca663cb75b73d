"""Pages whose subject is a login, whether it asks for a password, a name or a click."""

from turbohtml import Element

from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.verdict.addresses import Route, names_login
from batchscraper.extract.verdict.finding import Finding
from batchscraper.extract.verdict.forms import type_of, typed_fields
from batchscraper.extract.verdict.phrasebook import fold
from batchscraper.extract.verdict.statements import Speech, Statement

# Characters of other text that a page may hold beside its form.
_BESIDE_NAMED_FORM = 1500
_BESIDE_UNHEADED_FORM = 300
_NEXT_TO_NOTHING = 15
_FIELD_LABELS = 30


def login_form(speech: Speech, route: Route) -> Finding | None:
    """A login form that stands in place of the page, not a login box beside it."""
    fields = typed_fields(speech)
    passwords = [field for field in fields if type_of(field) == "password"]
    headlines = [*speech.lead, *speech.title]
    headed = any(s.amounts_to("login_wall", "labels", "says", "titles") for s in headlines)
    other = sum(s.size for s in speech.body if not s.block.heading and not _is_about_login(s))
    if not passwords:
        # Many logins ask for the name first, or only offer other sites' accounts.
        offers = fields or any(s.uses("login_wall", "hints") for s in _controls(speech))
        if other > _BESIDE_UNHEADED_FORM:
            return None
        if (headed and (offers or _links_to_login(speech))) or _asks_for_name(speech, fields):
            return Finding("login_wall", "the page is a sign-in form")
        return None
    if len(passwords) == 2 and len(fields) > 3 and not (headed or route.moved):
        return None  # a form to register with
    mentioned = any(s.uses("login_wall", "labels") for s in headlines)
    on_topic = mentioned or speech.heading is None or any(map(_is_about_login, speech.lead))
    subheaded = any(
        s.block.heading and s.amounts_to("login_wall", "labels") for s in speech.body[:3]
    )
    if headed or (route.moved and route.means_to_return):
        room = _BESIDE_NAMED_FORM
    elif speech.is_explanatory or speech.names_a_price:
        return None
    elif (subheaded or _is_untitled(speech)) and _comes_first(passwords[0], speech):
        room = _BESIDE_NAMED_FORM // 2
    elif (
        not on_topic
        and not route.led_elsewhere
        and not any(s.uses("login_wall", "says") for s in speech.body)
    ):
        room = _NEXT_TO_NOTHING
    else:
        room = _BESIDE_NAMED_FORM // 2 if mentioned else _BESIDE_UNHEADED_FORM
    if other > room:
        return None
    led = f"it redirected to {route.final.shown}, " if route.moved else "the page is "
    return Finding("login_wall", f"{led}a password form with little else")


def _links_to_login(speech: Speech) -> bool:
    links = [part for _, part in speech.page_text.parts if part.tag == "a"]
    return any(names_login(link.attr("href") or "") for link in links[:30])


def _asks_for_name(speech: Speech, fields: list[Element]) -> bool:
    """Whether its one field is marked as the first step of a login."""
    if len(fields) != 1 or speech.has_subject or not _comes_first(fields[0], speech):
        return False
    form = fields[0].closest("form")
    return "username" in (fields[0].attr("autocomplete") or "") or bool(
        form and names_login(form.attr("action") or "")
    )


def _comes_first(field: Element, speech: Speech) -> bool:
    """Whether a field follows the main heading with no prose between, and so is its subject."""
    if not speech.heading:
        return False
    blocks = speech.page_text.blocks
    start = blocks.index(speech.heading) + 1
    end = next(at for at, part in speech.page_text.parts if part is field)
    between = [b for b in blocks[start:end] if b.zone is Zone.BODY and not (b.control or b.heading)]
    # Under a site's name, a login box may come before the heading that the title gives.
    title = fold(speech.page_text.title)
    titled = any(b.heading and fold(b.text) in title for b in blocks[end:] if b.zone is Zone.BODY)
    return start <= end and sum(block.size for block in between) <= _FIELD_LABELS and not titled


def _is_untitled(speech: Speech) -> bool:
    """Whether the title has no word of the main heading, which then names no site or subject."""
    heading = fold(speech.heading.text).split() if speech.heading else ()
    return not speech.has_subject and set(fold(speech.page_text.title).split()).isdisjoint(heading)


def _is_about_login(statement: Statement) -> bool:
    return bool(statement.uses("login_wall") or statement.uses("needs_browser", "says"))


def _controls(speech: Speech) -> list[Statement]:
    return [Statement(block.text, block) for block in speech.blocks if block.control][:30]
