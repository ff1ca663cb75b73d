"""How an entry ends: its status, its reason, and the queue that says how to fix it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

from batchscraper.model.reasons import REASONS, Queue, Status

HTTP_STATUSES = range(100, 1000)
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
WITH_CONTENT = frozenset({Status.SUCCESS, Status.PARTIAL, Status.INVALID})

_BYTE_RANGE = re.compile(r"bytes[ =]*(\d{1,18})-(\d{1,18})/(\d{1,18})", re.IGNORECASE)


@dataclass(frozen=True)  # with slots, it would be slow to pickle
class Outcome:
    """A status with its reason, its queue and one sentence of detail."""

    status: Status
    reason: str | None
    detail: str | None
    queue: Queue | None

    @classmethod
    def of(cls, status: Status, reason: str | None = None, detail: str | None = None) -> "Outcome":
        """Raises KeyError for a reason that the status does not allow."""
        if reason is None and not REASONS[status]:
            return cls(status, None, detail, None)
        return cls(status, reason, detail, REASONS[status][reason or ""].queue)

    @property
    def is_retried(self) -> bool:
        """Whether another attempt may well succeed, so that a run makes one by itself."""
        return self.queue == Queue.DELIVERY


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


ONLY_A_PART = failed("connection_error", "The server sent only a part of the body; retry later.")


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
    if 200 <= status < 300:
        is_whole = is_whole_range(headers)
        return ONLY_A_PART if is_whole is False or (status == 206 and not is_whole) else None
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


def is_whole_range(headers: Mapping[str, str]) -> bool | None:
    """Whether Content-Range covers the whole body; None if it does not say, or counts no bytes."""
    if not (span := _BYTE_RANGE.fullmatch(headers.get("content-range", "").strip())):
        return None
    first, last, total = map(int, span.groups())
    return (first == 0 and last + 1 >= total) or headers.get("content-length") == str(total)


def _status_line(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)
