"""A visit: one attempt at one page, from the ledger's queue to the record of its answer."""

import time
from collections.abc import Callable
from dataclasses import replace

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.fetching.backoff import retry_delay
from batchscraper.crawl.fetching.fetch import Answer, Fetch, RefusalError, headers_of
from batchscraper.crawl.fetching.network import Network
from batchscraper.crawl.fetching.origins import Origins
from batchscraper.crawl.fetching.reuse import audience_of, stand_in, to_revalidate
from batchscraper.crawl.run import Run
from batchscraper.ledger.pages import QueuedPage
from batchscraper.model.attempt import Attempt
from batchscraper.model.outcomes import Outcome, Queue
from batchscraper.model.packing import pack
from batchscraper.model.urls import without_credentials

_TWIN_WAIT_SECONDS = 0.1
_HTTPS_UNAVAILABLE = frozenset({"connection_error", "tls_error", "timeout"})


class Visits:
    def __init__(
        self, run: Run, send: Callable[[Fetch], None], network: Network, origins: Origins
    ) -> None:
        self._run, self._ledger = run, run.ledger
        self._send, self._network, self._origins = send, network, origins
        self._audience = audience_of(run.options)
        self._under_way: set[bytes] = set()

    def begin(self, batch: ActiveBatch, page: QueuedPage, ended: Callable[[], None]) -> bool:
        """Returns False, and never calls `ended`, if the page needs no request now."""
        audience = self._audience_for(page.url)
        earlier = self._ledger.attempts.earlier(page.hash, batch.id, audience) if audience else []
        if reusable := stand_in(batch, earlier):
            self._ledger.attempts.reuse(page.id, reusable.attempt_id)
            self._run.note_unread(batch)
            return False
        being_read = any(e.in_progress and e.batch_id in self._run.batches for e in earlier)
        if not batch.stored.force and (page.hash in self._under_way or being_read):
            self._ledger.pages.postpone(page.id, time.time() + _TWIN_WAIT_SECONDS)
            return False

        fetch = Fetch(batch, page.url, is_retry=page.tries > 0)
        fetch.earlier = to_revalidate(batch, earlier)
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
        if refused and page.tries and not fetch.tries and outcome.queue == Queue.DELIVERY:
            # Its host was given up while it waited for a retry: its own failure says more.
            ledger.pages.settle(page.id, None)
        else:
            with ledger.transaction():
                ledger.attempts.record(page.id, self._attempt(fetch, answer), fetch.tries)
                tries = None if refused else page.tries + 1
                conclude(self._run, page.id, outcome, tries, {})
        self._run.note_rows(batch)

    def _attempt(self, fetch: Fetch, answer: Answer) -> Attempt:
        attempt = Attempt(
            url=without_credentials(fetch.first_url),
            fetched_at=time.time() if fetch.tries else None,
            lane="http" if fetch.tries else None,
            robots_decision=fetch.robots_decision,
            audience=self._audience_for(fetch.first_url),
            redirects=fetch.redirects,
        )
        response = answer.response
        if response or fetch.last_status:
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

    def _audience_for(self, url: str) -> str | None:
        return self._audience if without_credentials(url) == url else None


def conclude(
    run: Run, page_id: int, outcome: Outcome, tries: int | None, headers: dict[str, str]
) -> bool:
    """Settle the page, or queue it for another attempt (never without `tries`), and say which."""
    delay = None if tries is None else retry_delay(outcome, tries, run.options.retries, headers)
    if delay is None:
        run.ledger.pages.settle(page_id, outcome)
    else:
        run.ledger.pages.requeue(page_id, outcome, time.time() + delay)
    return delay is None


def _reason(answer: Answer) -> str | None:
    return answer.outcome.reason if answer.outcome else None


def _lacks_https(fetch: Fetch, answer: Answer) -> bool:
    return not answer.response and not fetch.last_status and _reason(answer) in _HTTPS_UNAVAILABLE
