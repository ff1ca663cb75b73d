"""A visit: one attempt at one page, from the ledger's queue to the record of its answer."""

import time
from collections.abc import Callable
from dataclasses import replace

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.backoff import retry_delay
from batchscraper.crawl.browser.escalation import Escalation
from batchscraper.crawl.cache import audience_of, stand_in, to_revalidate
from batchscraper.crawl.downloader.fetch import (
    Answer,
    BrowserLostError,
    Fetch,
    RefusalError,
    RenderError,
    headers_of,
)
from batchscraper.crawl.run import Run
from batchscraper.crawl.scheduler.outage import Network
from batchscraper.crawl.scheduler.robots_cache import Origins
from batchscraper.ledger.pages import QueuedPage
from batchscraper.model.attempt import Attempt
from batchscraper.model.compression import pack
from batchscraper.model.outcomes import HTTP_STATUSES, Queue
from batchscraper.model.reading import Reading
from batchscraper.model.urls import without_credentials

_TWIN_WAIT_SECONDS = 0.1
# Further tries that cost no retry. They are few, as the page itself may be what crashes it.
_TRIES_AFTER_CRASH = 2
_HTTPS_UNAVAILABLE = frozenset({"connection_error", "tls_error", "timeout"})


class Visits:
    def __init__(
        self,
        run: Run,
        send: Callable[[Fetch], None],
        network: Network,
        origins: Origins,
        escalation: Escalation,
    ) -> None:
        self._run, self._ledger = run, run.ledger
        self._send, self._network, self._origins = send, network, origins
        self._escalation, self._retries = escalation, run.options.retries
        self._audience = audience_of(run.options)
        self._under_way: set[bytes] = set()

    def begin(self, batch: ActiveBatch, page: QueuedPage, ended: Callable[[], None]) -> bool:
        """Returns False, and never calls `ended`, if the page needs no request now."""
        lane = batch.options.fetch_lane
        if lane == "auto" and page.is_to_render:
            lane = "browser"
            if self._escalation.withdraw(batch, page.id, page.host):
                self._run.note_unread(batch)
                return False
        audience = self._audience_for(page.url, lane)
        earlier = self._ledger.attempts.earlier(page.hash, batch.id, audience) if audience else []
        if reusable := stand_in(batch, earlier, lane):
            self._ledger.attempts.reuse(page.id, reusable.attempt_id)
            self._run.note_unread(batch)
            return False
        being_read = any(e.in_progress and e.batch_id in self._run.batches for e in earlier)
        if not batch.stored.force and (page.hash in self._under_way or being_read):
            self._ledger.pages.postpone(page.id, time.time() + _TWIN_WAIT_SECONDS)
            return False

        fetch = Fetch(batch, page.url, is_retry=page.tries > 0)
        if lane in ("auto", "http"):
            fetch.earlier = to_revalidate(batch, earlier)
        else:
            fetch.lane = lane
        self._send(fetch)
        self._under_way.add(page.hash)
        visit = self._run.spawn(self._visit(page, fetch))
        batch.visits.add(visit)

        def end(_: object) -> None:
            fetch.answer.cancel()
            batch.visits.discard(visit)
            batch.changed = True
            self._under_way.discard(page.hash)
            ended()

        visit.add_done_callback(end)
        return True

    async def _visit(self, page: QueuedPage, fetch: Fetch) -> None:
        fetch, answer = await self._answer_to(fetch)
        if page.scheme_guessed and _lacks_https(fetch, answer):
            plain = replace(fetch, first_url="http" + page.url.removeprefix("https"))
            plain.sends_secrets = False
            self._send(plain)
            plain, plain_answer = await self._answer_to(plain)
            # Where neither works, a bad certificate says more than a closed port.
            if not (_lacks_https(plain, plain_answer) and _reason(answer) == "tls_error"):
                fetch, answer = plain, plain_answer
        self._record(page, fetch, answer)

    async def _answer_to(self, fetch: Fetch) -> tuple[Fetch, Answer]:
        fetch, answer = await self._network.answer_to(fetch)
        for _ in range(_TRIES_AFTER_CRASH):
            if isinstance(answer.error, BrowserLostError):
                fetch = fetch.again()
                self._send(fetch)
                fetch, answer = await self._network.answer_to(fetch)
        self._origins.note(fetch, answer)
        return fetch, answer

    def _record(self, page: QueuedPage, fetch: Fetch, answer: Answer) -> None:
        ledger, batch, outcome = self._ledger, fetch.batch, answer.outcome
        if answer.response:
            ledger.attempts.record(page.id, self._attempt(fetch, answer), fetch.tries)
            self._run.note_unread(batch)
            return
        assert outcome
        refused = isinstance(answer.error, RefusalError)
        unsent = refused and not fetch.tries and outcome.queue == Queue.DELIVERY
        # Its host was given up while it waited for a retry: its own failure says more.
        keeps_own = unsent and page.tries
        delay = None if refused else retry_delay(outcome, page.tries + 1, self._retries, {})
        with ledger.transaction():
            if not keeps_own:
                ledger.attempts.record(page.id, self._attempt(fetch, answer), fetch.tries)
            if delay is not None:
                ledger.pages.requeue(page.id, outcome, time.time() + delay)
            elif page.is_to_render and self._escalation.fall_back(
                batch, page.id, page.host, Reading(outcome)
            ):
                self._run.note_unread(batch)
            else:
                ledger.pages.settle(page.id, None if keeps_own else outcome)
        self._run.note_rows(batch)

    def _attempt(self, fetch: Fetch, answer: Answer) -> Attempt:
        attempt = Attempt(
            url=without_credentials(fetch.first_url),
            fetched_at=time.time() if fetch.tries else None,
            lane=fetch.lane_used if fetch.tries else None,
            robots_decision=fetch.robots_decision,
            audience=self._audience_for(fetch.first_url, fetch.lane),
            redirects=fetch.redirects,
            screenshot=fetch.screenshot,
        )
        response = answer.response
        if response or (fetch.last_status or 0) in HTTP_STATUSES:
            attempt.final_url = without_credentials(fetch.url)
            attempt.http_status = response.status if response else fetch.last_status
        if not response:
            return attempt
        attempt.headers = headers_of(response)
        if response.status == 304 and fetch.earlier and not answer.error:
            renewed = {k: v for k, v in attempt.headers.items() if not k.startswith("content-")}
            attempt.headers = fetch.earlier.headers | renewed
            attempt.unchanged_since = fetch.earlier.attempt_id
        else:
            packing = attempt.headers.get("content-encoding", "")
            attempt.body, attempt.packing = pack(response.body, packing)
        return attempt

    def _audience_for(self, url: str, lane: str) -> str | None:
        is_signed_in = lane == "my-browser" or without_credentials(url) != url
        return None if is_signed_in else self._audience


def _reason(answer: Answer) -> str | None:
    return answer.outcome.reason if answer.outcome else None


def _lacks_https(fetch: Fetch, answer: Answer) -> bool:
    if isinstance(answer.error, RenderError):
        return False  # a slow page is no reason to send the user's session unencrypted
    return not answer.response and not fetch.last_status and _reason(answer) in _HTTPS_UNAVAILABLE
