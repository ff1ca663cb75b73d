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
from twisted.internet.defer import CancelledError
from twisted.web.client import Agent, RequestTransmissionFailed, ResponseNeverReceived

from batchscraper.crawl import compat
from batchscraper.crawl.downloader.endpoints import GuardedEndpoints, SharedTrust
from batchscraper.crawl.downloader.fetch import fetch_of
from batchscraper.crawl.downloader.pooling import BindAddress, Pool, PoolView
from batchscraper.crawl.downloader.turns import wait_for_turn
from batchscraper.crawl.run import Run
from batchscraper.crawl.threads import in_daemon_thread
from batchscraper.net.client import Client
from batchscraper.net.tls import UntrustedError

_CLOSE_SECONDS = 1


class HttpClient:
    """Downloads requests. It raises Twisted's own errors, which say more than Scrapy's wrappers.

    It honours the meta keys `proxy`, `bindaddress`, `download_maxsize` and `download_timeout`. The
    target of a request with a proxy is the caller's to check, with `router.check`.
    """

    def __init__(self, crawler: Crawler, run: Run) -> None:
        from twisted.internet import reactor

        compat.accept_all_host_names()
        self._router = run.router
        self._blocking = Client(run.options, run.guard)  # for missing certificates
        self._crawler, self._reactor = crawler, reactor
        self._connect_seconds = run.options.timeout + 1  # the attempt's own deadline counts
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._bind_address = crawler.settings.get("DOWNLOAD_BIND_ADDRESS")
        verify = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._tls: Any = SharedTrust() if verify else compat.tls_policy_from_settings(crawler)
        self._pool = Pool(reactor, run.options.per_host, run.sockets.idle)
        # Its warnings are about bodies that are too large, which the rows report.
        http11.logger.setLevel(logging.ERROR)

    async def download(self, request: Request) -> Response:
        """The download is aborted when its fetch is cancelled or answered otherwise."""
        bind_address = _as_bind_address(request.meta.get("bindaddress") or self._bind_address)
        pool = PoolView(self._pool, bind_address, may_reuse=True)
        try:
            return await self._send(request, pool, bind_address)
        except (ResponseNeverReceived, RequestTransmissionFailed) as error:
            if not await self._prepare_second_try(request, pool, error.reasons[0].value):
                raise
        pool = PoolView(self._pool, bind_address, may_reuse=False)
        return await self._send(request, pool, bind_address)

    async def _prepare_second_try(self, request: Request, pool: PoolView, cause: object) -> bool:
        """Whether the failure is no fault of the page's, and a new connection will do better."""
        if isinstance(cause, UntrustedError):
            return await in_daemon_thread(self._blocking.can_trust, request.url, cause)
        if not pool.has_reused or request.method != "GET" or isinstance(cause, CancelledError):
            return False
        pool.stop_reusing()
        self._crawler.stats.inc_value("downloader/dropped_connection_count")
        if fetch := fetch_of(request):
            await wait_for_turn(self._crawler, fetch)  # the server may have seen the first
        return True

    async def _send(self, request: Request, pool: PoolView, bind_address: BindAddress) -> Response:
        download = compat.Download(
            self._agent(pool, bind_address),
            partial(_note_status, request),
            contextFactory=self._tls,
            bindAddress=bind_address,
            pool=pool,
            maxsize=self._max_bytes,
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

    def _agent(self, pool: PoolView, bind_address: BindAddress) -> Agent:
        endpoints = GuardedEndpoints(
            self._reactor, self._router, self._tls, self._connect_seconds, bind_address
        )
        agent: Agent = Agent.usingEndpointFactory(self._reactor, endpoints, pool)
        return agent


def _as_bind_address(value: str | tuple[str, int] | None) -> BindAddress:
    if not value:
        return None
    return (value, 0) if isinstance(value, str) else (value[0], value[1])


def _note_status(request: Request, status: int) -> None:
    if fetch := fetch_of(request):
        fetch.chain.last_status = status
