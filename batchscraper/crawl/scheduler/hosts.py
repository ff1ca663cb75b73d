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
# No more pages are taken from the ledger while this many wait for robots.txt or a tab,
_MAX_PARKED = 4
# or this many beyond the host's limit are under way, such as those redirected to other hosts.
_MAX_ELSEWHERE = 256
_URGENT_TURNS = 4


@dataclass(eq=False, slots=True)
class Work:
    """One batch's work at one host."""

    batch: ActiveBatch
    waiting: deque[Request] = field(default_factory=deque)
    taken: set[int] = field(default_factory=set)  # the ids of pages that are under way
    pages_at: float = inf  # when the ledger may have another page


class Host:
    """One host's concurrency limit, delay and adaptive slowdown. Times are monotonic."""

    def __init__(self, name: str, limit: int, delay: float) -> None:
        self.name = name
        self._work: dict[ActiveBatch, Work] = {}
        self.parked = 0  # requests that wait for robots.txt or a tab
        self.turn: object = None  # its valid entry in the HostQueue: a Work or a time
        self._limit, self._delay = limit, delay
        self._in_flight = 0
        self._last_start = -inf
        self.next_start = 0.0
        self.held_until = 0.0  # for requests that are really sent, while next_start is lifted
        self._slowdown = 0.0
        self._recovery = 0.5
        self._overloaded = 0
        self._urgent_turns = 0

    def work_of(self, batch: ActiveBatch) -> Work:
        if batch not in self._work:
            self._work[batch] = Work(batch)
        return self._work[batch]

    def drop_pages(self, batch: ActiveBatch) -> bool:
        """Take no more of its pages. Its requests stay, as others may await its robots.txt."""
        if work := self._work.get(batch):
            work.pages_at = inf
        return bool(work)

    def next_work(self, now: float) -> tuple[float, Work | None]:
        """The next start, and whose; inf if nothing can go until something else happens."""
        if self._in_flight >= self._limit:
            return inf, None
        earliest = max(now, self.next_start)
        # Urgent work goes first, but not so often that bulk work starves.
        prefer_urgent = self._urgent_turns < _URGENT_TURNS
        best: tuple[float, bool] = (inf, True)
        chosen = None
        for batch, work in list(self._work.items()):
            if not work.waiting and not work.taken and work.pages_at == inf:
                del self._work[batch]
                continue
            rank = (max(earliest, self._ready_at(work)), batch.stored.urgent != prefer_urgent)
            if rank[0] < inf and rank < best:
                best, chosen = rank, work
        return best[0], chosen

    @property
    def is_idle(self) -> bool:
        return not self._work and not self._in_flight and not self.parked

    def must_wait(self, now: float, crawl_delay: float) -> bool:
        """Whether a request is too early after all. Crawl-delay counts from robots.txt itself."""
        due = max(self._last_start + crawl_delay, self.held_until)
        if due > now:
            self.next_start = max(self.next_start, due)
        return due > now

    def lift_pause(self) -> None:
        """Let pages have their turn that will fail without a request. Others still wait."""
        self.held_until, self.next_start = max(self.held_until, self.next_start), 0.0
        for work in self._work.values():
            if work.pages_at < inf:
                work.pages_at = 0.0

    def start(self, work: Work, now: float, crawl_delay: float) -> None:
        self._in_flight += 1
        self._last_start = now
        self.next_start = now + max(self._delay, crawl_delay, self._slowdown)
        self._urgent_turns = self._urgent_turns + 1 if work.batch.stored.urgent else 0
        self._work[work.batch] = self._work.pop(work.batch, work)

    def end(self) -> None:
        self._in_flight -= 1

    def pause(self, seconds: float) -> None:
        self.next_start = max(self.next_start, time.monotonic() + seconds)

    def note_status(self, status: int, is_retry: bool) -> None:
        """Slow down for a host that answers 429 or 503, and speed up again while it does not."""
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

    def _ready_at(self, work: Work) -> float:
        if work.waiting:
            return 0.0
        crowded = self.parked >= _MAX_PARKED and not work.batch.stored.urgent
        return inf if crowded or len(work.taken) >= self._limit + _MAX_ELSEWHERE else work.pages_at
