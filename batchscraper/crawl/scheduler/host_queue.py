"""Whose turn it is: urgent batches first, then batches in turn, and within each its hosts in turn.

Only hosts with work at hand are in memory, and no step looks at more than one of them.
"""

import heapq
from collections import deque
from collections.abc import Callable
from itertools import count
from math import inf

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.scheduler.hosts import Host, Share


class Rota:
    def __init__(self, per_host: int, delay: float) -> None:
        self._per_host, self._delay = per_host, delay
        self.hosts: dict[str, Host] = {}
        # An entry holds while its time, or its share, is still the host's turn.
        self._later: list[tuple[float, int, Host]] = []
        self._due: dict[ActiveBatch, deque[tuple[Host, Share]]] = {}
        self._order = count()

    def host(self, name: str) -> Host:
        if name not in self.hosts:
            self.hosts[name] = Host(name, self._per_host, self._delay)
        return self.hosts[name]

    def place(self, host: Host, now: float) -> None:
        """Call after any change to the host."""
        when, share = host.next_share(now)
        if host.is_idle:
            # It is forgotten only once a new request would no longer have to wait for it.
            when = host.next_start
            if when <= now:
                host.turn = None
                if self.hosts.get(host.name) is host:
                    del self.hosts[host.name]
                return
        if share and when <= now:
            if host.turn is not share:
                host.turn = share
                self._due.setdefault(share.batch, deque()).append((host, share))
        elif when == inf:
            host.turn = None
        elif host.turn != when:
            host.turn = when
            heapq.heappush(self._later, (when, next(self._order), host))

    def next_turn(
        self, now: float, may_go: Callable[[ActiveBatch], bool]
    ) -> tuple[Host, Share] | None:
        """The caller uses the turn, and places the host again."""
        while self._later and self._later[0][0] <= now:
            when, _, host = heapq.heappop(self._later)
            if host.turn == when:
                host.turn = None
                self.place(host, now)
        for batch in sorted(self._due, key=lambda batch: not batch.stored.urgent):
            if may_go(batch) and (turn := self._turn_of(batch, now)):
                return turn
        return None

    def is_due(self, batch: ActiveBatch) -> bool:
        return batch in self._due

    @property
    def next_time(self) -> float:
        return self._later[0][0] if self._later else inf

    def _turn_of(self, batch: ActiveBatch, now: float) -> tuple[Host, Share] | None:
        due = self._due.pop(batch)
        while due:
            host, share = due.popleft()
            if host.turn is share:
                host.turn = None
                if host.next_start > now:  # it has asked for a pause since
                    self.place(host, now)
                    continue
                if due:
                    self._due[batch] = due
                return host, share
        return None
