"""Every reason that a row can have, declared once with its status, queue and next step.

After a change here, `python -m batchscraper.model.row_schema` updates row.schema.json.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

from batchscraper.model import steps
from batchscraper.model.steps import Step, retry_reason


class Status(StrEnum):
    """How an entry ended."""

    SUCCESS = auto()
    PARTIAL = auto()
    INVALID = auto()
    FAILED = auto()
    BLOCKED = auto()
    REJECTED = auto()
    BUDGET_EXCEEDED = auto()
    PENDING = auto()


class Queue(StrEnum):
    """The kind of fix that a row needs. Only the delivery queue is retried automatically."""

    DELIVERY = auto()
    COLLECTION = auto()
    PARSING = auto()
    QUALITY = auto()


@dataclass(frozen=True, slots=True)
class Reason:
    """The queue and the next step of a reason."""

    queue: Queue | None
    step: Step


_DELIVERY, _COLLECTION = Queue.DELIVERY, Queue.COLLECTION
_TEMPORARY = Reason(_DELIVERY, steps.FETCH_AGAIN)
_BAD_URL = Reason(_COLLECTION, steps.FIX_THE_LIST)
_DENIED = Reason(_COLLECTION, retry_reason("Ask the site for access, then fetch again."))
_PAYWALL = Reason(_COLLECTION, retry_reason("Fetch it as a subscriber.", lane="my-browser"))
_BAD_CONTRACT = Reason(
    Queue.PARSING, steps.reprocess("Fix the contract, and read the stored pages again.")
)
_LEFT_OVER = Reason(None, steps.retry("Carry on."))

REASONS: Mapping[Status, Mapping[str, Reason]] = {
    Status.SUCCESS: {},
    Status.PARTIAL: {
        "paywall": _PAYWALL,
        "more_to_load": Reason(
            _COLLECTION, Step("Run it again with the actions that the row's detail shows.")
        ),
        "truncated": Reason(
            _COLLECTION, Step("Use the text as far as it goes, or download it another way.")
        ),
    },
    Status.INVALID: {
        "parse_error": _BAD_CONTRACT,
        "schema_violation": _BAD_CONTRACT,
        "rule_violation": Reason(
            Queue.QUALITY,
            steps.reprocess("Check the value on the page; if it is right, change the rule."),
        ),
        "price_conflict": Reason(
            Queue.QUALITY, steps.reprocess("Look at the page, and give the price a selector.")
        ),
        "not_a_product": Reason(
            _COLLECTION, Step("Take it off the list, or read its items with the contract listing.")
        ),
        "not_a_listing": Reason(
            _COLLECTION,
            retry_reason("Check the URL; if scripts draw the list, render it.", lane="browser"),
        ),
    },
    Status.FAILED: {
        "timeout": _TEMPORARY,
        "dns_error": _TEMPORARY,
        "connection_error": _TEMPORARY,
        "robots_unreachable": _TEMPORARY,
        "maintenance": _TEMPORARY,
        "browser_unavailable": Reason(
            _DELIVERY, retry_reason("Install Chrome or Chromium, and fetch again.")
        ),
        "http_error": _BAD_URL,  # but delivery for 408 and 5xx: see outcomes.http_error()
        "tls_error": Reason(
            _COLLECTION, retry_reason("Check the certificate; SSL_CERT_FILE adds your own CA.")
        ),
        "too_many_redirects": _BAD_URL,
        "redirected_away": _BAD_URL,
        "catch_all": _BAD_URL,
        "soft_404": _BAD_URL,
        "parked": _BAD_URL,
        "empty_content": Reason(
            _COLLECTION,
            retry_reason("Look at the page; if scripts fill it, render it.", lane="browser"),
        ),
        "action_failed": Reason(
            _COLLECTION, Step("Correct the step that the row's detail names, and run it again.")
        ),
        "needs_browser": Reason(
            _COLLECTION, retry_reason("Render it in a browser.", lane="browser")
        ),
        "sitemap_unreadable": Reason(
            _COLLECTION, Step("Run the sitemap by itself with urls_from, once it can be read.")
        ),
        "too_large": Reason(_COLLECTION, Step("Download it another way.")),
        "unsupported_content": Reason(
            _COLLECTION, Step("Download it another way, or take it off the list.")
        ),
        "internal_error": Reason(
            Queue.PARSING, retry_reason("Fetch it again, and report the fault if it stays.")
        ),
    },
    Status.BLOCKED: {
        "rate_limit": Reason(_DELIVERY, retry_reason("Fetch again, more slowly.", delay="5")),
        "captcha": _DENIED,
        "cloudflare_challenge": _DENIED,
        "bot_challenge": _DENIED,
        "access_denied": _DENIED,
        "login_wall": Reason(_COLLECTION, retry_reason("Fetch it signed in.", lane="my-browser")),
        "consent_wall": Reason(
            _COLLECTION, retry_reason("Answer the notice in your own browser.", lane="my-browser")
        ),
        "paywall": _PAYWALL,
        "region_block": _DENIED,
    },
    Status.REJECTED: {
        "invalid_url": _BAD_URL,
        "robots_disallowed": Reason(
            _COLLECTION, Step("Ask the site for permission, or take it off the list.")
        ),
        "private_address": Reason(
            _COLLECTION, retry_reason("Allow the address if it is yours.", allow_private="ADDRESS")
        ),
        "not_eligible": Reason(_COLLECTION, Step("Nothing, unless the list marks it wrongly.")),
        "ignored": Reason(_COLLECTION, Step("Nothing, unless your middleware ignores it wrongly.")),
    },
    Status.BUDGET_EXCEEDED: {
        "time": _LEFT_OVER,
        "pages": _LEFT_OVER,
        "gate": Reason(None, steps.retry("Fix what stopped the stage, then carry on.")),
        "cancelled": _LEFT_OVER,
    },
    Status.PENDING: {},
}

REASON_NAMES = sorted({name for reasons in REASONS.values() for name in reasons})


def step_for(status: str, reason: str | None, queue: str | None) -> Step:
    """The next step for rows with this outcome."""
    declared = REASONS[Status(status)].get(reason or "")
    if queue == Queue.DELIVERY and not (declared and declared.queue == queue):
        return steps.FETCH_AGAIN
    return declared.step if declared else steps.FIX_THE_LIST
