"""The limits on requests over all hosts."""

from math import inf

from batchscraper.crawl.active import ActiveBatch

# Urgent requests may go beyond `concurrency` by this many.
_URGENT_RESERVE = 16
_BULK_STARTS_AT_ONCE = 8


class Capacity:
    """Counts the requests in flight, and the bulk requests started in this event loop cycle."""

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self.in_flight = 0
        self._bulk_starts_left = inf

    def allows(self, batch: ActiveBatch) -> bool:
        if not batch.has_room:
            return False
        if batch.stored.urgent:
            return self.in_flight < self._concurrency + _URGENT_RESERVE
        return self.in_flight < self._concurrency and not self.is_cycle_full

    @property
    def is_cycle_full(self) -> bool:
        return self._bulk_starts_left <= 0

    def count_start(self, batch: ActiveBatch) -> None:
        self._bulk_starts_left -= not batch.stored.urgent

    def begin_short_cycle(self, has_urgent: bool) -> None:
        """A single scrape needs dozens of cycles, so a service starts few bulk requests in each."""
        self._bulk_starts_left = 1 if has_urgent else _BULK_STARTS_AT_ONCE
