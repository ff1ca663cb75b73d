"""The verdict: whether a response is the page that was requested, and if not, why not."""

from batchscraper.extract.page import Page
from batchscraper.extract.verdict.classifier import Model, packaged_model
from batchscraper.extract.verdict.finding import CHALLENGES, Finding
from batchscraper.extract.verdict.messages import error_message
from batchscraper.extract.verdict.pages import examine
from batchscraper.extract.verdict.vendors import by_headers
from batchscraper.model.outcomes import SUCCESS, Outcome, outcome_of_status
from batchscraper.model.reasons import REASONS, Status

__all__ = ["classify"]


def classify(page: Page, model: Model | None = None) -> Outcome:
    """Success, the opening of a page behind a paywall, or the failure that the response shows.

    `model` replaces the packaged one, for cross-validation.
    """
    status, headers = page.capture.http_status, page.capture.headers
    if announced := by_headers(headers):
        return announced.outcome()
    by_status = outcome_of_status(status, headers)
    if by_status and status in (404, 410):
        return by_status
    model = model or packaged_model()
    found = examine(page, page.dom, model) if page.dom else error_message(page, model)
    if by_status:
        if found and _explains(found, status):
            return Finding(found.kind, f"status {status}, and {found.evidence}").outcome()
        return by_status
    if found:
        return found.outcome()
    if status == 204 or not page.markdown.strip():
        return Finding("empty_content", "the response holds no text").outcome()
    return SUCCESS


def _explains(found: Finding, status: int) -> bool:
    """Whether the body names the cause better than the failing status does."""
    if found.guessed and status >= 500:
        return False  # a guess must not turn an outage into a block
    if found.kind in CHALLENGES:
        return True
    if status in (401, 402, 429, 451):
        return False
    if 500 <= status < 600:
        return found.kind in ("maintenance", "rate_limit")  # whatever else it says, it is retried
    return found.kind == "maintenance" or found.kind in REASONS[Status.BLOCKED]
