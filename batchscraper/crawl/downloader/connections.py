"""Connections that pass the address guard, verify certificates, and are kept in bounded number."""

import asyncio
import os
import sys
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any

import certifi
from scrapy.core.downloader.handlers.http11 import (
    _LenientHTTP11ClientFactory,
    _LenientHTTP11ClientProtocol,
    _LenientHTTPClientParser,
)
from twisted.internet._sslverify import ClientTLSOptions
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import (
    HostnameEndpoint,
    TCP4ClientEndpoint,
    TCP6ClientEndpoint,
    wrapClientTLS,
)
from twisted.internet.interfaces import IReactorPluggableNameResolver, IStreamClientEndpoint
from twisted.internet.ssl import CertificateOptions, platformTrust
from twisted.web.client import URI, HTTPConnectionPool
from twisted.web.http_headers import InvalidHeaderName
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from batchscraper.crawl.downloader.resolver import Resolver
from batchscraper.net.addresses import AddressGuard

_MAX_IDLE_CONNECTIONS = 512


class _Parser(_LenientHTTPClientParser):
    """Takes the headers that browsers take."""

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
    """Twisted's pool keeps connections to every host it has seen, until sockets run out."""

    _factory = _Factory
    cachedConnectionTimeout = 30

    def getConnection(self, key: Hashable, endpoint: Any) -> Any:
        connection = super().getConnection(key, endpoint)
        self._forget_if_empty(key)
        return connection

    def _putConnection(self, key: Hashable, connection: Any) -> None:
        super()._putConnection(key, connection)
        if len(self._timeouts) > _MAX_IDLE_CONNECTIONS:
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


@implementer(IPolicyForHTTPS)
class SharedTrust:
    """Verifies each certificate against one trust store; Scrapy loads it anew for each request."""

    def creatorForNetloc(self, hostname: bytes, port: int) -> ClientTLSOptions:
        name = hostname.decode("ascii").removesuffix(".")
        return ClientTLSOptions(self._options._makeTLSConnection, name)

    @cached_property
    def _options(self) -> CertificateOptions:
        options = CertificateOptions(trustRoot=platformTrust(), fixBrokenPeers=True)
        # OpenSSL reads SSL_CERT_FILE, but finds the system's own store on Linux alone.
        if sys.platform != "linux" and "SSL_CERT_FILE" not in os.environ:
            options.getContext().load_verify_locations(certifi.where())
        return options


class GuardedEndpoints:
    """An agent's endpoint factory. The addresses that were checked are the ones connected to."""

    def __init__(self, reactor: Any, guard: AddressGuard, trust: Any, timeout: float) -> None:
        self.reactor, self.guard, self.trust, self.timeout = reactor, guard, trust, timeout
        self.resolver = Resolver()

    def endpointForURI(self, uri: URI) -> "_GuardedEndpoint":
        return _GuardedEndpoint(self, uri)


@implementer(IStreamClientEndpoint)
class _GuardedEndpoint:
    def __init__(self, endpoints: GuardedEndpoints, uri: URI) -> None:
        self._endpoints, self._uri = endpoints, uri

    def connect(self, protocolFactory: Any) -> Deferred[Any]:
        checked = Deferred.fromFuture(asyncio.ensure_future(self._permitted_addresses()))
        return checked.addCallback(self._connect, protocolFactory)

    async def _permitted_addresses(self) -> list[str]:
        host = self._uri.host.decode("ascii")
        return self._endpoints.guard.permitted(host, await self._endpoints.resolver.addresses(host))

    def _connect(self, addresses: list[str], protocolFactory: Any) -> Deferred[Any]:
        shared, uri = self._endpoints, self._uri
        endpoint: Any
        if len(addresses) == 1:  # setting up a race costs more than the connection
            direct = TCP6ClientEndpoint if ":" in addresses[0] else TCP4ClientEndpoint
            endpoint = direct(shared.reactor, addresses[0], uri.port, shared.timeout)
        else:
            reactor = _ReactorThatKnows(shared.reactor, addresses)
            endpoint = HostnameEndpoint(reactor, "checked", uri.port, shared.timeout)
        if uri.scheme == b"https":
            endpoint = wrapClientTLS(shared.trust.creatorForNetloc(uri.host, uri.port), endpoint)
        connected: Deferred[Any] = endpoint.connect(protocolFactory)
        return connected


@implementer(IReactorPluggableNameResolver)
class _ReactorThatKnows:
    """Lets HostnameEndpoint race the given addresses, and no others, without a second lookup."""

    def __init__(self, reactor: Any, addresses: list[str]) -> None:
        self._reactor, self._addresses = reactor, addresses

    @property
    def nameResolver(self) -> "_ReactorThatKnows":
        return self

    def resolveHostName(self, receiver: Any, name: str, portNumber: int) -> None:
        for address in self._addresses:
            family = IPv6Address if ":" in address else IPv4Address
            receiver.addressResolved(family("TCP", address, portNumber))
        receiver.resolutionComplete()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reactor, name)
