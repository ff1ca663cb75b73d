"""Turns a refusing status into a typed failure, and slows its host down if it asks for that.

The body is still stored and read: it may tell a challenge or a maintenance notice from an error.
"""

from scrapy import Request
from scrapy.http import Response

from batchscraper.crawl.backoff import MAX_RETRY_AFTER, retry_after
from batchscraper.crawl.downloader.fetch import Fetch, ResponseError, fetch_of, headers_of
from batchscraper.model.outcomes import outcome_of_status


class BlocksMiddleware:
    """Raises ResponseError for a final response that is neither 2xx nor an expected 304."""

    def process_response(self, request: Request, response: Response) -> Response:
        if not (fetch := fetch_of(request)):
            return response
        note_response(fetch, response)
        unchanged = response.status == 304 and request.meta.get("revalidating")
        if 200 <= response.status < 300 or unchanged:
            return response
        outcome = outcome_of_status(response.status, headers_of(response))
        assert outcome
        raise ResponseError(outcome, response)


def note_response(fetch: Fetch, response: Response) -> None:
    """Tell the host's clock the status, and any Retry-After."""
    if not (host := fetch.scheduling.host):
        return
    if fetch.is_page:
        host.note_status(response.status, fetch.is_retry)
    is_refusal = response.status >= 300 and response.status != 304
    if is_refusal and 0 < (asked := retry_after(headers_of(response)) or 0) <= MAX_RETRY_AFTER:
        host.pause(asked)
