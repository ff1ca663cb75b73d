"""Logins and captchas that their form gives away, in whatever language."""

from batchscraper.extract.verdict.evidence import CAPTCHA, Evidence, scaled
from batchscraper.extract.verdict.finding import CHALLENGES, Finding
from batchscraper.extract.verdict.phrasebook import plain_words
from batchscraper.extract.verdict.statements import ThinPage

# In characters of text.
_FEW_LINES = 200
_LABELS = 30


def weigh_forms(thin: ThinPage, evidence: Evidence, notice: Finding | None) -> Finding | None:
    """The model's `notice`, unless the page is a bare login or captcha, or merely has one."""
    if notice and _is_part_of_page(notice, thin, evidence.facts):
        return None
    if notice and notice.kind != "login_wall":
        return notice
    if evidence.facts["passwords"] == 1 and _has_box_above_content(thin):
        return None
    if notice or thin.size > _FEW_LINES:
        return notice
    return _bare_login(thin, evidence.facts) or _bare_captcha(thin, evidence.facts)


def _is_part_of_page(notice: Finding, thin: ThinPage, facts: dict[str, float]) -> bool:
    """A captcha may guard a form, and talk of cookies is no wall unless it waits for an answer."""
    if notice.kind == "consent_wall":
        return thin.has_subject and bool(facts["phrases of consent"]) and not facts["link text"]
    if notice.kind == "captcha" and not notice.outspoken and _is_newsletter(thin):
        return True
    return notice.kind in CHALLENGES and bool(facts["takes a message"])


def _bare_login(thin: ThinPage, facts: dict[str, float]) -> Finding | None:
    form_is_first = facts["text before form"] <= scaled(_LABELS)
    if facts["passwords"] == 1 and form_is_first:
        return Finding("login_wall", "the page is a password form with little else")
    if not facts["leads to login"]:
        return None
    # Many logins ask for the name first, or only link to the form.
    if facts["fields"] == 1 and form_is_first and not thin.has_subject:
        return Finding("login_wall", "the page is a sign-in form with little else")
    if any(line.amounts_to("login_wall", "labels") for line in thin.lead):
        return Finding("login_wall", "the page only leads to a sign-in form")
    return None


def _bare_captcha(thin: ThinPage, facts: dict[str, float]) -> Finding | None:
    """A form that asks for nothing but the puzzle's answer."""
    if not facts["captcha"] or facts["fields"] > 1 or facts["takes a message"] or thin.has_subject:
        return None
    forms = [part for _, part in thin.page_text.parts if part.tag == "form"]
    if len(forms) == 1 and CAPTCHA.search(html := forms[0].html.lower()) and "mail" not in html:
        return Finding("captcha", "the page is a captcha with little else")
    return None


def _is_newsletter(thin: ThinPage) -> bool:
    """Whether a headed page asks for an email address, and for no password."""
    types = [field.attr("type") for field in thin.page_text.fields]
    return bool(thin.heading) and "email" in types and "password" not in types


def _has_box_above_content(thin: ThinPage) -> bool:
    """Whether a page that its title names has a section after the form, and no word of logins."""
    if not thin.heading or any(line.uses("login_wall") for line in thin.title + thin.body):
        return False
    page_text = thin.page_text
    if set(plain_words(page_text.title).split()).isdisjoint(plain_words(thin.heading.text).split()):
        return False
    end = max(at for at, part in page_text.parts if part is page_text.fields[-1])
    after = [line for line in thin.body if line.block in page_text.blocks[end:]]
    return len(after) > 1 and bool(after[0].block.heading) and after[0].block != thin.heading
