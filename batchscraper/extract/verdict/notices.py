"""Finds the notice that a thin page gives in place of content."""

from collections.abc import Collection

from batchscraper.extract.verdict.cases import TRACE, Case, case_for, hints_in, status_kind
from batchscraper.extract.verdict.finding import CHALLENGES, Finding, quoted
from batchscraper.extract.verdict.outline import Outline
from batchscraper.extract.verdict.statements import Speech
from batchscraper.extract.verdict.templates import Template
from batchscraper.extract.verdict.zones import Zone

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
_TROUBLES = (
    "access_denied",
    "soft_404",
    "server_error",
    "bot_challenge",
    "rate_limit",
    "maintenance",
)

# In characters of text.
_SHORT = 600
_ONE_LINE = 60
_TROUBLED_SHARE = 0.7
_MAX_BLOCKS = 40
_FEW_WORDS = 5


def notice_in(speech: Speech, template: Template) -> Finding | None:
    if speech.is_explanatory:
        return None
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


def trouble_in(speech: Speech) -> Finding | None:
    """A short page in words of its own, whose sentences apologise, refuse or report a fault."""
    if not 0 < speech.size <= _SHORT or speech.is_explanatory or speech.names_a_price:
        return None
    troubled = [
        s for s in speech.body if hints_in([s], "any_wall", *_TROUBLES) or TRACE.search(s.text)
    ]
    if sum(s.size for s in troubled) < _TROUBLED_SHARE * speech.size:
        return None
    if speech.has_subject and not any(s in troubled for s in speech.lead):
        return None
    statements = [*speech.title, *troubled]
    hints = {kind: len(hints_in(statements, kind)) for kind in _TROUBLES}
    traced = any(TRACE.search(s.text) for s in troubled)
    kind = max(hints, key=hints.__getitem__)
    signs = sum(hints.values()) + len(hints_in(statements, "any_wall")) + traced
    lone_line = (
        sum(s.length for s in speech.body) <= _FEW_WORDS
        and not speech.outline.title
        and not speech.heading
    )
    if not hints[kind] or signs < (1 if lone_line else 3):
        return None
    # A reference to quote comes from a firewall more often than from a fault.
    kind = "access_denied" if traced and kind == "server_error" else kind
    telling = max(troubled, key=lambda s: len(hints_in([s], *_TROUBLES)))
    return Finding(kind, f"it says {quoted(telling.text)} and little else")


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
    outline = speech.outline
    blocks = [block for block in outline.within(Zone.BODY, *zones) if not block.control]
    if len(blocks) > _MAX_BLOCKS or all(block.zone is Zone.BODY for block in blocks):
        return None
    wider = Outline(
        outline.title, [block._replace(zone=Zone.BODY) for block in blocks], outline.fields
    )
    found = _weigh(Speech(wider), template)
    return found if found and found.kind in kinds else None
