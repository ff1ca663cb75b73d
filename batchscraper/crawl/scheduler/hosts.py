"""A host's clock, and the work that each batch has waiting for it."""

import time
from collections import deque
from dataclasses import dataclass, field
from math import inf

from scrapy import Request

from batchscraper.crawl.active import ActiveBatch

_FIRST_SLOWDOWN = 0.25
_MAX_SLOWDOWN = 8.0
# One 503 is a flaky page; several in a row are a struggling server.
_OVERLOAD_RESPONSES = 3
# Pages taken from the ledger that are waiting for robots.txt, or anywhere on their way.
_MAX_PARKED = 4
_MAX_WANDERING = 256
_URGENT_TURNS = 4


@dataclass(eq=False, slots=True)
class Share:
    """One batch's work at one host."""

    batch: ActiveBatch
    waiting: deque[Request] = field(default_factory=deque)
    taken: set[int] = field(default_factory=set)  # pages being visited
    pages_at: float = inf  # when the ledger may have another page


class Host:
    """Times are monotonic."""

    def __init__(self, name: str, limit: int, delay: float) -> None:
        self.name = name
        self.shares: dict[ActiveBatch, Share] = {}
        self.parked = 0
        self.turn: object = None  # its place in the rota
        self._limit, self._delay = limit, delay
        self._in_flight = 0
        self._last_start = -inf
        self.next_start = 0.0
        self._slowdown = 0.0
        self._recovery = 0.5
        self._overloaded = 0
        self._urgent_turns = 0

    def share(self, batch: ActiveBatch) -> Share:
        if batch not in self.shares:
            self.shares[batch] = Share(batch)
        return self.shares[batch]

    def next_share(self, now: float) -> tuple[float, Share | None]:
        """Whose request goes next, and when; inf if nothing can go until something else happens."""
        if self._in_flight >= self._limit:
            return inf, None
        earliest = max(now, self.next_start)
        # Urgent work goes first, but not so often that bulk work starves.
        prefer_urgent = self._urgent_turns < _URGENT_TURNS
        best: tuple[float, bool] = (inf, True)
        chosen = None
        for batch, share in list(self.shares.items()):
            if not share.waiting and not share.taken and share.pages_at == inf:
                del self.shares[batch]
                continue
            rank = (max(earliest, self._ready_at(share)), batch.stored.urgent != prefer_urgent)
            if rank[0] < inf and rank < best:
                best, chosen = rank, share
        return best[0], chosen

    @property
    def is_idle(self) -> bool:
        return not self.shares and not self._in_flight and not self.parked

    def start(self, share: Share, now: float, crawl_delay: float) -> None:
        self._in_flight += 1
        self._last_start = now
        self.next_start = now + max(self._delay, crawl_delay, self._slowdown)
        self._urgent_turns = self._urgent_turns + 1 if share.batch.stored.urgent else 0
        self.shares[share.batch] = self.shares.pop(share.batch, share)

    def end(self) -> None:
        self._in_flight -= 1

    def pause(self, seconds: float) -> None:
        self.next_start = max(self.next_start, time.monotonic() + seconds)

    def note_status(self, status: int, is_retry: bool) -> None:
        """Slow down for a host that pushes back, and speed up again while it does not."""
        if status == 429:
            # A rate limit stays where it is, so it is approached slowly.
            self._slow_down(recovery=0.9)
        elif status != 503:
            self._overloaded = 0
            self._slowdown *= self._recovery if self._slowdown <= 2 else 0.5
        elif not is_retry:
            self._overloaded += 1
            if self._overloaded >= _OVERLOAD_RESPONSES:
                self._slow_down(recovery=0.5)

    def _slow_down(self, recovery: float) -> None:
        doubled = 2 * max(self._slowdown, self._delay)
        self._slowdown = min(max(doubled, _FIRST_SLOWDOWN), _MAX_SLOWDOWN)
        self._recovery = recovery
        self.next_start = max(self.next_start, self._last_start + self._slowdown)

    def _ready_at(self, share: Share) -> float:
        if share.waiting:
            return 0.0
        crowded = self.parked >= _MAX_PARKED and not share.batch.stored.urgent
        return (
            inf if crowded or len(share.taken) >= self._limit + _MAX_WANDERING else share.pages_at
        )
