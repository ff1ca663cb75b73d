"""Every use of a private Scrapy or Twisted name, and nothing else.

Each is here for want of a public way. tests/crawl/test_compat.py fails when one of the names moves,
or when another module uses one. They are why pyproject.toml gives both libraries upper bounds.
"""

from collections.abc import Callable, Hashable
from contextlib import suppress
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
from twisted.internet._sslverify import ClientTLSOptions
from twisted.internet.ssl import CertificateOptions
from twisted.web.client import Agent, HTTPConnectionPool
from twisted.web.http_headers import InvalidHeaderName
from twisted.web.iweb import IPolicyForHTTPS


def is_closing(engine: ExecutionEngine) -> bool:
    """Whether the spider has begun to close. Scrapy's signal comes only after all downloads end."""
    return engine._slot is not None and engine._slot.closing is not None


def finish_closing_scraper(engine: ExecutionEngine) -> None:
    """A scraper that began to close during an item from start() never notices that item's end."""
    slot = engine.scraper.slot
    if slot is not None and slot.closing is not None and not slot.closing.called:
        engine.scraper._check_if_closing()


def accept_all_host_names() -> None:
    """Let Twisted take the names that IDNA 2008 refuses, as Scrapy's own handler does."""
    _install_twisted_idna_fallbacks()


def tls_policy_from_settings(crawler: Crawler) -> IPolicyForHTTPS:
    """The TLS policy that Scrapy's own handler would use."""
    return _load_context_factory_from_settings(crawler)


def tls_client(options: CertificateOptions, hostname: str) -> Any:
    """As optionsForClientTLS, but with options that are shared, and so loaded only once."""
    return ClientTLSOptions(options._makeTLSConnection, hostname)


class Download(_ScrapyAgent):
    """Scrapy's download of one request, sent through our own agent unless it has a proxy.

    `on_status` gets the status as soon as the head arrives, even if no whole body follows.
    """

    def __init__(self, direct: Agent, on_status: Callable[[int], None], **options: Any) -> None:
        super().__init__(**options)
        self._direct, self._on_status = direct, on_status

    def _get_agent(self, request: Request, timeout: float) -> Agent:
        return super()._get_agent(request, timeout) if request.meta.get("proxy") else self._direct

    def _cb_bodyready(self, txresponse: Any, request: Request) -> Any:
        self._on_status(int(txresponse.code))
        return super()._cb_bodyready(txresponse, request)


class _Parser(_LenientHTTPClientParser):
    """A response parser that accepts the headers that browsers accept."""

    # Twisted stops at 16 kB, which a Content-Security-Policy can exceed.
    MAX_LENGTH = 256 * 1024

    def headerReceived(self, name: bytes, value: bytes) -> None:
        with suppress(InvalidHeaderName):
            super().headerReceived(name, value)


class _Protocol(_LenientHTTP11ClientProtocol):
    def request(self, request: Any) -> Any:
        response = super().request(request)
        assert self._parser
        self._parser.__class__ = _Parser  # as Scrapy does: Twisted offers no way to choose it
        return response


class _Factory(_LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> _Protocol:
        return _Protocol(self._quiescentCallback)


class BoundedPool(HTTPConnectionPool):
    """A pool of at most `max_idle` idle connections. Twisted's keeps some for every host seen."""

    _factory = _Factory

    def __init__(self, reactor: Any, max_idle: int) -> None:
        super().__init__(reactor)
        self._max_idle = max_idle

    def getConnection(self, key: Hashable, endpoint: Any) -> Any:
        connection = super().getConnection(key, endpoint)
        self._forget_if_empty(key)
        return connection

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
