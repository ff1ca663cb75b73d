"""Twisted connections that go where the Router allows, and verify certificates."""

import asyncio
import weakref
from dataclasses import dataclass
from typing import Any

from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import (
    HostnameEndpoint,
    TCP4ClientEndpoint,
    TCP6ClientEndpoint,
    wrapClientTLS,
)
from twisted.internet.interfaces import (
    IOpenSSLClientConnectionCreator,
    IReactorPluggableNameResolver,
    IStreamClientEndpoint,
)
from twisted.python.failure import Failure
from twisted.web.client import URI
from twisted.web.iweb import IAgentEndpointFactory, IPolicyForHTTPS
from zope.interface import implementer

from batchscraper.crawl.downloader.pooling import BindAddress
from batchscraper.net.router import Route, Router
from batchscraper.net.tls import trust


@implementer(IPolicyForHTTPS)
class SharedTrust:
    """The trust policy of net/tls.py, for Twisted. Scrapy would load its roots for each request."""

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return _Verified(hostname.decode("ascii"))


@implementer(IOpenSSLClientConnectionCreator)
class _Verified:
    def __init__(self, host: str) -> None:
        self._host = host

    def clientConnectionForTLS(self, tlsProtocol: Any) -> Any:
        protocol = weakref.proxy(tlsProtocol)  # it owns the connection
        return trust().connection(self._host, lambda why: protocol.failVerification(Failure(why)))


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


@implementer(IStreamClientEndpoint)
class _GuardedEndpoint:
    def __init__(self, endpoints: GuardedEndpoints, uri: URI) -> None:
        self._endpoints, self._uri = endpoints, uri

    def connect(self, protocolFactory: Any) -> Deferred[Any]:
        routing = self._endpoints.router.route(self._uri.host.decode("ascii"), self._uri.port)
        routed = _as_deferred(asyncio.ensure_future(routing))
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


def _as_deferred(task: asyncio.Future[Route]) -> Deferred[Route]:
    """Deferred.fromFuture would ignore a timeout that comes just as the task has ended."""

    def cancel(_: object) -> None:
        task.cancel()

    def pass_on(_: object) -> None:
        result: Route | Failure
        try:
            result = task.result()
        except BaseException:
            result = Failure()
        if not deferred.called:
            deferred.callback(result)

    deferred: Deferred[Route] = Deferred(cancel)
    task.add_done_callback(pass_on)
    return deferred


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
