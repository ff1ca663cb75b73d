"""The inbox of a stage, which is the only way to wake one."""

import asyncio
from enum import Enum, auto

from batchscraper.crawl.active import ActiveBatch


class StageName(Enum):
    """The stages, in the order that a page meets them."""

    ADMIT = auto()
    FETCH = auto()
    READ = auto()
    LLM = auto()
    EMIT = auto()
    CLOSE = auto()


class Inbox:
    """The batches that may have work for a stage. The work itself is in the ledger.

    A batch is in it at most once, so a thousand pages in a row wake the stage once.
    """

    def __init__(self) -> None:
        self._urgent: dict[ActiveBatch, None] = {}
        self._bulk: dict[ActiveBatch, None] = {}
        self._timers: dict[ActiveBatch, tuple[float, asyncio.TimerHandle]] = {}
        self._changed = asyncio.Event()
        self._is_closed = False

    @property
    def has_urgent(self) -> bool:
        return bool(self._urgent)

    def put(self, batch: ActiveBatch, after: float = 0.0) -> None:
        """Add the batch now, or in `after` seconds. Of two such times, the earlier counts."""
        if self._is_closed:
            return
        if not after:
            self._cancel_timer(batch)
            (self._urgent if batch.stored.urgent else self._bulk)[batch] = None
            self._changed.set()
            return
        loop = asyncio.get_running_loop()
        due = loop.time() + after
        if batch not in self._timers or due < self._timers[batch][0]:
            self._cancel_timer(batch)
            self._timers[batch] = due, loop.call_later(after, self.put, batch)

    async def get(self) -> ActiveBatch | None:
        """An urgent batch, else the one that has waited longest. None once the inbox is closed."""
        if self._urgent or self._bulk:
            await asyncio.sleep(0)  # a stage that keeps waking itself must let the others run
        while not self._is_closed:
            if waiting := self._urgent or self._bulk:
                batch = next(iter(waiting))
                del waiting[batch]
                return batch
            self._changed.clear()
            await self._changed.wait()
        return None

    def close(self) -> None:
        self._is_closed = True
        self._changed.set()
        for batch in list(self._timers):
            self._cancel_timer(batch)

    def _cancel_timer(self, batch: ActiveBatch) -> None:
        if timer := self._timers.pop(batch, None):
            timer[1].cancel()
