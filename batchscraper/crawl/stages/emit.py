"""The emit stage: settled lines become items, a slice at a time, and are then committed."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from itertools import islice

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.items import RowItem
from batchscraper.crawl.run import Run
from batchscraper.model.errors import CommandError

_SLICE = 64


class Emitter:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._slice: list[RowItem] = []
        self.in_pipelines = 0
        self.pipelines_idle = asyncio.Event()

    async def items(self, replay: bool) -> AsyncIterator[RowItem]:
        """With `replay`, the rows of earlier runs come first. Ends when the run stops."""
        run = self._run
        if replay and (batch := run.exported):
            committed = run.ledger.rows.in_completion_order(batch.stored)
            while not run.stopped and (rows := list(islice(committed, _SLICE))):
                for stored in rows:
                    yield RowItem(stored.row, batch, is_committed=True)
                await self._pipelines_done()
        while not run.stopped:
            await run.to_emit.wait()
            run.to_emit.clear()
            run.has_urgent_rows = False
            for batch in run.in_turn():
                if batch.may_have_rows and not run.stopped:
                    for item in self._next_slice(batch):
                        yield item
                    await self._pipelines_done()
                    if not run.stopped and not all(item.is_processed for item in self._slice):
                        raise CommandError("A spider middleware dropped a row from start().")
                    self.commit()
                    if run.has_urgent_rows and not batch.stored.urgent:
                        break

    def commit(self) -> None:
        """Commit the rows that have been through all pipelines, the user's included."""
        done, self._slice = [item for item in self._slice if item.is_processed], []
        if done:
            batch = done[0].batch
            self._run.ledger.rows.commit(batch.id, [item.row for item in done])
            batch.counts.update(item["status"] for item in done)
            batch.changed = True

    def _next_slice(self, batch: ActiveBatch) -> Iterator[RowItem]:
        """Scrapy takes one item a turn of the loop, so a slice ends early for an urgent row."""
        rows = self._run.ledger.rows.ready(batch.stored, _SLICE)
        batch.may_have_rows = False
        if len(rows) == _SLICE:
            self._run.note_rows(batch)
        for row in rows:
            self._slice.append(item := RowItem(row, batch, is_committed=False))
            yield item
            if self._run.has_urgent_rows and not batch.stored.urgent:
                self._run.note_rows(batch)
                return

    async def _pipelines_done(self) -> None:
        await asyncio.sleep(0)  # the engine has only scheduled the last item
        while self.in_pipelines:
            self.pipelines_idle.clear()
            await self.pipelines_idle.wait()
