"""Makes connections: to the addresses that the Router allows or to a proxy, and with TLS."""

import asyncio
import weakref
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.endpoints import (
    HostnameEndpoint,
    TCP4ClientEndpoint,
    TCP6ClientEndpoint,
    connectProtocol,
    wrapClientTLS,
)
from twisted.internet.interfaces import (
    IOpenSSLClientConnectionCreator,
    IReactorPluggableNameResolver,
)
from twisted.python.failure import Failure
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from batchscraper.crawl.downloader.connection import Connection
from batchscraper.model.urls import DEFAULT_PORTS
from batchscraper.net.router import Router
from batchscraper.net.tls import trust


class Server(NamedTuple):
    """A site or a proxy."""

    scheme: str
    host: str
    port: int

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(origin: str) -> "Server":
        parts = urlsplit(origin)
        return Server(parts.scheme, parts.hostname or "", parts.port or DEFAULT_PORTS[parts.scheme])

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Destination(NamedTuple):
    """Where a connection leads. Requests with the same one can share connections."""

    site: Server | None  # None for plain HTTP through a proxy, which takes requests for any site
    proxy: Server | None
    tunnel_login: bytes | None
    bind_address: tuple[str, int] | None


class Connector:
    """Connects to a destination. It raises PageError, TunnelError and Twisted's own errors."""

    def __init__(self, reactor: Any, router: Router, tls: Any, timeout: float) -> None:
        self._reactor, self._router, self._tls, self._timeout = reactor, router, tls, timeout

    async def connect(self, connection: Connection, destination: Destination) -> None:
        """If this is cancelled or fails, the caller aborts the connection."""
        site, proxy, login, bind_address = destination
        server = proxy or site
        assert server
        options = (server.port, self._timeout, bind_address)
        endpoint: Any
        if proxy:
            endpoint = HostnameEndpoint(self._reactor, proxy.host, *options)
        else:
            route = await self._router.route(server.host, server.port)
            endpoint = self._endpoint_at(route.addresses, options)
        if server.scheme == "https":
            if site and proxy:
                raise NotImplementedError("An https proxy cannot carry https requests.")
            endpoint = wrapClientTLS(self._creator(server), endpoint)
        await connectProtocol(endpoint, connection).asFuture(asyncio.get_running_loop())
        if site and proxy:
            # Not at the top, as its error comes from Scrapy's own handler, which is slow to import.
            from batchscraper.crawl.downloader.tunnel import Tunnel

            await Tunnel(connection, site.address, login).opened
            connection.start_tls(self._creator(site))

    def _endpoint_at(self, addresses: list[str], options: tuple[Any, ...]) -> Any:
        if len(addresses) > 1:
            return HostnameEndpoint(_PinnedReactor(self._reactor, addresses), "checked", *options)
        # Setting up a race costs more than the connection.
        direct = TCP6ClientEndpoint if ":" in addresses[0] else TCP4ClientEndpoint
        return direct(self._reactor, addresses[0], *options)

    def _creator(self, server: Server) -> Any:
        return self._tls.creatorForNetloc(server.host.encode("ascii"), server.port)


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
