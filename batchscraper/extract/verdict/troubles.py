"""Short pages in words of their own, whose sentences apologise, refuse or report a fault."""

from batchscraper.extract.verdict.cases import TRACE, hints_in
from batchscraper.extract.verdict.finding import Finding, quoted
from batchscraper.extract.verdict.statements import Speech, Statement

# Among equals the earlier wins.
TROUBLES = (
    "region_block",
    "rate_limit",
    "maintenance",
    "access_denied",
    "soft_404",
    "bot_challenge",
    "server_error",
)
_MAX_TEXT = 600
_TROUBLED_SHARE = 0.6
_FEW_WORDS = 5


def trouble_in(speech: Speech) -> Finding | None:
    if not 0 < speech.size <= _MAX_TEXT:
        return None
    troubled = [
        s for s in speech.body if hints_in([s], "any_wall", *TROUBLES) or TRACE.search(s.text)
    ]
    if sum(s.size for s in troubled) < _TROUBLED_SHARE * speech.size:
        return None
    if speech.is_explanatory or speech.names_a_price:
        return None
    statements = [*speech.title, *troubled]
    hints = {kind: len(hints_in(statements, kind)) for kind in TROUBLES}
    traced = any(TRACE.search(s.text) for s in troubled)
    manners = len(hints_in(statements, "any_wall")) + traced
    kind = max(hints, key=hints.__getitem__)
    if not hints[kind] or not _is_enough(sum(hints.values()), manners, troubled, speech):
        return None
    # A reference to quote comes from a firewall more often than from a fault.
    kind = "access_denied" if traced and kind == "server_error" else kind
    telling = max(troubled, key=lambda s: len(hints_in([s], *TROUBLES)))
    return Finding(kind, f"it says {quoted(telling.text)} and little else")


def _is_enough(words: int, manners: int, troubled: list[Statement], speech: Speech) -> bool:
    """An article uses the words of trouble too, but not a notice's manners: sorry, try later."""
    if not speech.heading:
        lone_line = len(speech.body) == 1 and speech.body[0].length <= _FEW_WORDS
        return (lone_line and not speech.page_text.title) or (manners > 0 and words + manners > 2)
    if any(s in troubled for s in speech.lead):
        return manners > 0 or (
            words > 1 and not speech.has_subject and speech.lead[0].length <= _FEW_WORDS
        )
    return not speech.has_subject and manners > 0 and words + manners > 2
