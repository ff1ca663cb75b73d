"""The idle connections, which later requests use again."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Hashable

from batchscraper.crawl.downloader.connection import Connection
from batchscraper.crawl.scheduler.alarm import Alarm

_MAX_DROPPING_SERVERS = 512
_IDLE_SECONDS = 30
_NO_REUSE_SECONDS = 60
_CLOSE_SECONDS = 1


class ConnectionPool:
    """Keeps at most `per_key` idle connections for a destination, and `max_idle` in all."""

    def __init__(self, per_key: int, max_idle: int) -> None:
        self._per_key, self._max_idle = per_key, max_idle
        self._by_key: dict[Hashable, list[Connection]] = {}
        self._idle: OrderedDict[Connection, tuple[Hashable, float]] = OrderedDict()  # oldest first
        self._no_reuse_until: dict[Hashable, float] = {}
        self._alarm = Alarm(self._close_expired)

    def take(self, key: Hashable) -> Connection | None:
        if self._no_reuse_until.get(key, 0.0) > time.monotonic():
            return None
        while idle := self._by_key.get(key):
            self.forget(connection := idle[-1])
            if connection.is_open:
                return connection
        return None

    def put(self, key: Hashable, connection: Connection) -> None:
        idle = self._by_key.setdefault(key, [])
        idle.append(connection)
        expires = time.monotonic() + _IDLE_SECONDS
        self._idle[connection] = key, expires
        self._alarm.ring_at(expires)
        if len(idle) > self._per_key:
            self._close(idle[0])
        elif len(self._idle) > self._max_idle:
            self._close(next(iter(self._idle)))

    def forget(self, connection: Connection) -> None:
        if found := self._idle.pop(connection, None):
            idle = self._by_key[found[0]]
            idle.remove(connection)
            if not idle:
                del self._by_key[found[0]]

    def stop_reusing(self, key: Hashable) -> None:
        """For a while, so that a server that drops them all does not get each request twice."""
        until = self._no_reuse_until
        until.pop(key, None)
        until[key] = time.monotonic() + _NO_REUSE_SECONDS
        if len(until) > _MAX_DROPPING_SERVERS:
            del until[next(iter(until))]

    async def close(self) -> None:
        """It does not wait long for a server that does not answer."""
        self._alarm.cancel()
        closing = list(self._idle)
        for connection in closing:
            self._close(connection)
        if closing:
            await asyncio.wait([connection.lost for connection in closing], timeout=_CLOSE_SECONDS)

    def _close(self, connection: Connection) -> None:
        self.forget(connection)
        connection.close()

    def _close_expired(self) -> None:
        for connection, (_, expires) in list(self._idle.items()):
            if expires > time.monotonic():
                self._alarm.ring_at(expires)
                return
            self._close(connection)
