"""What the evidence points to, and how that is told to the user."""

from typing import NamedTuple

from batchscraper.model.outcomes import Outcome
from batchscraper.model.reasons import REASONS, Status

CHALLENGES = frozenset({"cloudflare_challenge", "captcha", "bot_challenge"})

STATUS_KINDS = {
    401: "login_wall",
    403: "access_denied",
    404: "soft_404",
    410: "soft_404",
    429: "rate_limit",
    451: "region_block",
    **dict.fromkeys((500, 502, 503, 504), "server_error"),
}

_ASK = "ask the site for access"
_CORRECT = "correct the URL or take it off the list"
_QUOTE_LENGTH = 90

# For each kind of wall: what it is called, and what to do about it.
_WORDING = {
    "cloudflare_challenge": ("The site sent a Cloudflare challenge", _ASK),
    "captcha": ("The site sent a captcha", _ASK),
    "bot_challenge": ("The site sent a check for bots", _ASK),
    "access_denied": ("The site refused access", _ASK),
    "rate_limit": ("The site is limiting requests", "retry later with a longer delay"),
    "region_block": ("The page is withheld from this region", _ASK),
    "login_wall": ("The site asks for a login", "send your credentials with the header option"),
    "consent_wall": (
        "The site asks for consent first",
        "send the cookie that records yours with the header option",
    ),
    "paywall": (
        "The text is behind a paywall",
        "send a subscriber's cookie with the header option",
    ),
    "soft_404": ("The page does not exist", _CORRECT),
    "redirected_away": ("The site sent another page", _CORRECT),
    "parked": ("The address holds a placeholder, not a site", _CORRECT),
    "maintenance": ("The site is down for maintenance", "retry later"),
    "server_error": ("The site sent an error page", "retry later"),
    "http_error": ("The body is an error message", "check the URL"),
    "needs_browser": ("The content is built by JavaScript", "fetch it in the browser lane"),
    "empty_content": ("The page is empty", "check the URL"),
}


class Finding(NamedTuple):
    """Why a page is not the one requested, with the evidence."""

    kind: str  # a reason, or "server_error"
    evidence: str
    partial: bool = False
    outspoken: bool = True  # false where the page is only built like a wall, and does not say so
    guessed: bool = False  # true where only the model names the kind, with no phrase or clue

    def outcome(self) -> Outcome:
        what, advice = _WORDING[self.kind]
        # An error page sent as 200 passes as maintenance does, and is retried like it.
        reason = "maintenance" if self.kind == "server_error" else self.kind
        status = Status.BLOCKED if reason in REASONS[Status.BLOCKED] else Status.FAILED
        if self.partial:
            status, what = Status.PARTIAL, "Only the opening is outside the paywall"
        return Outcome.of(status, reason, f"{what} ({self.evidence}); {advice}.")


def quoted(text: str) -> str:
    """Page text as it stands in a detail: short, printable and on one line."""
    shown = "".join(filter(str.isprintable, " ".join(text.split())[: _QUOTE_LENGTH + 1]))
    return f'"{shown[:_QUOTE_LENGTH]}…"' if len(shown) > _QUOTE_LENGTH else f'"{shown}"'
