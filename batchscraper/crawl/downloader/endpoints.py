"""Twisted connections that go where the Router allows, and verify certificates."""

import asyncio
import os
import sys
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import certifi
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
from twisted.web.iweb import IAgentEndpointFactory, IPolicyForHTTPS
from zope.interface import implementer

from batchscraper.crawl import compat
from batchscraper.net.router import Route, Router

BindAddress = tuple[str, int] | None


@implementer(IPolicyForHTTPS)
class SharedTrust:
    """A TLS policy with one trust store for all connections; Scrapy loads it for each request."""

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return compat.tls_client(self._options, hostname.decode("ascii").removesuffix("."))

    @cached_property
    def _options(self) -> CertificateOptions:
        options = CertificateOptions(trustRoot=platformTrust(), fixBrokenPeers=True)
        # OpenSSL reads SSL_CERT_FILE, but finds the system's own store on Linux alone.
        if sys.platform != "linux" and "SSL_CERT_FILE" not in os.environ:
            options.getContext().load_verify_locations(certifi.where())
        return options


@implementer(IAgentEndpointFactory)
@dataclass(frozen=True)
class GuardedEndpoints:
    """An agent's endpoint factory, whose endpoints connect only to the Router's addresses."""

    reactor: Any
    router: Router
    tls: Any
    timeout: float
    bind_address: BindAddress

    def endpointForURI(self, uri: URI) -> "_GuardedEndpoint":
        return _GuardedEndpoint(self, uri)


class BoundPool:
    """A view of a pool that keeps one local address's connections apart from the others."""

    persistent = True

    def __init__(self, pool: HTTPConnectionPool, bind_address: BindAddress) -> None:
        self._pool, self._bind_address = pool, bind_address

    def getConnection(self, key: Hashable, endpoint: Any) -> Any:
        return self._pool.getConnection((key, self._bind_address), endpoint)


@implementer(IStreamClientEndpoint)
class _GuardedEndpoint:
    def __init__(self, endpoints: GuardedEndpoints, uri: URI) -> None:
        self._endpoints, self._uri = endpoints, uri

    def connect(self, protocolFactory: Any) -> Deferred[Any]:
        routing = self._endpoints.router.route(self._uri.host.decode("ascii"), self._uri.port)
        routed = Deferred.fromFuture(asyncio.ensure_future(routing))
        return routed.addCallback(self._connect, protocolFactory)

    def _connect(self, route: Route, protocolFactory: Any) -> Deferred[Any]:
        shared, uri, addresses = self._endpoints, self._uri, route.addresses
        options = (route.port, shared.timeout, shared.bind_address)
        endpoint: Any
        if len(addresses) == 1:  # setting up a race costs more than the connection
            direct = TCP6ClientEndpoint if ":" in addresses[0] else TCP4ClientEndpoint
            endpoint = direct(shared.reactor, addresses[0], *options)
        else:
            reactor = _PinnedReactor(shared.reactor, addresses)
            endpoint = HostnameEndpoint(reactor, "checked", *options)
        if uri.scheme == b"https":
            endpoint = wrapClientTLS(shared.tls.creatorForNetloc(uri.host, uri.port), endpoint)
        connected: Deferred[Any] = endpoint.connect(protocolFactory)
        return connected


@implementer(IReactorPluggableNameResolver)
class _PinnedReactor:
    """A reactor that resolves every name to the given addresses, for HostnameEndpoint to race."""

    def __init__(self, reactor: Any, addresses: list[str]) -> None:
        self._reactor, self._addresses = reactor, addresses

    @property
    def nameResolver(self) -> "_PinnedReactor":
        return self

    def resolveHostName(self, receiver: Any, name: str, portNumber: int) -> None:
        for address in self._addresses:
            family = IPv6Address if ":" in address else IPv4Address
            receiver.addressResolved(family("TCP", address, portNumber))
        receiver.resolutionComplete()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reactor, name)
