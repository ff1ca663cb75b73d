"""Our download handler for http and https. A project's own takes its place, or falls back on it."""

import asyncio
from typing import Self

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError
from scrapy.http import Response
from twisted.internet import error as network

from batchscraper.crawl import compat
from batchscraper.crawl.component import run_of
from batchscraper.crawl.downloader.connection import Connection, message_of
from batchscraper.crawl.downloader.endpoints import Connector, Destination, Server, SharedTrust
from batchscraper.crawl.downloader.fetch import fetch_of
from batchscraper.crawl.downloader.pooling import ConnectionPool
from batchscraper.crawl.downloader.transfer import Transfer
from batchscraper.crawl.downloader.turns import wait_for_turn
from batchscraper.crawl.run import Run
from batchscraper.crawl.threads import in_daemon_thread
from batchscraper.model.urls import DEFAULT_PORTS, origin_of, request_target
from batchscraper.net.client import Client
from batchscraper.net.proxies import PROXY_AUTHORIZATION
from batchscraper.net.tls import UntrustedError


class GuardedDownloadHandler(BaseDownloadHandler):
    """Downloads over HTTP/1.1, and connects only to addresses that the guard has allowed.

    It honours the meta keys `proxy`, `bindaddress`, `download_maxsize` and `download_timeout`. The
    target of a request with a proxy is the caller's to check, with `router.check`.
    """

    def __init__(self, crawler: Crawler, run: Run) -> None:
        from twisted.internet import reactor

        super().__init__(crawler)
        compat.accept_all_host_names()
        self._blocking = Client(run.options, run.guard)  # for missing certificates
        self._timeout = run.options.timeout
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._bind_address = crawler.settings.get("DOWNLOAD_BIND_ADDRESS")
        verify = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        tls = SharedTrust() if verify else compat.tls_policy_from_settings(crawler)
        # A second more, so that the request's own deadline comes first.
        self._connector = Connector(reactor, run.router, tls, self._timeout + 1)
        self._pool = ConnectionPool(run.options.per_host, run.sockets.idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, run_of(crawler))

    async def download_request(self, request: Request) -> Response:
        """It is sent once more if its failure is no fault of the page's."""
        destination = self._destination_of(request)
        reused = self._pool.take(destination)
        transfer = Transfer(self.crawler, request, self._max_bytes)
        try:
            return await self._send(request, transfer, destination, reused)
        except UntrustedError as error:
            if not await in_daemon_thread(self._blocking.can_trust, request.url, error):
                raise
        except Exception:
            if not (reused and transfer.was_dropped and request.method == "GET"):
                raise
            self._pool.stop_reusing(destination)
            self.crawler.stats.inc_value("downloader/dropped_connection_count")
            if fetch := fetch_of(request):
                await wait_for_turn(self.crawler, fetch)  # the server may have seen the first
        transfer = Transfer(self.crawler, request, self._max_bytes)
        return await self._send(request, transfer, destination, None)

    async def close(self) -> None:
        await self._pool.close()

    def _destination_of(self, request: Request) -> Destination:
        bind = request.meta.get("bindaddress") or self._bind_address or None
        bind_address = bind and ((bind, 0) if isinstance(bind, str) else (bind[0], bind[1]))
        site = Server.of(origin_of(request.url))
        if not (proxy_url := request.meta.get("proxy")):
            return Destination(site, None, None, bind_address)
        proxy = Server.of(proxy_url if "://" in proxy_url else f"http://{proxy_url}")
        if site.scheme == "http":
            return Destination(None, proxy, None, bind_address)
        return Destination(site, proxy, request.headers.get(PROXY_AUTHORIZATION), bind_address)

    async def _send(
        self,
        request: Request,
        transfer: Transfer,
        destination: Destination,
        reused: Connection | None,
    ) -> Response:
        """It ends at the timeout, or when its fetch is called off or answered otherwise."""
        connection = reused or Connection(self._pool.forget)
        seconds = request.meta.get("download_timeout") or self._timeout

        def time_out() -> None:
            # A proxy that takes no connection is down, which says nothing about the page.
            is_proxy_down = destination.proxy and not connection.transport
            error = network.TimeoutError if is_proxy_down else DownloadTimeoutError
            transfer.fail(error(f"No whole answer came in {seconds} seconds."))

        def call_off(_: object) -> None:
            transfer.fail(DownloadCancelledError("The fetch was called off."))

        async def connect_and_send(message: bytes) -> None:
            try:
                await self._connector.connect(connection, destination)
                connection.send(message, transfer)
            except Exception as error:
                transfer.fail(error)

        timer = asyncio.get_running_loop().call_later(seconds, time_out)
        connecting, fetch = None, fetch_of(request)
        if answer := fetch and fetch.answer:
            answer.add_done_callback(call_off)
        try:
            message = _message(request, destination)
            if reused:
                connection.send(message, transfer)
            else:
                connecting = asyncio.create_task(connect_and_send(message))
            return await transfer.response
        finally:
            timer.cancel()
            if answer:
                answer.remove_done_callback(call_off)
            if connecting:
                connecting.cancel()
            self._release(connection, transfer, destination)

    def _release(
        self, connection: Connection, transfer: Transfer, destination: Destination
    ) -> None:
        connection.receiver = None
        if transfer.keeps_alive and connection.is_open:
            self._pool.put(destination, connection)
        elif transfer.is_whole:
            connection.close()
        else:
            connection.abort()


def _message(request: Request, destination: Destination) -> bytes:
    origin = origin_of(request.url)
    site = Server.of(origin)
    host = site.address.removesuffix(f":{DEFAULT_PORTS[site.scheme]}")
    target = request_target(request.url)
    if not destination.site:
        return message_of(request, origin + target, host)
    return message_of(request, target, host, PROXY_AUTHORIZATION if destination.proxy else b"")
