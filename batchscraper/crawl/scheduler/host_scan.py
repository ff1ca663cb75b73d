"""Brings a batch's hosts from the ledger into the host queue, a bounded number at a time."""

from collections.abc import Callable, Iterable

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.scheduler.host_queue import HostQueue

# Hosts that are taken in turn; more are opened whenever none of a batch's is due.
_HOSTS_AT_ONCE = 1000


class HostScan:
    """A cursor for each batch over its hosts with queued pages, in the order of their names.

    `next_host(batch_id, after)` reads the ledger. To open a host is to add it to the queue.
    """

    def __init__(
        self,
        queue: HostQueue,
        next_host: Callable[[int, str], str | None],
        may_open: Callable[[ActiveBatch], bool],
    ) -> None:
        self._queue, self._next_host, self._may_open = queue, next_host, may_open
        self._cursors: dict[ActiveBatch, str] = {}  # the last host opened
        self._to_scan_again: set[ActiveBatch] = set()

    def add(self, batch: ActiveBatch, hosts: Iterable[str] | None, now: float) -> None:
        """These hosts have new pages; None means that any may. Those that do not fit wait."""
        needs_scan = hosts is None
        for name in hosts or ():
            if name in self._queue.hosts or len(self._queue.hosts) < _HOSTS_AT_ONCE:
                self._open(batch, name, now)
            else:
                needs_scan = True
        if needs_scan and batch in self._cursors:
            self._to_scan_again.add(batch)
        elif needs_scan:
            self._cursors[batch] = ""

    def drop(self, batch: ActiveBatch) -> None:
        self._cursors.pop(batch, None)
        self._to_scan_again.discard(batch)

    def advance(self, now: float, is_idle: bool) -> bool:
        """Open one more host for each batch that should have one. Returns whether any looked."""
        if not self._cursors:
            return False
        has_space = is_idle or len(self._queue.hosts) < _HOSTS_AT_ONCE
        batches = [
            batch
            for batch in self._cursors
            if (has_space or not self._queue.is_due(batch)) and self._may_open(batch)
        ]
        for batch in batches:
            if name := self._next_host(batch.id, self._cursors[batch]):
                self._cursors[batch] = name
                self._open(batch, name, now)
            elif batch in self._to_scan_again:
                self._to_scan_again.remove(batch)
                self._cursors[batch] = ""
            else:
                del self._cursors[batch]
        return bool(batches)

    def _open(self, batch: ActiveBatch, name: str, now: float) -> None:
        host = self._queue.host(name)
        host.work_of(batch).pages_at = 0.0
        self._queue.reschedule(host, now)
