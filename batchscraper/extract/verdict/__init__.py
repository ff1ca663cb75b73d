"""Is this response the page that was asked for? If not, why not."""

from typing import TYPE_CHECKING

from batchscraper.model.outcomes import SUCCESS, Outcome, failed, outcome_of_status

if TYPE_CHECKING:
    from batchscraper.extract.page import Page

__all__ = ["judge"]


def judge(page: "Page") -> Outcome:
    """Success, a partial page behind a paywall, or the failure that the response shows."""
    capture = page.capture
    if refusal := outcome_of_status(capture.http_status, capture.headers):
        return refusal
    if capture.http_status == 204 or not page.markdown.strip():
        return failed("empty_content", "The response holds no text; check the URL.")
    return SUCCESS
