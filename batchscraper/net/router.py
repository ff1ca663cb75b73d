"""Where a connection may go: the one place that resolves a name and applies the address guard.

The downloader, the browser's proxy and the blocking client each open their own kind of socket, but
only to the addresses of a Route. None looks the name up again, as the answer might then differ.
"""

import asyncio
from concurrent.futures import Future
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from batchscraper.model.outcomes import PageError
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.proxies import Proxy
from batchscraper.net.resolver import Resolver

_PROXIED_LOOKUP_SECONDS = 2


class Route(NamedTuple):
    """What to connect to: the target's checked addresses, best first, or the proxy's."""

    addresses: list[str]
    port: int


class Router:
    """Turns a target into a Route. Raises PageError (dns_error, private_address)."""

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard
        self._resolver = Resolver()

    async def route(self, host: str, port: int, proxy: Proxy | None = None) -> Route:
        if proxy:
            await self.check(host)
            name, port = _address_of(proxy)
            return Route([name], port)
        lookup = self._resolver.lookup(host)
        await _wait_for(lookup, None)
        return self._direct(host, port, lookup)

    def route_blocking(self, host: str, port: int, proxy: Proxy | None = None) -> Route:
        lookup = self._resolver.lookup(host)
        if proxy:
            self._check_all(host, lookup)
            name, port = _address_of(proxy)
            return Route(self._resolver.lookup(name).result(), port)
        return self._direct(host, port, lookup)

    async def check(self, host: str) -> None:
        """Check a target that something else will resolve: a proxy, a plugin, the user's Chrome.

        A name that does not resolve here, or not soon, passes: often only the proxy can resolve it.
        """
        lookup = self._resolver.lookup(host)
        await _wait_for(lookup, _PROXIED_LOOKUP_SECONDS)
        if lookup.done():
            self._check_all(host, lookup)

    def _direct(self, host: str, port: int, lookup: Future[list[str]]) -> Route:
        return Route(self._guard.permitted(host, lookup.result()), port)

    def _check_all(self, host: str, lookup: Future[list[str]]) -> None:
        """Whoever connects may pick any of the addresses, so each must be allowed."""
        if not isinstance(lookup.exception(), PageError):
            self._guard.check_all(host, lookup.result())


def _address_of(proxy: Proxy) -> tuple[str, int]:
    parts = urlsplit(proxy.url)
    return parts.hostname or "", parts.port or 80


async def _wait_for(lookup: Future[list[str]], seconds: float | None) -> None:
    if not lookup.done():
        with suppress(PageError, TimeoutError):
            async with asyncio.timeout(seconds):
                await asyncio.wrap_future(lookup)
