"""The limit on open browser tabs."""

from collections import Counter, deque
from collections.abc import Callable

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.downloader.fetch import Fetch

# With this many of its pages waiting, a batch opens no further hosts.
_LONG_QUEUE = 256


class Tabs:
    """Counts the free tabs of each lane. A page waits here, holding none of its host's slots."""

    def __init__(self, count: int, on_free: Callable[[], None]) -> None:
        self._free = {"browser": count, "my-browser": 1}
        self._waiting: dict[str, deque[tuple[int, Callable[[], None]]]]
        self._waiting = {lane: deque() for lane in self._free}
        self._by_batch: Counter[int] = Counter()
        self._on_free = on_free

    def take(self, fetch: Fetch) -> bool:
        """Whether the fetch may go. It keeps its tab until it is answered."""
        if fetch.lane == "http" or fetch.scheduling.has_tab:
            return True
        if not self._free[fetch.lane]:
            return False
        self._free[fetch.lane] -= 1
        fetch.scheduling.has_tab = True
        fetch.answer.add_done_callback(lambda _: self._give_back(fetch.lane))
        return True

    def wait(self, fetch: Fetch, resume: Callable[[], None]) -> None:
        waiting = self._waiting[fetch.lane]
        (waiting.appendleft if fetch.batch.stored.urgent else waiting.append)(
            (fetch.batch.id, resume)
        )
        self._by_batch[fetch.batch.id] += 1

    def resume_one(self) -> bool:
        """Requeue one waiting page. No tab is reserved, as its host may not be due for long."""
        for lane, waiting in self._waiting.items():
            if waiting and self._free[lane]:
                batch_id, resume = waiting.popleft()
                self._by_batch -= Counter([batch_id])
                resume()
                return True
        return False

    def is_crowded(self, batch: ActiveBatch) -> bool:
        return self._by_batch.get(batch.id, 0) >= _LONG_QUEUE

    def _give_back(self, lane: str) -> None:
        self._free[lane] += 1
        self.resume_one()
        self._on_free()
