"""Every use of a private Scrapy, Twisted or Playwright name, and nothing else.

Each is here for want of a public way. tests/crawl/test_compat.py fails when one of the names moves,
or when another module uses one. They are why pyproject.toml gives the libraries upper bounds.
"""

from collections.abc import Callable, Hashable
from typing import Any

from scrapy import Request
from scrapy.core.downloader._idna_patch import _install_twisted_idna_fallbacks
from scrapy.core.downloader.contextfactory import _load_context_factory_from_settings
from scrapy.core.downloader.handlers.http11 import (
    _LenientHTTP11ClientFactory,
    _LenientHTTP11ClientProtocol,
    _LenientHTTPClientParser,
    _ScrapyAgent,
)
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from twisted.internet.error import ConnectionDone
from twisted.protocols.tls import TLSMemoryBIOProtocol
from twisted.python.failure import Failure
from twisted.web.client import Agent, HTTPConnectionPool
from twisted.web.http import _DataLoss
from twisted.web.iweb import IPolicyForHTTPS

from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import request_target
from batchscraper.net.http1 import ChunkReader, Head, HeadReader

_FRAMING = frozenset({b"content-length", b"transfer-encoding", b"connection"})


def is_closing(engine: ExecutionEngine) -> bool:
    """Whether the spider has begun to close. Scrapy's signal comes only after all downloads end."""
    return engine._slot is not None and engine._slot.closing is not None


def finish_closing_scraper(engine: ExecutionEngine) -> None:
    """A scraper that began to close during an item from start() never notices that item's end."""
    slot = engine.scraper.slot
    if slot is not None and slot.closing is not None and not slot.closing.called:
        engine.scraper._check_if_closing()


def kill_playwright_driver(context_manager: Any) -> None:
    """Playwright only asks its driver to end, which a hung one never does."""
    context_manager._client._transport._proc.kill()


def accept_all_host_names() -> None:
    """Let Twisted take the names that IDNA 2008 refuses, as Scrapy's own handler does."""
    _install_twisted_idna_fallbacks()


def tls_policy_from_settings(crawler: Crawler) -> IPolicyForHTTPS:
    """The TLS policy that Scrapy's own handler would use."""
    return _load_context_factory_from_settings(crawler)


class Download(_ScrapyAgent):
    """Scrapy's download of one request, sent through our own agent unless it has a proxy.

    `on_status` gets the status as soon as the head arrives, even if no whole body follows.
    """

    def __init__(self, direct: Agent, on_status: Callable[[int], None], **options: Any) -> None:
        super().__init__(**options)
        self._direct, self._on_status = direct, on_status

    def _get_agent(self, request: Request, timeout: float) -> Agent:
        is_proxied = request.meta.get("proxy")
        agent: Any = super()._get_agent(request, timeout) if is_proxied else self._direct
        self._url = url = request.url.partition("#")[0]
        send = agent._requestWithEndpoint

        # Scrapy and Twisted take the URL apart and join it again, which loses a last ? or ;.
        def send_as_written(*arguments: Any, **named: Any) -> Any:
            *others, path = [*arguments, *named.values()]
            return send(*others, (request_target(url) if path.startswith(b"/") else url).encode())

        if url.endswith(("?", ";")) or ";?" in url:
            agent._requestWithEndpoint = send_as_written
        return agent  # type: ignore[no-any-return]

    def _cb_bodydone(self, result: Any, url: str) -> Any:
        return super()._cb_bodydone(result, self._url)

    def _cb_bodyready(self, txresponse: Any, request: Request) -> Any:
        self._on_status(status := int(txresponse.code))
        self._fail_on_dataloss = status < 300  # a redirect or an error needs no whole body
        return super()._cb_bodyready(txresponse, request)


class _Chunks:
    """Our chunk reader, as one of Twisted's transfer decoders."""

    def __init__(self, deliver: Callable[[bytes], None], finish: Callable[[bytes], None]) -> None:
        self._deliver, self._finish, self._reader = deliver, finish, ChunkReader()

    def dataReceived(self, data: bytes) -> None:
        if body := self._reader.feed(data):
            self._deliver(body)
        if self._reader.is_finished:
            self._finish(b"")

    def noMoreData(self) -> None:
        if not self._reader.has_all_data:
            raise _DataLoss


class _Parser(_LenientHTTPClientParser):
    """Twisted's response parser, fed by net/http1.py with a head that it will accept."""

    _transferDecoders: Any = {b"chunked": _Chunks}  # noqa: RUF012
    heads: HeadReader
    connection: Any  # the transport, which `transport` only stands for
    is_unframed = False  # the body ends when the connection does
    was_reset: bool | None = None  # where the reason for the loss does not tell

    def dataReceived(self, data: bytes) -> None:
        self._everReceivedData = True
        try:
            if not self.bodyDecoder and (found := self.heads.feed(data)):
                head, data = found
                self._begin(head)
            if self.bodyDecoder and data:
                self.bodyDecoder.dataReceived(data)
        except PageError:
            self.connection.abortConnection()  # a polite close would go on reading
            raise

    def connectionLost(self, reason: Failure | None = None) -> None:
        if self.is_unframed and self.bodyDecoder and reason:
            was_reset = self.was_reset
            if not reason.check(ConnectionDone) if was_reset is None else was_reset:
                self.bodyDecoder.contentLength = 1  # so that Twisted reports a loss of data
        super().connectionLost(reason)

    def _begin(self, head: Head) -> None:
        self.statusReceived(b"HTTP/%s %d %s" % (head.version, head.status, head.phrase))
        fields = [field for field in head.fields if field[0] not in _FRAMING]
        if head.length is not None:
            fields.append((b"content-length", b"%d" % head.length))
        elif head.is_chunked:
            fields.append((b"transfer-encoding", b"chunked"))
        else:
            self.is_unframed = True
            self._watch_below_tls()
        if not head.keeps_alive:
            fields.append((b"connection", b"close"))
        for name, value in fields:
            self.headerReceived(name, value)
        self.allHeadersReceived()

    def _watch_below_tls(self) -> None:
        """TLS reports a reset just as it does a close without close_notify, which is common."""
        layers = (self.connection, getattr(self.connection, "protocol", None))  # or, in a tunnel
        tls: Any = next((each for each in layers if isinstance(each, TLSMemoryBIOProtocol)), None)
        if tls:
            report = tls.connectionLost

            def note_and_report(reason: Failure) -> None:
                has_closed = tls._lostTLSConnection or reason.check(ConnectionDone)
                self.was_reset = bool(tls._reason) or not has_closed
                report(reason)

            tls.connectionLost = note_and_report


class _Protocol(_LenientHTTP11ClientProtocol):
    def request(self, request: Any) -> Any:
        response = super().request(request)
        parser: Any = self._parser
        parser.__class__ = _Parser  # as Scrapy does: Twisted offers no way to choose it
        parser.heads, parser.connection = HeadReader(), self.transport
        return response


class _Factory(_LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> _Protocol:
        return _Protocol(self._quiescentCallback)


class BoundedPool(HTTPConnectionPool):
    """A pool of at most `max_idle` idle connections. Twisted's keeps some for every host seen."""

    _factory = _Factory
    retryAutomatically = False  # it would send a request past the host's limits

    def __init__(self, reactor: Any, max_idle: int) -> None:
        super().__init__(reactor)
        self._max_idle = max_idle

    def getConnection(self, key: Hashable, endpoint: Any) -> Any:
        connection = super().getConnection(key, endpoint)
        self._forget_if_empty(key)
        return connection

    def connect_anew(self, key: Hashable, endpoint: Any) -> Any:
        return self._newConnection(key, endpoint)

    def _putConnection(self, key: Hashable, connection: Any) -> None:
        super()._putConnection(key, connection)
        if len(self._timeouts) > self._max_idle:
            oldest = next(iter(self._timeouts.values()))
            key, connection = oldest.args
            oldest.cancel()
            self._removeConnection(key, connection)

    def _removeConnection(self, key: Hashable, connection: Any) -> None:
        super()._removeConnection(key, connection)
        self._forget_if_empty(key)

    def _forget_if_empty(self, key: Hashable) -> None:
        if not self._connections.get(key, True):
            del self._connections[key]
