"""The admit stage: entries become pages, and the ramp and the budgets say which may be fetched."""

import time
from math import inf

from scrapy.crawler import Crawler

from batchscraper.crawl import ramp
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.inbox import StageName
from batchscraper.crawl.lifecycle import State
from batchscraper.crawl.run import Run
from batchscraper.crawl.stages.base import Stage

# Few, as nothing else happens while they are parsed.
_LINES_PER_SLICE = 500
# Fetching pauses while this many of a batch's responses are still on their way to being rows.
_MAX_BACKLOG = 512
_ACTIVITY_SECONDS = 2.0


class AdmitStage(Stage):
    """Lets pages in, and looks at the batch again whenever one of them has moved."""

    name = StageName.ADMIT

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        self._lifecycle = run.lifecycle

    def work(self, batch: ActiveBatch) -> None:
        if not batch.admitted:
            self._admit_slice(batch)
        self._keep_time(batch)
        if batch.stored.stop_reason:
            self._halt(batch)
        backlog = self._limit_backlog(batch)
        is_idle = batch.admitted and not backlog and not self._is_under_way(batch)
        if self._end_comparing(batch, is_idle) or not is_idle:
            return
        if batch.may_fetch and ramp.advance(self._ledger, batch):
            self._run.wake_hosts(batch, None)
            self._run.note_progress(batch)
        else:
            batch.is_decided = True
            self._run.wake(StageName.EMIT if batch.owes_feeds else StageName.CLOSE, batch)

    def _end_comparing(self, batch: ActiveBatch, is_idle: bool) -> bool:
        """Pages that are yet to be admitted or released may be of any host, so all wait."""
        if not batch.admitted or not batch.has_room or not self._has(batch, State.COMPARING):
            return False
        if batch.may_fetch and self._has(batch, State.HELD):
            return False
        return self._lifecycle.end_comparing(batch, is_idle)

    def _admit_slice(self, batch: ActiveBatch) -> None:
        admission = self._ledger.admission
        if not admission.is_complete(batch.id):
            hosts = admission.admit(batch.id, _LINES_PER_SLICE, batch.options.is_staged)
            if not batch.options.is_staged:
                self._run.wake_hosts(batch, hosts)
        batch.admitted = admission.is_complete(batch.id)
        if batch.admitted:
            self._run.wake(StageName.READ, batch)
        self._run.wake(StageName.EMIT, batch)  # a bad entry is settled from the start
        self._run.note_progress(batch)

    def _keep_time(self, batch: ActiveBatch) -> None:
        """Keep the time budget, and the record that the batch is alive, even if no page moves."""
        now = time.monotonic()
        if now - batch.noted_at >= _ACTIVITY_SECONDS:
            self._run.note_activity(batch)
        left = batch.started + (batch.options.max_time or inf) - now
        self._run.wake(self.name, batch, after=min(left if left > 0 else inf, _ACTIVITY_SECONDS))
        if left > 0 or not batch.may_fetch:
            return
        if not batch.admitted or self._has(batch, State.HELD, State.QUEUED, State.ASKING):
            self._ledger.batches.stop(batch.stored, "time")

    def _halt(self, batch: ActiveBatch) -> None:
        for attempt in batch.attempts:
            attempt.cancel()
        if self._has(batch, State.HELD, State.QUEUED):
            self._lifecycle.stop_unfetched(batch)
        self._run.wake(StageName.LLM, batch)

    def _limit_backlog(self, batch: ActiveBatch) -> int:
        """Pause or resume fetching. Returns the responses that are not rows yet."""
        backlog = self._ledger.pages.count(batch.id, State.FETCHED, _MAX_BACKLOG)
        backlog += self._ledger.rows.count_ready(batch.id, _MAX_BACKLOG)
        had_room = batch.has_room
        # It resumes only at half: each stage does its work far more cheaply in long runs.
        batch.has_room = backlog < (_MAX_BACKLOG if had_room else _MAX_BACKLOG // 2)
        if batch.has_room and not had_room:
            self._run.wake(StageName.FETCH, batch)
        return backlog

    def _is_under_way(self, batch: ActiveBatch) -> bool:
        return self._has(batch, State.ASKING) or (
            not batch.read_only and self._has(batch, State.QUEUED)
        )

    def _has(self, batch: ActiveBatch, *states: State) -> bool:
        return any(self._ledger.pages.count(batch.id, state, at_most=1) for state in states)
