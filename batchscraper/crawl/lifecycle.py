"""A page's life: its states, and the decisions about a single page's next one.

    from       to         when
    (entry)    settled    the entry is invalid or not eligible
    (entry)    held       the batch has a ramp or a page budget
    (entry)    queued     otherwise
    held       queued     the ramp releases it
    queued     fetched    a response is stored, or one from the cache is reused
    queued     queued     no response came, and a retry is left
    queued     fetched    its render failed or is futile, so the plain response is read again
    queued     settled    no response came, and no retry is left
    fetched    queued     the reading calls for a retry, or for the browser
    fetched    fetched    the render gave less, so the plain response is read again
    fetched    asking     the contract has a question for a language model
    fetched    comparing  nothing ties the page to its URL; the same from asking
    fetched    settled    otherwise
    asking     settled    the model has answered, or cannot
    comparing  settled    enough paths gave its text to make a catch-all, or its host is done
    settled    settled    an earlier run let it pass, and it proves to be a catch-all
    held, queued or asking to settled: the batch is stopped

The first four move many pages at once, in `ledger.admission` and `crawl.ramp`. So do `retry`
(settled to queued) and `reprocess` (settled to fetched), in `ledger.reopening`, before a run.
"""

import time
from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.backoff import retry_delay
from batchscraper.crawl.browser.escalation import Escalation, fields_in, is_worse
from batchscraper.crawl.catch_all import CatchAlls
from batchscraper.crawl.inbox import StageName
from batchscraper.crawl.llm.questions import needs_model
from batchscraper.ledger.pages import QueuedPage
from batchscraper.ledger.readings import UnreadPage
from batchscraper.model.attempt import Attempt
from batchscraper.model.outcomes import WITH_CONTENT, Outcome
from batchscraper.model.reading import Reading
from batchscraper.model.reasons import Status

if TYPE_CHECKING:
    from batchscraper.crawl.run import Run

_NOT_FETCHED = {
    "time": "The time budget ran out first; retry carries on.",
    "pages": "The page budget ran out first; retry carries on.",
    "gate": "A stage was below the valid-row rate; fix its cause, and retry carries on.",
    "cancelled": "The batch was cancelled first; retry carries on.",
}
_NOT_ANSWERED = "The batch was stopped before the model answered; retry carries on."


class State(StrEnum):
    """The values of `pages.state` in the ledger. Each names the stage that the page waits for."""

    HELD = "held"  # admit
    QUEUED = "queued"  # fetch
    FETCHED = "fetched"  # read
    ASKING = "asking"  # llm
    COMPARING = "comparing"  # admit, which sees when its host's other pages are done
    SETTLED = "settled"  # emit, which makes a row for each of the page's lines


class Lifecycle:
    """The state machine. A stage reports what happened; this moves the page and wakes the next."""

    def __init__(self, run: "Run", crawler: Crawler) -> None:
        self._run, self._ledger, self._crawler = run, run.ledger, crawler
        self._escalation = Escalation()
        self._catch_alls = CatchAlls(run.ledger)

    # From queued

    def skip_render(self, batch: ActiveBatch, page: QueuedPage) -> bool:
        """Return to the plain response if renders on its host proved futile while it waited."""
        plain = self._ledger.renders.escalated(page.id)
        futile = plain and batch.render_history.is_futile(page.host, plain.plain_fields)
        return bool(futile) and self._to_plain_response(batch, page.id)

    def on_cache_hit(self, batch: ActiveBatch, page: QueuedPage, attempt_id: int) -> None:
        self._ledger.attempts.reuse(page.id, attempt_id)
        self._wake(StageName.READ, batch)

    def on_response(
        self, batch: ActiveBatch, page: QueuedPage, attempt: Attempt, tries: int
    ) -> None:
        """Any response is read, even a 503: only its body tells a challenge from an outage."""
        self._ledger.attempts.record(page.id, attempt, tries)
        self._wake(StageName.READ, batch)

    def on_failure(
        self, batch: ActiveBatch, page: QueuedPage, attempt: Attempt, tries: int, outcome: Outcome
    ) -> None:
        """A request was sent, and no response came."""
        with self._ledger.transaction():
            self._ledger.attempts.record(page.id, attempt, tries)
            if not self._retry(batch, page, outcome, page.tries + 1, {}):
                self._give_up(batch, page, outcome)

    def on_refusal(
        self, batch: ActiveBatch, page: QueuedPage, attempt: Attempt, tries: int, outcome: Outcome
    ) -> None:
        """We refused the request, for robots.txt, the address guard or a failing host."""
        # Its host was given up while it waited for a retry: its own failure says more.
        keeps_own = bool(page.tries) and not tries and outcome.is_retried
        with self._ledger.transaction():
            if not keeps_own:
                self._ledger.attempts.record(page.id, attempt, tries)
            self._give_up(batch, page, outcome, keeps_own)

    # From fetched

    def on_reading(
        self, batch: ActiveBatch, page: UnreadPage, reading: Reading, headers: Mapping[str, str]
    ) -> None:
        """The caller holds a transaction. A page that is only reprocessed may not be fetched."""
        is_queued = False
        if page.may_fetch:
            is_queued = self._retry(batch, page, reading.outcome, page.tries, headers)
            if not is_queued and page.is_rendered and self._undo_render(batch, page, reading):
                return
            is_queued = is_queued or (reading.wants_browser and self._render(batch, page, reading))
        self._ledger.readings.store(page.id, reading)
        if is_queued:
            return
        if needs_model(batch.contract, reading):
            self._ledger.answers.await_model(page.id, reading.outcome)
            self._wake(StageName.LLM, batch)
        else:
            self._conclude(batch, page.id, reading)

    # From asking

    def on_answers(self, batch: ActiveBatch, page_id: int, reading: Reading) -> None:
        with self._ledger.transaction():
            self._ledger.readings.store(page_id, reading)
            self._conclude(batch, page_id, reading)

    # From comparing

    def end_comparing(self, batch: ActiveBatch, is_idle: bool) -> bool:
        """Settle some pages whose host is done, as all are if the batch is idle. False if none."""
        release = self._catch_alls.release_any if is_idle else self._catch_alls.release_finished
        if has_released := release(batch):
            self._wake(StageName.EMIT, batch)
        return has_released

    # When the batch is stopped

    def stop_unfetched(self, batch: ActiveBatch) -> None:
        reason = batch.stored.stop_reason
        assert reason
        outcome = Outcome.of(Status.BUDGET_EXCEEDED, reason, _NOT_FETCHED[reason])
        self._ledger.pages.settle_unfetched(batch.id, outcome)
        self._wake(StageName.EMIT, batch)

    def stop_unasked(self, batch: ActiveBatch, skip: Collection[int]) -> None:
        self._ledger.answers.give_up(batch.id, not_answered(batch), skip)
        self._wake(StageName.EMIT, batch)

    # The transitions. One that returns False has left the page where it was.

    def _retry(
        self,
        batch: ActiveBatch,
        page: QueuedPage | UnreadPage,
        outcome: Outcome,
        tries: int,
        headers: Mapping[str, str],
    ) -> bool:
        retries = self._run.options.retries
        delay = retry_delay(outcome, tries, retries, headers)
        if delay is None:
            if outcome.is_retried and tries > retries:
                self._crawler.stats.inc_value("retry/max_reached")
            return False
        self._crawler.stats.inc_value("retry/count")
        self._crawler.stats.inc_value(f"retry/reason_count/{outcome.reason}")
        self._ledger.pages.requeue(page.id, outcome, time.time() + delay)
        self._wake_host(batch, page.host)
        return True

    def _render(self, batch: ActiveBatch, page: UnreadPage, reading: Reading) -> bool:
        earlier = self._ledger.renders.escalated(page.id)
        if batch.options.fetch_lane != "auto" or not self._escalation.should_render(
            batch.render_history, page.host, reading, earlier
        ):
            return False
        self._ledger.renders.queue(page.id, fields_in(reading), reading.outcome)
        self._wake_host(batch, page.host)
        return True

    def _undo_render(
        self, batch: ActiveBatch, page: QueuedPage | UnreadPage, reading: Reading
    ) -> bool:
        if not (plain := self._ledger.renders.escalated(page.id)):
            return False
        batch.render_history.note(page.host, plain.plain_fields, reading)
        return is_worse(reading, plain.plain_fields) and self._to_plain_response(batch, page.id)

    def _to_plain_response(self, batch: ActiveBatch, page_id: int) -> bool:
        is_stored = self._ledger.renders.fall_back(page_id)
        self._wake(StageName.READ, batch)
        return is_stored

    def _give_up(
        self, batch: ActiveBatch, page: QueuedPage, outcome: Outcome, keeps_own: bool = False
    ) -> None:
        if not (page.is_to_render and self._undo_render(batch, page, Reading(outcome))):
            self._settle(batch, page.id, None if keeps_own else outcome)

    def _conclude(self, batch: ActiveBatch, page_id: int, reading: Reading) -> None:
        if reading.fingerprint and reading.outcome.status in WITH_CONTENT:
            self._catch_alls.compare(batch, page_id, reading.outcome, reading.fingerprint)
            self._wake(StageName.EMIT, batch)
            return
        self._ledger.lookalikes.note(page_id, None)
        self._settle(batch, page_id, reading.outcome)

    def _settle(self, batch: ActiveBatch, page_id: int, outcome: Outcome | None) -> None:
        self._ledger.pages.settle(page_id, outcome)
        self._wake(StageName.EMIT, batch)

    def _wake(self, stage: StageName, batch: ActiveBatch) -> None:
        self._run.wake(stage, batch)
        self._run.note_progress(batch)

    def _wake_host(self, batch: ActiveBatch, host: str) -> None:
        self._run.wake_hosts(batch, [host])
        self._run.note_progress(batch)


def not_answered(batch: ActiveBatch) -> Outcome:
    """The outcome of a page whose batch was stopped while it waited for the model."""
    return Outcome.of(Status.BUDGET_EXCEEDED, batch.stored.stop_reason, _NOT_ANSWERED)
