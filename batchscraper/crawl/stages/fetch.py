"""The fetch stage: a queued page is taken from the cache, or downloaded."""

import asyncio
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Protocol

from scrapy.crawler import Crawler

from batchscraper.crawl import cache
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.attempts import attempt_of
from batchscraper.crawl.downloader.fetch import (
    Answer,
    BrowserLostError,
    Fetch,
    RefusalError,
    RenderError,
)
from batchscraper.crawl.echoes import Echoes, scrub
from batchscraper.crawl.inbox import StageName
from batchscraper.crawl.run import Run
from batchscraper.crawl.scheduler.outage import OutageDetector
from batchscraper.crawl.scheduler.robots_cache import RobotsCache
from batchscraper.crawl.stages.base import Stage
from batchscraper.ledger.pages import QueuedPage
from batchscraper.model.cache_key import cache_key
from batchscraper.model.urls import without_credentials
from batchscraper.net.failures import HTTPS_UNAVAILABLE

# How long a page waits while another batch is fetching the same URL.
_SAME_URL_WAIT_SECONDS = 0.1
# Further tries that cost no retry. They are few, as the page itself may be what crashes it.
_TRIES_AFTER_CRASH = 2


class Scheduler(Protocol):
    """What this stage needs of the scheduler."""

    def pages_queued(self, batch: ActiveBatch, hosts: Iterable[str] | None) -> None: ...
    def send(self, fetch: Fetch) -> None: ...


class FetchStage(Stage):
    """Tells the scheduler which hosts have pages; it calls `begin` whenever one of them is due.

    So this stage is built by the scheduler, and the others are Scrapy extensions.
    """

    name = StageName.FETCH

    def __init__(
        self,
        crawler: Crawler,
        run: Run,
        scheduler: Scheduler,
        outage: OutageDetector,
        robots: RobotsCache,
    ) -> None:
        super().__init__(crawler, run)
        self._scheduler, self._outage, self._robots = scheduler, outage, robots
        self._lifecycle = run.lifecycle
        self._cache_key = cache_key(run.options)
        self._echoes = Echoes(run)
        self._under_way: set[bytes] = set()  # hashes of URLs
        self._answered: list[tuple[asyncio.Task[None], QueuedPage, Fetch, Answer]] = []

    def work(self, batch: ActiveBatch) -> None:
        hosts, batch.new_hosts = batch.new_hosts, set()
        if batch.has_unlisted_hosts:
            batch.has_unlisted_hosts = False
            self._scheduler.pages_queued(batch, None)
        self._scheduler.pages_queued(batch, hosts)

    def begin(self, batch: ActiveBatch, page: QueuedPage, ended: Callable[[], None]) -> bool:
        """Start an attempt. Returns False, and never calls `ended`, if no request is needed now."""
        if not (fetch := self._fetch_for(batch, page)):
            return False
        self._scheduler.send(fetch)
        self._under_way.add(page.hash)
        attempt = self._run.spawn(self._attempt(page, fetch))
        batch.attempts.add(attempt)

        def end(_: object) -> None:
            fetch.close()
            batch.attempts.discard(attempt)
            self._under_way.discard(page.hash)
            ended()

        attempt.add_done_callback(end)
        return True

    def _fetch_for(self, batch: ActiveBatch, page: QueuedPage) -> Fetch | None:
        lane = batch.options.fetch_lane
        if lane == "auto" and batch.actions_for(page.url):
            lane = "browser"
        elif lane == "auto" and page.is_to_render:
            lane = "browser"
            if self._lifecycle.skip_render(batch, page):
                return None
        key = page.is_in_other_batch and self._key_for(batch, page.url, lane)
        earlier = self._ledger.attempts.earlier(page.hash, batch.id, key) if key else []
        if hit := cache.lookup(batch, earlier, lane):
            self._lifecycle.on_cache_hit(batch, page, hit.attempt_id)
            return None
        being_read = any(e.in_progress and e.batch_id in self._run.batches for e in earlier)
        if not batch.stored.force and (page.hash in self._under_way or being_read):
            self._ledger.pages.postpone(page.id, time.time() + _SAME_URL_WAIT_SECONDS)
            return None
        if lane in ("auto", "http"):
            stored = cache.to_revalidate(batch, earlier)
            return Fetch(batch, page.url, is_retry=page.tries > 0, earlier=stored)
        return Fetch(batch, page.url, is_retry=page.tries > 0, lane=lane)

    async def _attempt(self, page: QueuedPage, fetch: Fetch) -> None:
        fetch, answer = await self._answer_to(fetch)
        if page.scheme_guessed and _lacks_https(fetch, answer):
            url = "http" + page.url.removeprefix("https")
            plain = replace(fetch, first_url=url, sends_secrets=False)
            self._scheduler.send(plain)
            plain, plain_answer = await self._answer_to(plain)
            # Where neither works, a bad certificate says more than a closed port.
            if not (_lacks_https(plain, plain_answer) and _reason(answer) == "tls_error"):
                fetch, answer = plain, plain_answer
        task = asyncio.current_task()
        assert task
        self._answered.append((task, page, fetch, answer))
        await asyncio.sleep(0)  # for the others that were answered in this turn of the loop
        self._report_answered()

    def _report_answered(self) -> None:
        """All in one transaction, which costs far less than one each."""
        answered, self._answered = self._answered, []
        if not answered:
            return
        with self._ledger.transaction():
            for task, page, fetch, answer in answered:
                if not task.cancelling():
                    self._report(page, fetch, answer)

    async def _answer_to(self, fetch: Fetch) -> tuple[Fetch, Answer]:
        fetch, answer = await self._outage.answer_to(fetch)
        for _ in range(_TRIES_AFTER_CRASH):
            if isinstance(answer.error, BrowserLostError):
                fetch = fetch.again()
                self._scheduler.send(fetch)
                fetch, answer = await self._outage.answer_to(fetch)
        self._robots.record(fetch, answer)
        return fetch, answer

    def _report(self, page: QueuedPage, fetch: Fetch, answer: Answer) -> None:
        batch, tries = fetch.batch, fetch.scheduling.tries
        attempt = attempt_of(fetch, answer, self._key_for(batch, fetch.first_url, fetch.lane))
        if scrubber := self._echoes.scrubber_for(fetch):
            scrub(attempt, scrubber)
        if answer.response:
            self._lifecycle.on_response(batch, page, attempt, tries)
            return
        assert answer.error
        outcome = answer.error.outcome
        outcome = replace(outcome, detail=outcome.detail and scrubber.text(outcome.detail))
        if isinstance(answer.error, RefusalError):
            self._lifecycle.on_refusal(batch, page, attempt, tries, outcome)
        else:
            self._lifecycle.on_failure(batch, page, attempt, tries, outcome)

    def _key_for(self, batch: ActiveBatch, url: str, lane: str) -> str | None:
        if batch.actions_for(url) or batch.options.screen_size:
            return None  # it is not the page that others would get
        is_signed_in = lane == "my-browser" or without_credentials(url) != url
        return None if is_signed_in else self._cache_key


def _reason(answer: Answer) -> str | None:
    return answer.outcome.reason if answer.outcome else None


def _lacks_https(fetch: Fetch, answer: Answer) -> bool:
    if isinstance(answer.error, RenderError):
        return False  # a slow page is no reason to send the user's session unencrypted
    was_silent = not answer.response and not fetch.download.last_status
    return was_silent and _reason(answer) in HTTPS_UNAVAILABLE
