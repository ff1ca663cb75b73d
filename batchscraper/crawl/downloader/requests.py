"""The Scrapy request for a fetch, and the callbacks that hand its answer back to the fetch."""

import logging

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from batchscraper.crawl.downloader.fetch import META_KEY, Answer, Fetch, ResponseError, fetch_of
from batchscraper.model.outcomes import PageError, failed
from batchscraper.model.urls import without_credentials

logger = logging.getLogger(__name__)


def request_for(fetch: Fetch) -> Request:
    """The request for a fetch's current hop."""
    return Request(
        without_credentials(fetch.url),
        callback=_answered,
        errback=_failed,
        # One slot for all: Scrapy would keep one in memory for each host.
        meta={META_KEY: fetch, "download_slot": "batch"},
        dont_filter=True,
    )


def _answered(response: Response) -> None:
    _fetch(response.request).finish(Answer(response, None))


def _failed(failure: Failure) -> None:
    """Every failure ends here, and from here goes on to become a row."""
    error, fetch = failure.value, _fetch(getattr(failure, "request", None))
    if not isinstance(error, PageError):
        if not fetch.answer.done():
            logger.error("A request failed unexpectedly: %s", failure.getTraceback())
        detail = f"The request raised {type(error).__name__}; see the log."
        error = PageError(failed("internal_error", detail))
    fetch.finish(Answer(error.response if isinstance(error, ResponseError) else None, error))


def _fetch(request: Request | None) -> Fetch:
    fetch = request and fetch_of(request)
    assert fetch
    return fetch
