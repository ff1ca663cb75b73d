"""The crawler's HTTP/1.1 client: Scrapy's download code over guarded, pooled connections."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.web.client import Agent

from batchscraper.crawl import compat
from batchscraper.crawl.downloader.endpoints import (
    BindAddress,
    BoundPool,
    GuardedEndpoints,
    SharedTrust,
)
from batchscraper.crawl.downloader.fetch import fetch_of
from batchscraper.net.router import Router

_MAX_IDLE_CONNECTIONS = 512
_IDLE_SECONDS = 30
_CLOSE_SECONDS = 1


class HttpClient:
    """Downloads requests. It raises Twisted's own errors, which say more than Scrapy's wrappers.

    It honours the meta keys `proxy`, `bindaddress`, `download_maxsize` and `download_timeout`. The
    target of a request with a proxy is the caller's to check, with `router.check`.
    """

    def __init__(self, crawler: Crawler, router: Router, per_host: int, timeout: float) -> None:
        from twisted.internet import reactor

        compat.accept_all_host_names()
        self._router = router
        self._crawler, self._reactor = crawler, reactor
        self._connect_seconds = timeout + 1  # the attempt's own deadline is the one that counts
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._bind_address = crawler.settings.get("DOWNLOAD_BIND_ADDRESS")
        verify = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._tls: Any = SharedTrust() if verify else compat.tls_policy_from_settings(crawler)
        self._pool = compat.BoundedPool(reactor, _MAX_IDLE_CONNECTIONS)
        self._pool.maxPersistentPerHost = per_host
        self._pool.cachedConnectionTimeout = _IDLE_SECONDS
        # Its warnings are about bodies that are too large, which the rows report.
        http11.logger.setLevel(logging.ERROR)

    async def download(self, request: Request) -> Response:
        """The download is aborted when its fetch is cancelled or answered otherwise."""
        bind_address = _as_bind_address(request.meta.get("bindaddress") or self._bind_address)
        download = compat.Download(
            self._agent(bind_address),
            partial(_note_status, request),
            contextFactory=self._tls,
            bindAddress=bind_address,
            pool=self._pool,
            maxsize=self._max_bytes,
            fail_on_dataloss=True,
            crawler=self._crawler,
        )
        response = download.download_request(request)
        if not (fetch := fetch_of(request)):
            return await maybe_deferred_to_future(response)

        def abort(_: object) -> None:
            response.cancel()

        fetch.answer.add_done_callback(abort)
        try:
            return await maybe_deferred_to_future(response)
        finally:
            fetch.answer.remove_done_callback(abort)

    async def close(self) -> None:
        """Close the idle connections, without waiting long for a server that does not answer."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_CLOSE_SECONDS):
                await maybe_deferred_to_future(self._pool.closeCachedConnections())

    def _agent(self, bind_address: BindAddress) -> Agent:
        endpoints = GuardedEndpoints(
            self._reactor, self._router, self._tls, self._connect_seconds, bind_address
        )
        pool = BoundPool(self._pool, bind_address)
        agent: Agent = Agent.usingEndpointFactory(self._reactor, endpoints, pool)
        return agent


def _as_bind_address(value: str | tuple[str, int] | None) -> BindAddress:
    if not value:
        return None
    return (value, 0) if isinstance(value, str) else (value[0], value[1])


def _note_status(request: Request, status: int) -> None:
    if fetch := fetch_of(request):
        fetch.chain.last_status = status
