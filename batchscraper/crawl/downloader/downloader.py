"""Scrapy's downloader, made to keep every request tied to its fetch.

It surrounds the middlewares, so it is the one place that sees a request beside whatever they make
of it. A request that a middleware returns skips all other middlewares, ours included.
"""

import asyncio
from typing import Any

from scrapy import Request, Spider
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.defer import Deferred, fail

from batchscraper.crawl.component import run_of
from batchscraper.crawl.downloader.dispatch import HandlerDispatcher
from batchscraper.crawl.downloader.fetch import Answer, Fetch, RefusalError, fetch_of
from batchscraper.crawl.downloader.hops import next_hop
from batchscraper.crawl.downloader.requests import ignored
from batchscraper.crawl.run import Run


class FetchDownloader(Downloader):
    """The downloader. It makes any request that a middleware returns its fetch's next hop."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        run: Run = run_of(crawler)  # Scrapy builds a downloader without from_crawler
        dispatcher: Any = HandlerDispatcher(crawler, run, self.handlers)
        self.handlers = dispatcher

    def needs_backout(self) -> bool:
        return False  # the scheduler keeps the limits

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
        if not (fetch := fetch_of(request)):
            return super().fetch(request)
        if fetch.ticket.refusal:
            # No middleware sees it, so none can retry it or blame a proxy.
            return fail(RefusalError(fetch.ticket.refusal))
        fetch.chain.note_sent(fetch.ticket.seconds_used)
        return super().fetch(request).addCallback(_tie_to_fetch, request, fetch)


def _tie_to_fetch(result: Response | Request, request: Request, fetch: Fetch) -> Response | Request:
    if isinstance(result, Response):
        result.request = request  # Scrapy calls back the request that the response names
        return result
    hop = next_hop(fetch, request, result)
    asyncio.get_running_loop().call_soon(_end_if_dropped, fetch, fetch.ticket.leave)
    return hop


def _end_if_dropped(fetch: Fetch, place: object) -> None:
    """A `request_scheduled` handler can drop a hop with no errback; it then keeps its old place."""
    if place and fetch.ticket.leave is place:
        fetch.finish(Answer(None, ignored(fetch, "it was dropped when it was scheduled")))
