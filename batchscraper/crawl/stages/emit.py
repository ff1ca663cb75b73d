"""The emit stage: the lines of settled pages become items, and then committed rows."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from itertools import islice

from scrapy.crawler import Crawler

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.inbox import StageName
from batchscraper.crawl.items import RowItem
from batchscraper.crawl.run import Run
from batchscraper.crawl.stages.base import Stage
from batchscraper.model.errors import CommandError

_SLICE = 64


class EmitStage(Stage):
    """Gives the spider its items a slice at a time, and commits each slice after the pipelines."""

    name = StageName.EMIT

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        self._slice: list[RowItem] = []
        self._in_pipelines = 0
        self._left_pipelines = asyncio.Event()

    def open(self) -> None:
        """Nothing to start: Scrapy serves this inbox, as it takes `items()` from the spider."""

    def work(self, batch: ActiveBatch) -> Iterator[RowItem]:
        """A service's items go one a turn of the loop, so a slice ends early for an urgent row."""
        rows = self._ledger.rows.ready(batch.stored, _SLICE)
        if len(rows) == _SLICE:
            self._run.wake(self.name, batch)
        for row in rows:
            self._slice.append(item := RowItem(row, batch, is_committed=False))
            yield item
            if self._inbox.has_urgent and not batch.stored.urgent:
                self._run.wake(self.name, batch)
                return

    async def items(self) -> AsyncIterator[RowItem]:
        """The spider's items, until the run stops. Feeds get the rows of earlier runs first."""
        if self._run.exported and self._crawler.settings.getdict("FEEDS"):
            async for item in self._earlier_items(self._run.exported):
                yield item
        async for batch in self._woken():
            for item in self.work(batch):
                yield item
            await self._pipelines_done()
            if not self._run.stopped and not all(item.is_processed for item in self._slice):
                raise CommandError("A spider middleware dropped a row from start().")
            self.commit()
            if batch.owes_feeds and batch.is_decided:
                async for item in self._earlier_items(batch):
                    yield item
                self._run.note_progress(batch)

    @contextmanager
    def in_pipelines(self) -> Iterator[None]:
        """Held by the pipeline manager while it has one of the items."""
        self._in_pipelines += 1
        try:
            yield
        finally:
            self._in_pipelines -= 1
            self._left_pipelines.set()

    def commit(self) -> None:
        """Commit the rows that have been through all pipelines, the user's included."""
        done, self._slice = [item for item in self._slice if item.is_processed], []
        if done:
            batch = done[0].batch
            self._ledger.rows.commit(batch.id, [item.row for item in done])
            self._count(batch, done)
            self._run.note_progress(batch)

    def _count(self, batch: ActiveBatch, rows: list[RowItem]) -> None:
        stats = self._crawler.stats
        for (status, reason), count in Counter((r["status"], r["reason"]) for r in rows).items():
            batch.counts[status] += count
            stats.inc_value("rows/count", count)
            stats.inc_value(f"rows/status_count/{status}", count)
            if reason:
                stats.inc_value(f"rows/reason_count/{reason}", count)

    async def _earlier_items(self, batch: ActiveBatch) -> AsyncIterator[RowItem]:
        """Committed rows that the feeds lack. One that may yet prove a catch-all comes last."""
        committed = self._ledger.rows.in_completion_order(batch.stored)
        is_final = batch.is_decided or self._ledger.batches.has_all_rows(batch.stored)
        batch.owes_feeds = False
        while not self._run.stopped and (rows := list(islice(committed, _SLICE))):
            for stored in rows:
                if not is_final and self._ledger.lookalikes.is_doubtful(stored.page_id):
                    batch.owes_feeds = True
                elif stored.row["line"] not in self._run.lines_fed:
                    yield RowItem(stored.row, batch, is_committed=True)
            await self._pipelines_done()

    async def _pipelines_done(self) -> None:
        await asyncio.sleep(0)  # the engine has only scheduled the last item
        while self._in_pipelines:
            self._left_pipelines.clear()
            await self._left_pipelines.wait()
