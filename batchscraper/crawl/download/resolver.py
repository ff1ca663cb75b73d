"""Name lookups: IPv4 and IPv6, each in its own thread so that a slow name delays no other."""

import asyncio
import threading
import time
from collections import OrderedDict
from concurrent.futures import Future
from ipaddress import ip_address

from batchscraper.net.addresses import resolve

_MAX_NAMES = 10_000
_SECONDS_KEPT = 300


class Resolver:
    def __init__(self) -> None:
        self._found: OrderedDict[str, tuple[float, list[str]]] = OrderedDict()

    async def addresses(self, host: str) -> list[str]:
        """Raises PageError (dns_error)."""
        if _is_literal(host):
            return [host]
        expires, addresses = self._found.get(host, (0.0, []))
        if expires <= time.monotonic():
            lookup: Future[list[str]] = Future()
            # A daemon, as a lookup cannot be cancelled and must not keep the process alive.
            threading.Thread(target=_look_up, args=(host, lookup), daemon=True).start()
            addresses = await asyncio.wrap_future(lookup)
            self._found.pop(host, None)
            self._found[host] = (time.monotonic() + _SECONDS_KEPT, addresses)
            if len(self._found) > _MAX_NAMES:
                self._found.popitem(last=False)
        return addresses


def _look_up(host: str, lookup: Future[list[str]]) -> None:
    if lookup.set_running_or_notify_cancel():
        try:
            lookup.set_result(resolve(host))
        except Exception as error:
            lookup.set_exception(error)


def _is_literal(host: str) -> bool:
    try:
        return bool(ip_address(host))
    except ValueError:
        return False
