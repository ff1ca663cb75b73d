"""The read stage: stored responses go to the reader processes, and their readings come back."""

from dataclasses import replace
from functools import partial

from scrapy.crawler import Crawler

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.cores import usable_cores
from batchscraper.crawl.inbox import StageName
from batchscraper.crawl.run import Run
from batchscraper.crawl.stages.base import Stage
from batchscraper.extract.pool import ReaderPool
from batchscraper.ledger import Ledger
from batchscraper.ledger.readings import UnreadPage
from batchscraper.model.capture import Capture
from batchscraper.model.identity import has_other_path
from batchscraper.model.reading import Reading, ReadSpec

# Beyond this many, the one process that fetches cannot keep them busy.
_MAX_READERS = 8
_URGENT_READERS = 2


class ReadStage(Stage):
    """Keeps the reader pool supplied with `fetched` pages."""

    name = StageName.READ

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        self._lifecycle = run.lifecycle
        self._pools: list[ReaderPool] = []
        self._in_pool: set[int] = set()
        self._finished: list[tuple[ActiveBatch, UnreadPage, Reading, dict[str, str]]] = []
        # The batches with more pages than the pool had room for; the last served is last.
        self._waiting: dict[ActiveBatch, None] = {}

    def open(self) -> None:
        settings = self._crawler.settings
        size = settings.getint("BATCHSCRAPER_READERS") or min(usable_cores(), _MAX_READERS)
        seconds = settings.getfloat("BATCHSCRAPER_READ_SECONDS")
        # In a service, single scrapes have readers of their own: no bulk page is ahead of them.
        sizes = [size, _URGENT_READERS] if self._run.stays_open else [size]
        self._pools = [ReaderPool(each, self._run.abort, seconds) for each in sizes]
        super().open()

    def work(self, batch: ActiveBatch) -> None:
        self._store_finished()
        if needs_inputs(batch) and not batch.admitted:
            return  # a duplicate with another input may still come
        pool = self._pools[-1 if batch.stored.urgent else 0]
        if pool.room > 0:
            self._waiting.pop(batch, None)
            self._submit(pool, batch)
        if pool.room <= 0:
            self._waiting[batch] = None

    async def close(self) -> None:
        for pool in self._pools:
            await pool.close()

    def _submit(self, pool: ReaderPool, batch: ActiveBatch) -> None:
        for page in self._ledger.readings.unread(batch.id, pool.room, self._in_pool):
            capture = self._ledger.attempts.capture(page.id)
            assert capture
            self._in_pool.add(page.id)
            spec = read_spec(self._ledger, batch, page.id, capture)
            pool.submit(capture, spec, partial(self._read, batch, page, capture.headers))
            if pool.room <= 0:
                return

    def _read(
        self, batch: ActiveBatch, page: UnreadPage, headers: dict[str, str], reading: Reading
    ) -> None:
        self._finished.append((batch, page, reading, headers))
        for each in (*self._waiting, batch):
            self._run.wake(self.name, each)

    def _store_finished(self) -> None:
        """All in one transaction, which costs far less than one each."""
        finished, self._finished = self._finished, []
        if not finished:
            return
        with self._ledger.transaction():
            for batch, page, reading, headers in finished:
                self._in_pool.remove(page.id)
                self._lifecycle.on_reading(batch, page, reading, headers)
        self._waiting = {batch: None for batch in self._waiting if self._run.is_active(batch)}


def read_spec(ledger: Ledger, batch: ActiveBatch, page_id: int, capture: Capture) -> ReadSpec:
    """The batch's, with the page's inputs and, after a redirect, what its URL gave before."""
    spec = batch.read_spec
    if needs_inputs(batch):
        spec = replace(spec, inputs=ledger.readings.inputs(page_id))
    if has_other_path(capture.url, capture.final_url):
        spec = replace(spec, known=ledger.known.of(page_id))
    return spec


def needs_inputs(batch: ActiveBatch) -> bool:
    return batch.contract.has_function and bool(batch.stored.columns)
