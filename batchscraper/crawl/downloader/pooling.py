"""Which connections are used again, and what happens when a server has dropped one."""

import time
from collections.abc import Hashable
from typing import Any

from batchscraper.crawl import compat

BindAddress = tuple[str, int] | None

_MAX_DROPPING_SERVERS = 512
_IDLE_SECONDS = 30
_NO_REUSE_SECONDS = 60


class Pool(compat.BoundedPool):
    """The idle connections, and the servers that have lately dropped one as it was used again."""

    def __init__(self, reactor: Any, per_host: int, most_idle: int) -> None:
        super().__init__(reactor, most_idle)
        self.maxPersistentPerHost, self.cachedConnectionTimeout = per_host, _IDLE_SECONDS
        self.no_reuse_until: dict[Hashable, float] = {}


class PoolView:
    """The pool as one request sees it. Each local address has connections of its own."""

    persistent = True

    def __init__(self, pool: Pool, bind_address: BindAddress, may_reuse: bool) -> None:
        self._pool, self._bind_address, self._may_reuse = pool, bind_address, may_reuse
        self._key: Hashable = None
        self.has_reused = False

    def getConnection(self, key: Hashable, endpoint: Any) -> Any:
        self._key = key = (key, self._bind_address)
        if not self._may_reuse or self._pool.no_reuse_until.get(key, 0.0) > time.monotonic():
            return self._pool.connect_anew(key, endpoint)
        connection = self._pool.getConnection(key, endpoint)
        self.has_reused = connection.called  # a new one takes time
        return connection

    def stop_reusing(self) -> None:
        """For a while, so that a server that drops them all does not get each request twice."""
        until = self._pool.no_reuse_until
        until.pop(self._key, None)
        until[self._key] = time.monotonic() + _NO_REUSE_SECONDS
        if len(until) > _MAX_DROPPING_SERVERS:
            del until[next(iter(until))]
