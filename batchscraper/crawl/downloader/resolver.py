"""Name lookups: IPv4 and IPv6, each in its own thread so that a slow name delays no other."""

import asyncio
import time
from collections import OrderedDict
from contextlib import suppress
from ipaddress import ip_address

from batchscraper.crawl.threads import in_daemon_thread
from batchscraper.model.outcomes import PageError
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.resolver import resolve

_MAX_NAMES = 10_000
_SECONDS_KEPT = 300
_LOCAL_LOOKUP_SECONDS = 2


class Resolver:
    def __init__(self) -> None:
        self._found: OrderedDict[str, tuple[float, list[str]]] = OrderedDict()

    async def addresses(self, host: str) -> list[str]:
        """Raises PageError (dns_error)."""
        if _is_literal(host):
            return [host]
        expires, addresses = self._found.get(host, (0.0, []))
        if expires <= time.monotonic():
            addresses = await in_daemon_thread(resolve, host)
            self._found.pop(host, None)
            self._found[host] = (time.monotonic() + _SECONDS_KEPT, addresses)
            if len(self._found) > _MAX_NAMES:
                self._found.popitem(last=False)
        return addresses

    async def check_locally(self, host: str, guard: AddressGuard) -> None:
        """For a proxy or a browser that resolves the name itself: one that we cannot is let by."""
        addresses = []
        with suppress(PageError, TimeoutError):
            async with asyncio.timeout(_LOCAL_LOOKUP_SECONDS):
                addresses = await self.addresses(host)
        for address in addresses:
            guard.permitted(host, [address])


def _is_literal(host: str) -> bool:
    try:
        return bool(ip_address(host))
    except ValueError:
        return False
