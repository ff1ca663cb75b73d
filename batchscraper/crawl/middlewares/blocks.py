"""Turns a refusing status into a typed failure, and makes its host's clock heed it.

The body is still stored and read: it may tell a challenge or a maintenance notice from an error.
"""

from scrapy import Request
from scrapy.http import Response

from batchscraper.crawl.backoff import MAX_RETRY_AFTER, retry_after
from batchscraper.crawl.downloader.fetch import ResponseError, fetch_of, headers_of
from batchscraper.model.outcomes import outcome_of_status


class BlocksMiddleware:
    def process_response(self, request: Request, response: Response) -> Response:
        if not (fetch := fetch_of(request)):
            return response
        if fetch.ticket.host and fetch.is_page:
            fetch.ticket.host.note_status(response.status, fetch.is_retry)
        unchanged = response.status == 304 and request.meta.get("revalidating")
        if 200 <= response.status < 300 or unchanged:
            return response
        headers = headers_of(response)
        if fetch.ticket.host and 0 < (asked := retry_after(headers) or 0) <= MAX_RETRY_AFTER:
            fetch.ticket.host.pause(asked)
        outcome = outcome_of_status(response.status, headers)
        assert outcome
        raise ResponseError(outcome, response)
