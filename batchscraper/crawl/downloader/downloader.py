"""Scrapy's downloader, made to keep every request tied to its fetch.

It surrounds the middlewares, so it is the one place that sees a request beside whatever they make
of it. A request that a middleware returns skips all other middlewares, ours included.
"""

import asyncio
from functools import partial
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred, fail
from twisted.python.failure import Failure

from batchscraper.crawl.component import run_of
from batchscraper.crawl.downloader.dispatch import HandlerDispatcher
from batchscraper.crawl.downloader.fetch import Answer, Fetch, RefusalError, fetch_of
from batchscraper.crawl.downloader.hops import next_hop
from batchscraper.crawl.downloader.requests import as_hop_of, ignored
from batchscraper.crawl.downloader.turns import wait_for_turn
from batchscraper.crawl.downloader.watchdog import Watchdog
from batchscraper.crawl.run import Run
from batchscraper.crawl.shortcuts import has_projects_middlewares

_Result = Response | Request | Failure


class FetchDownloader(Downloader):
    """The downloader. It makes any request that a middleware returns its fetch's next hop."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        run: Run = run_of(crawler)  # Scrapy builds a downloader without from_crawler
        dispatcher: Any = HandlerDispatcher(crawler, run, self.handlers, self.active)
        self.handlers = dispatcher
        self._timeout = run.options.timeout
        self._has_plugins = has_projects_middlewares(crawler, "DOWNLOADER_MIDDLEWARES")

    def needs_backout(self) -> bool:
        return False  # the scheduler keeps the limits

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
        if not (fetch := fetch_of(request)):
            return super().fetch(request)
        if fetch.scheduling.refusal:
            # No middleware sees it, so none can retry it or blame a proxy.
            return fail(RefusalError(fetch.scheduling.refusal))
        fetch.download.note_sent(request.url, fetch.scheduling.seconds_used)
        fetch.download.depth += 1
        is_again = request in self.active
        result: Deferred[Any]
        if self._has_plugins:
            result = super().fetch(request)
            Watchdog(result, fetch, self._timeout)
        else:
            result = Deferred.fromFuture(asyncio.create_task(self._fetch_without_slot(request)))
        return result.addBoth(self._tie_to_fetch, request, fetch, is_again)

    async def _fetch_without_slot(self, request: Request) -> Response | Request:
        """The scheduler keeps the limits, so only a project's middleware has a use for slots."""
        self.active.add(request)
        try:
            return await self.middleware.download_async(self._to_handler, request)
        finally:
            self.active.remove(request)

    async def _to_handler(self, request: Request) -> Response:
        send = partial(self.signals.send_catch_log, request=request, spider=self.crawler.spider)
        send(signals.request_reached_downloader)
        try:
            response = await self.handlers.download_request_async(request)
            send(signals.response_downloaded, response=response)
            return response
        finally:
            send(signals.request_left_downloader)

    def _tie_to_fetch(self, result: _Result, request: Request, fetch: Fetch, is_again: bool) -> Any:
        fetch.download.depth -= 1
        if is_again:
            self.active.add(request)  # for the outer call to remove
        as_hop_of(fetch, request)  # a middleware may have changed its callbacks
        if isinstance(result, Request):
            hop = next_hop(fetch, request, result)
            if fetch.download.depth:  # engine.download_async() would send it past the scheduler
                return deferred_from_coro(self._once_allowed(fetch, hop))
            asyncio.get_running_loop().call_soon(_end_if_dropped, fetch, fetch.scheduling.leave)
            return hop
        if isinstance(result, Response):
            result.request = request  # Scrapy calls back the request that the response names
        if fetch.download.is_adopted and fetch.is_page:
            fetch.download.is_adopted = False
            return deferred_from_coro(self._once_allowed(fetch, result))
        return result

    async def _once_allowed(self, fetch: Fetch, result: _Result) -> _Result:
        await wait_for_turn(self.crawler, fetch)
        if isinstance(result, Failure):
            result.raiseException()
        return result


def _end_if_dropped(fetch: Fetch, place: object) -> None:
    """A `request_scheduled` handler can drop a hop with no errback; it then keeps its old place."""
    if place and fetch.scheduling.leave is place:
        fetch.finish(Answer(None, ignored(fetch, "it was dropped when it was scheduled")))
