"""The read stage: stored responses go to the pool, and their readings to the ledger."""

import os
import time
from functools import partial
from typing import Self

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler

from batchscraper.crawl import signals
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.backoff import retry_delay
from batchscraper.crawl.browser.escalation import Escalation, escalation_of
from batchscraper.crawl.llm.questions import needs_model
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.extract.pool import ReaderPool
from batchscraper.ledger.readings import UnreadPage
from batchscraper.model.reading import Reading

# Beyond this many, the one process that fetches cannot keep them busy.
_MAX_READERS = 8
_URGENT_READERS = 2


class ReadStage:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = spider_of(crawler).run
        self._in_pool: set[int] = set()
        self._finished: list[tuple[ActiveBatch, UnreadPage, dict[str, str], Reading]] = []
        self._pools: list[ReaderPool] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        stage = cls(crawler)
        crawler.signals.connect(stage._open, scrapy_signals.spider_opened)
        crawler.signals.connect(stage._close, scrapy_signals.spider_closed)
        return stage

    def _open(self) -> None:
        self._escalation: Escalation = escalation_of(self._crawler)
        settings = self._crawler.settings
        size = settings.getint("BATCHSCRAPER_READERS") or min(_cores(), _MAX_READERS)
        seconds = settings.getfloat("BATCHSCRAPER_READ_SECONDS")
        # In a service, single scrapes have readers of their own: no bulk page is ahead of them.
        sizes = [size, _URGENT_READERS] if self._run.stays_open else [size]
        self._pools = [ReaderPool(each, self._run.abort, seconds) for each in sizes]
        self._run.spawn(self._work())

    async def _close(self) -> None:
        for pool in self._pools:
            await pool.close()

    async def _work(self) -> None:
        while True:
            await self._run.to_read.wait()
            self._run.to_read.clear()
            self._store_finished()
            for batch in self._run.in_turn():
                if batch.may_have_unread:
                    self._submit(self._pools[-1 if batch.stored.urgent else 0], batch)

    def _submit(self, pool: ReaderPool, batch: ActiveBatch) -> None:
        ledger = self._run.ledger
        room = pool.room
        if room <= 0:
            return
        pages = ledger.readings.unread(batch.id, room, self._in_pool)
        for page in pages:
            capture = ledger.attempts.capture(page.id)
            assert capture
            self._in_pool.add(page.id)
            pool.submit(capture, batch.read_spec, partial(self._read, batch, page, capture.headers))
            if pool.room <= 0:
                return
        batch.may_have_unread = len(pages) == room

    def _read(
        self, batch: ActiveBatch, page: UnreadPage, headers: dict[str, str], reading: Reading
    ) -> None:
        self._finished.append((batch, page, headers, reading))
        self._run.to_read.set()

    def _store_finished(self) -> None:
        finished, self._finished = self._finished, []
        if not finished:
            return
        with self._run.ledger.transaction():
            for batch, page, headers, reading in finished:
                self._in_pool.remove(page.id)
                self._conclude(batch, page, headers, reading)
                batch.changed = True

    def _conclude(
        self, batch: ActiveBatch, page: UnreadPage, headers: dict[str, str], reading: Reading
    ) -> None:
        """The page is fetched again, rendered, read in its plain form, asked about or settled."""
        ledger, escalation = self._run.ledger, self._escalation
        delay, to_render = None, False
        if page.may_fetch:
            delay = retry_delay(reading.outcome, page.tries, self._run.options.retries, headers)
        if page.may_fetch and delay is None:
            if page.is_rendered and escalation.fall_back(batch, page.id, page.host, reading):
                self._run.note_unread(batch)
                return
            if reading.wants_browser:
                to_render = escalation.queue_render(batch, page.id, page.host, reading)
        ledger.readings.store(page.id, reading)
        if delay is not None:
            ledger.pages.requeue(page.id, reading.outcome, time.time() + delay)
        if to_render or delay is not None:
            self._crawler.signals.send_catch_log(
                signals.pages_queued, batch=batch, hosts=[page.host]
            )
        elif needs_model(batch.contract, reading):
            ledger.answers.await_model(page.id, reading.outcome)
        else:
            ledger.pages.settle(page.id, reading.outcome)
            self._run.note_rows(batch)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
