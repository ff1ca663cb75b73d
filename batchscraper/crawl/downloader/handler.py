"""The download handler for http and https."""

import logging
from typing import Any, cast

from scrapy import Request
from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from twisted.web.client import Agent
from twisted.web.iweb import IPolicyForHTTPS

from batchscraper.crawl.downloader.connections import BoundedPool, GuardedEndpoints, SharedTrust
from batchscraper.crawl.downloader.fetch import fetch_of
from batchscraper.crawl.spiders.batch import spider_of


class GuardedDownloadHandler(http11.HTTP11DownloadHandler):
    """Raises Twisted's own errors, which say more than Scrapy's: see middlewares.errors."""

    lazy = False

    def __init__(self, crawler: Crawler) -> None:
        from twisted.internet import reactor

        super().__init__(crawler)
        self._run = run = spider_of(crawler).run
        self._pool = BoundedPool(reactor)
        self._pool.maxPersistentPerHost = run.options.per_host
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self._contextFactory = cast(IPolicyForHTTPS, SharedTrust())
        # The attempt's own deadline is the one that counts.
        timeout = run.options.timeout + 1
        self._endpoints = GuardedEndpoints(reactor, run.guard, self._contextFactory, timeout)
        self._direct = Agent.usingEndpointFactory(reactor, self._endpoints, self._pool)
        # Its warnings are about bodies that are too large, which the rows report.
        http11.logger.setLevel(logging.ERROR)

    async def download_request(self, request: Request) -> Response:
        if proxy := self._run.proxies.route(request.url):
            host = urlparse_cached(request).hostname or ""
            await self._endpoints.resolver.check_locally(host, self._run.guard)
            request.meta["proxy"] = proxy.url
            if proxy.authorization:
                request.headers["Proxy-Authorization"] = proxy.authorization
        agent = _Agent(
            contextFactory=self._contextFactory,
            pool=self._pool,
            maxsize=self._default_maxsize,
            fail_on_dataloss=True,
            crawler=self._crawler,
        )
        agent.direct = self._direct
        download = agent.download_request(request)
        if not (fetch := fetch_of(request)):
            return await maybe_deferred_to_future(download)

        def abandon(_: object) -> None:
            download.cancel()

        fetch.answer.add_done_callback(abandon)
        try:
            return await maybe_deferred_to_future(download)
        finally:
            fetch.answer.remove_done_callback(abandon)


class _Agent(http11._ScrapyAgent):
    direct: Any

    def _get_agent(self, request: Request, timeout: float) -> Any:
        return super()._get_agent(request, timeout) if request.meta.get("proxy") else self.direct

    def _cb_bodyready(self, txresponse: Any, request: Request) -> Any:
        if fetch := fetch_of(request):
            fetch.chain.last_status = int(txresponse.code)
        return super()._cb_bodyready(txresponse, request)
