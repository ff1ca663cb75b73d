"""Sees each batch through: admits its lines, paces its stages, keeps its budgets, and ends it."""

import asyncio
import time
from typing import Any, Self

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler

from batchscraper.crawl import ramp, signals
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.model.errors import CommandError
from batchscraper.model.outcomes import Outcome, Status

_TICK_SECONDS = 0.02
# Small, as nothing else happens while they are judged.
_LINES_PER_TICK = 500
# Fetching pauses while this many of a batch's responses are still on their way to being rows.
_MAX_BACKLOG = 512
_ACTIVITY_SECONDS = 2.0

_LEFT_OVER = {
    "time": "The time budget ran out first; retry carries on.",
    "pages": "The page budget ran out first; retry carries on.",
    "gate": "A stage was below the valid-row rate; fix its cause, and retry carries on.",
    "cancelled": "The batch was cancelled first; retry carries on.",
}


class Supervisor:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = spider_of(crawler).run
        self._ledger = self._run.ledger
        self._noted: dict[ActiveBatch, float] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        supervisor = cls(crawler)
        crawler.signals.connect(supervisor._start, scrapy_signals.engine_started)
        crawler.signals.connect(supervisor._close, scrapy_signals.spider_closed)
        return supervisor

    def _start(self) -> None:
        self._run.spawn(self._work())

    def _close(self) -> None:
        try:
            for batch in self._run.batches.values():
                self._note_activity(batch)
        except Exception as error:
            self._run.abort(error)

    async def _work(self) -> None:
        while self._run.batches or self._run.stays_open:
            for batch in list(self._run.batches.values()):
                self._tend(batch)
            await asyncio.sleep(_TICK_SECONDS)
        self._run.stop()

    def _tend(self, batch: ActiveBatch) -> None:
        now = time.monotonic()
        if batch not in self._noted:
            self._noted[batch] = batch.started
            self._send(signals.pages_queued, batch=batch, hosts=None)
        if now - self._noted[batch] > _ACTIVITY_SECONDS:
            self._note_activity(batch)
        if not batch.admitted:
            self._admit(batch)
        out_of_time = now - batch.started > (batch.options.max_time or now)
        if out_of_time and batch.may_fetch and (not batch.admitted or self._has_unfetched(batch)):
            self._ledger.batches.stop(batch.stored, "time")
            batch.changed = True
        if batch.changed:
            batch.changed = False
            self._review(batch)

    def _admit(self, batch: ActiveBatch) -> None:
        admission = self._ledger.admission
        if not admission.is_complete(batch.id):
            hosts = admission.admit(batch.id, _LINES_PER_TICK, batch.options.is_staged)
            if not batch.options.is_staged:
                self._send(signals.pages_queued, batch=batch, hosts=hosts)
        batch.admitted = admission.is_complete(batch.id)
        self._run.note_rows(batch)

    def _review(self, batch: ActiveBatch) -> None:
        ledger = self._ledger
        if reason := batch.stored.stop_reason:
            self._halt(batch, reason)
        backlog = ledger.pages.count(batch.id, "fetched", _MAX_BACKLOG)
        backlog += ledger.rows.count_ready(batch.id, _MAX_BACKLOG)
        had_room = batch.has_room
        # It starts again only at half: each stage does its work far more cheaply in long runs.
        batch.has_room = backlog < (_MAX_BACKLOG if had_room else _MAX_BACKLOG // 2)
        if batch.has_room and not had_room:
            self._send(signals.backlog_cleared)
        if backlog or not batch.admitted or ledger.pages.count(batch.id, "asking", at_most=1):
            return
        if not batch.read_only and ledger.pages.count(batch.id, "queued", at_most=1):
            return
        if batch.may_fetch and ramp.advance(ledger, batch):
            batch.changed = True
            self._send(signals.pages_queued, batch=batch, hosts=None)
        else:
            self._end(batch)

    def _end(self, batch: ActiveBatch) -> None:
        has_all_rows = self._ledger.batches.has_all_rows(batch.stored)
        if not has_all_rows and not batch.read_only:
            raise CommandError("The ledger has entries that are neither rows nor work to do.")
        self._note_activity(batch)
        if has_all_rows and not self._run.owes_files(batch):
            self._ledger.batches.finish(batch.stored)
        del self._run.batches[batch.id], self._noted[batch]
        self._send(signals.batch_ended, batch=batch)

    def _halt(self, batch: ActiveBatch, reason: str) -> None:
        for visit in batch.visits:
            visit.cancel()
        if self._has_unfetched(batch):
            outcome = Outcome.of(Status.BUDGET_EXCEEDED, reason, _LEFT_OVER[reason])
            self._ledger.pages.settle_unfetched(batch.id, outcome)
            self._run.note_rows(batch)

    def _has_unfetched(self, batch: ActiveBatch) -> bool:
        return any(self._ledger.pages.count(batch.id, state, 1) for state in ("queued", "held"))

    def _note_activity(self, batch: ActiveBatch) -> None:
        now = time.monotonic()
        elapsed = now - self._noted.get(batch, batch.started)
        self._ledger.batches.note_activity(batch.stored, round(elapsed * 1000))
        self._noted[batch] = now

    def _send(self, signal: object, **arguments: Any) -> None:
        self._crawler.signals.send_catch_log(signal, **arguments)
