"""Finds the notice that a thin page gives in place of content."""

from collections.abc import Collection

from batchscraper.extract.dom.zones import Zone
from batchscraper.extract.verdict.cases import Case, case_for, status_kind
from batchscraper.extract.verdict.finding import CHALLENGES, Finding
from batchscraper.extract.verdict.page_text import PageText
from batchscraper.extract.verdict.statements import Speech
from batchscraper.extract.verdict.templates import Template

# Among equals the earlier wins: it says more about the cause.
_KINDS = (
    "cloudflare_challenge",
    "captcha",
    "region_block",
    "rate_limit",
    "bot_challenge",
    "maintenance",
    "parked",
    "login_wall",
    "consent_wall",
    "access_denied",
    "soft_404",
    "http_error",
    "server_error",
)
# A general notice gives way to one that names the cause.
_CAUSES = {
    "access_denied": ("captcha", "region_block", "rate_limit", "bot_challenge", "login_wall"),
    "bot_challenge": ("cloudflare_challenge", "captcha"),
    "login_wall": ("maintenance", "parked"),
    "soft_404": ("region_block", "parked"),
    "server_error": _KINDS[:-1],
}

# In characters of text.
_SHORT = 600
_ONE_LINE = 60
_MAX_BLOCKS = 40


def notice_in(speech: Speech, template: Template) -> Finding | None:
    found = _notice_in(speech, template)
    return found if found and not speech.is_explanatory else None


def _notice_in(speech: Speech, template: Template) -> Finding | None:
    if found := _weigh(speech, template):
        return found
    # Where the body shows next to nothing, the notice may be in a dialog, or wait for a script.
    if speech.size <= _ONE_LINE and not speech.has_subject:
        kinds = set(_KINDS) - {"consent_wall", "login_wall"}
        if found := _weigh_with(speech, template, (Zone.FRAME, Zone.OVERLAY), kinds):
            return found
    if speech.size <= (_ONE_LINE if speech.heading else _SHORT) and not speech.names_a_price:
        return _weigh_with(speech, template, (Zone.HIDDEN, Zone.NOSCRIPT), CHALLENGES)
    return None


def _weigh(speech: Speech, template: Template) -> Finding | None:
    spoken = {
        match.phrase.kind
        for statement in (*speech.title, *speech.body)
        for match in statement.matches
        if match.phrase.tier != "hints"
    }
    suspected = {*spoken, *template.clues, *map(status_kind, (*speech.title, *speech.lead))}
    kinds = [kind for kind in _KINDS if kind in suspected]
    cases = [case for kind in kinds if (case := case_for(kind, speech, template))]
    best = _best([case for case in cases if case.proven])
    while best:
        causes = _CAUSES.get(best.kind, ())
        cause = _best([case for case in cases if case.outspoken and case.kind in causes])
        if not cause:
            return Finding(best.kind, best.evidence)
        best = cause
    return None


def _best(cases: list[Case]) -> Case | None:
    return max(cases, key=lambda case: (case.outspoken, case.points), default=None)


def _weigh_with(
    speech: Speech, template: Template, zones: tuple[Zone, ...], kinds: Collection[str]
) -> Finding | None:
    """Weighs the page again, with other parts of it taken for its body."""
    page_text = speech.page_text
    blocks = [block for block in page_text.within(Zone.BODY, *zones) if not block.control]
    if len(blocks) > _MAX_BLOCKS or all(block.zone is Zone.BODY for block in blocks):
        return None
    wider = PageText(
        page_text.title, [block._replace(zone=Zone.BODY) for block in blocks], page_text.fields
    )
    found = _weigh(Speech(wider), template)
    return found if found and found.kind in kinds else None
