"""The order of hosts: urgent batches first, then round-robin over batches, and over their hosts.

Only hosts with work at hand are in memory, and no step looks at more than one of them.
"""

import heapq
from collections import deque
from collections.abc import Callable, Mapping
from itertools import count
from math import inf
from typing import Any

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.scheduler.hosts import Host, Work


class HostQueue:
    """Hands out turns to the hosts that are due, and keeps the others in a heap by due time."""

    def __init__(self, per_host: int, delay: float, slots: Mapping[str, Mapping[str, Any]]) -> None:
        """`slots` is DOWNLOAD_SLOTS: another `concurrency` or `delay` for the hosts it names."""
        self._per_host, self._delay, self._slots = per_host, delay, slots
        self.hosts: dict[str, Host] = {}
        # Entries are never removed early: one is valid only while it equals its host's `turn`.
        self._later: list[tuple[float, int, Host]] = []
        self._due: dict[ActiveBatch, deque[tuple[Host, Work]]] = {}
        self._order = count()

    def host(self, name: str) -> Host:
        if name not in self.hosts:
            slot = self._slots.get(name, {})
            limit = max(1, int(slot.get("concurrency", self._per_host)))
            self.hosts[name] = Host(name, limit, float(slot.get("delay", self._delay)))
        return self.hosts[name]

    def reschedule(self, host: Host, now: float) -> None:
        """Queue the host for its next turn. Call after any change to it."""
        when, work = host.next_work(now)
        if host.is_idle:
            # It is forgotten only once a new request would no longer have to wait for it.
            when = max(host.next_start, host.held_until)
            if when <= now:
                host.turn = None
                if self.hosts.get(host.name) is host:
                    del self.hosts[host.name]
                return
        if work and when <= now:
            if host.turn is not work:
                host.turn = work
                self._due.setdefault(work.batch, deque()).append((host, work))
        elif when == inf:
            host.turn = None
        elif host.turn != when:
            host.turn = when
            heapq.heappush(self._later, (when, next(self._order), host))

    def next_turn(
        self, now: float, may_go: Callable[[ActiveBatch], bool]
    ) -> tuple[Host, Work] | None:
        """The host whose turn it is, with the work to take. The caller then reschedules it."""
        while self._later and self._later[0][0] <= now:
            when, _, host = heapq.heappop(self._later)
            if host.turn == when:
                host.turn = None
                self.reschedule(host, now)
        for batch in sorted(self._due, key=lambda batch: not batch.stored.urgent):
            if may_go(batch) and (turn := self._turn_of(batch, now)):
                return turn
        return None

    def is_due(self, batch: ActiveBatch) -> bool:
        return batch in self._due

    @property
    def next_time(self) -> float:
        return self._later[0][0] if self._later else inf

    def _turn_of(self, batch: ActiveBatch, now: float) -> tuple[Host, Work] | None:
        due = self._due.pop(batch)
        while due:
            host, work = due.popleft()
            if host.turn is work:
                host.turn = None
                if host.next_start > now:  # it has asked for a pause since
                    self.reschedule(host, now)
                    continue
                if due:
                    self._due[batch] = due
                return host, work
        return None
