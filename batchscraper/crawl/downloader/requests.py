"""The Scrapy request for a fetch, and the callbacks that hand its answer back to the fetch."""

import logging

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

from batchscraper.crawl.downloader.fetch import Answer, Fetch, ResponseError, attach, fetch_of
from batchscraper.model.outcomes import PageError, failed, rejected
from batchscraper.model.urls import without_credentials

logger = logging.getLogger(__name__)

_MAX_MESSAGE = 300
_VERBATIM_KEY = "verbatim_url"


def request_for(fetch: Fetch) -> Request:
    """The request for a fetch's current hop."""
    url = without_credentials(fetch.download.url)
    return as_hop_of(fetch, Request(url, meta={_VERBATIM_KEY: True}))


def moved_to(request: Request, url: str) -> Request:
    """A copy of the request for a Target's URL, which Scrapy must not escape any further."""
    return request.replace(url=url, meta={**request.meta, _VERBATIM_KEY: True})


def as_hop_of(fetch: Fetch, request: Request) -> Request:
    """Make the request's response or failure the answer to the fetch."""
    request.callback, request.errback, request.dont_filter = _answered, _failed, True
    # One slot for all: Scrapy would keep one in memory for each host.
    request.meta.setdefault("download_slot", "batch")
    attach(request, fetch)
    return request


def ignored(fetch: Fetch, message: str) -> PageError:
    what = "the request" if fetch.is_page else "the request for the site's robots.txt"
    why = " ".join(message.split())[:_MAX_MESSAGE].rstrip(".")
    return PageError(rejected("ignored", f"A middleware ignored {what}{why and f': {why}'}."))


def _answered(response: Response) -> None:
    _fetch(response.request).finish(Answer(response, None))


def _failed(failure: Failure) -> None:
    """Every failure ends here, and from here goes on to become a row."""
    fetch = _fetch(getattr(failure, "request", None))
    error = _as_page_error(failure, fetch)
    fetch.finish(Answer(error.response if isinstance(error, ResponseError) else None, error))


def _as_page_error(failure: Failure, fetch: Fetch) -> PageError:
    error = failure.value
    if isinstance(error, PageError):
        return error
    if isinstance(error, IgnoreRequest):
        return ignored(fetch, str(error))
    if not fetch.answer.done():
        logger.error("A request failed unexpectedly: %s", failure.getTraceback())
    raised = f"raised {type(error).__name__}; see the log."
    if error is fetch.download.handler_error:
        return PageError(failed("connection_error", f"The project's download handler {raised}"))
    return PageError(failed("internal_error", f"The request {raised}"))


def _fetch(request: Request | None) -> Fetch:
    fetch = request and fetch_of(request)
    assert fetch
    return fetch
