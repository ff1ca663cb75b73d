"""Cached name lookups, for IPv4 and IPv6."""

import socket
import threading
import time
from collections import OrderedDict
from concurrent.futures import Future
from contextlib import suppress
from ipaddress import ip_address

from batchscraper.model.outcomes import PageError, failed

_MAX_NAMES = 10_000
_SECONDS_KEPT = 300


class Resolver:
    """Looks each name up in a daemon thread, so a slow one delays neither another nor the exit."""

    def __init__(self) -> None:
        self._cache: OrderedDict[str, tuple[float, list[str]]] = OrderedDict()
        self._lock = threading.Lock()

    def lookup(self, host: str) -> Future[list[str]]:
        """The host's addresses, best first, or PageError (dns_error). Failures are not cached."""
        result: Future[list[str]] = Future()
        result.set_running_or_notify_cancel()  # getaddrinfo cannot be cancelled
        if known := self._known(host):
            result.set_result(known)
        else:
            threading.Thread(target=self._resolve, args=(host, result), daemon=True).start()
        return result

    def _known(self, host: str) -> list[str]:
        with suppress(ValueError):
            ip_address(host)
            return [host]
        expires, addresses = self._cache.get(host, (0.0, []))
        return addresses if expires > time.monotonic() else []

    def _resolve(self, host: str, result: Future[list[str]]) -> None:
        try:
            addresses = resolve(host)
        except Exception as error:
            result.set_exception(error)
            return
        with self._lock:
            self._cache.pop(host, None)
            self._cache[host] = (time.monotonic() + _SECONDS_KEPT, addresses)
            if len(self._cache) > _MAX_NAMES:
                self._cache.popitem(last=False)
        result.set_result(addresses)


def resolve(host: str) -> list[str]:
    """A host's addresses, uncached. Blocks. Raises PageError (dns_error)."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        detail = f"The name {host} could not be resolved; check its spelling, or retry later."
        raise PageError(failed("dns_error", detail)) from error
    return list(dict.fromkeys(str(address[0]) for *_, address in found))
