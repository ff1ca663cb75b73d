"""How an entry ends: its status, its reason, and the queue that says how to fix it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from http import HTTPStatus


class Status(StrEnum):
    SUCCESS = auto()
    PARTIAL = auto()
    INVALID = auto()
    FAILED = auto()
    BLOCKED = auto()
    REJECTED = auto()
    BUDGET_EXCEEDED = auto()
    PENDING = auto()


class Queue(StrEnum):
    DELIVERY = auto()
    COLLECTION = auto()
    PARSING = auto()
    QUALITY = auto()


HTTP_STATUSES = range(100, 1000)
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
WITH_CONTENT = frozenset({Status.SUCCESS, Status.PARTIAL, Status.INVALID})

# The reasons that each status allows, and the queue of each.
REASONS: Mapping[Status, Mapping[str | None, Queue | None]] = {
    Status.SUCCESS: {None: None},
    Status.PARTIAL: dict.fromkeys(["paywall", "truncated"], Queue.COLLECTION),
    Status.INVALID: {
        "parse_error": Queue.PARSING,
        "schema_violation": Queue.PARSING,
        "rule_violation": Queue.QUALITY,
    },
    Status.FAILED: {
        "timeout": Queue.DELIVERY,
        "dns_error": Queue.DELIVERY,
        "connection_error": Queue.DELIVERY,
        "robots_unreachable": Queue.DELIVERY,
        "maintenance": Queue.DELIVERY,
        "browser_unavailable": Queue.DELIVERY,
        "http_error": Queue.COLLECTION,  # but delivery for 408 and 5xx: see http_error()
        "tls_error": Queue.COLLECTION,
        "too_many_redirects": Queue.COLLECTION,
        "redirected_away": Queue.COLLECTION,
        "soft_404": Queue.COLLECTION,
        "parked": Queue.COLLECTION,
        "empty_content": Queue.COLLECTION,
        "needs_browser": Queue.COLLECTION,
        "too_large": Queue.COLLECTION,
        "unsupported_content": Queue.COLLECTION,
        "internal_error": Queue.PARSING,
    },
    Status.BLOCKED: {
        "rate_limit": Queue.DELIVERY,
        "captcha": Queue.COLLECTION,
        "cloudflare_challenge": Queue.COLLECTION,
        "bot_challenge": Queue.COLLECTION,
        "access_denied": Queue.COLLECTION,
        "login_wall": Queue.COLLECTION,
        "consent_wall": Queue.COLLECTION,
        "paywall": Queue.COLLECTION,
        "region_block": Queue.COLLECTION,
    },
    Status.REJECTED: dict.fromkeys(
        ["invalid_url", "robots_disallowed", "private_address", "not_eligible"], Queue.COLLECTION
    ),
    Status.BUDGET_EXCEEDED: dict.fromkeys(["time", "pages", "gate", "cancelled"]),
    Status.PENDING: {None: None},
}


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    reason: str | None
    detail: str | None
    queue: Queue | None

    @classmethod
    def of(cls, status: Status, reason: str | None = None, detail: str | None = None) -> "Outcome":
        """Raises KeyError for a reason that the status does not allow."""
        return cls(status, reason, detail, REASONS[status][reason])


SUCCESS = Outcome.of(Status.SUCCESS)
PENDING = Outcome.of(Status.PENDING, None, "Not finished yet; run the same command to carry on.")


class PageError(Exception):
    """A typed failure: it ends one page's attempt, never the batch."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome


def failed(reason: str, detail: str) -> Outcome:
    return Outcome.of(Status.FAILED, reason, detail)


def blocked(reason: str, detail: str) -> Outcome:
    return Outcome.of(Status.BLOCKED, reason, detail)


def rejected(reason: str, detail: str) -> Outcome:
    return Outcome.of(Status.REJECTED, reason, detail)


def http_error(status: int) -> Outcome:
    answer = f"The server answered {_status_line(status)}"
    if status == 408 or 500 <= status < 600:
        return Outcome(Status.FAILED, "http_error", f"{answer}; retry later.", Queue.DELIVERY)
    advice = "correct the URL or take it off the list" if status in (404, 410) else "check the URL"
    return failed("http_error", f"{answer}; {advice}.")


def outcome_of_status(status: int, headers: Mapping[str, str]) -> Outcome | None:
    """What the status and the (lower-cased) headers say alone; None if the page may be good."""
    if headers.get("cf-mitigated", "").lower() == "challenge":
        return blocked(
            "cloudflare_challenge",
            "Cloudflare sent a challenge (header cf-mitigated); ask the site for access.",
        )
    if status == 206 and not _is_whole(headers.get("content-range", "")):
        return failed("connection_error", "The server sent only a part of the body; retry later.")
    if 200 <= status < 300:
        return None
    if status not in _BLOCKING_STATUSES:
        return http_error(status)
    reason, advice = _BLOCKING_STATUSES[status]
    return blocked(reason, f"The server answered {_status_line(status)}; {advice}.")


_BLOCKING_STATUSES = {
    401: ("login_wall", "send your credentials with the header option"),
    402: ("paywall", "the page needs a subscription"),
    403: ("access_denied", "ask the site for access"),
    429: ("rate_limit", "retry later with a longer delay"),
    451: ("region_block", "the page is withheld from this region"),
}


def _is_whole(content_range: str) -> bool:
    span = re.fullmatch(r"bytes 0-(\d{1,18})/(\d{1,18})", content_range.strip().lower())
    return span is not None and int(span[1]) + 1 == int(span[2])


def _status_line(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)
