"""The robots.txt cache: each origin's rules, kept with its circuit breaker.

One task per origin fetches robots.txt, while the scheduler holds back that origin's pages. The same
request is the circuit breaker's probe. Where robots.txt is not obeyed, the probe asks for `/`.
"""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from scrapy.http import Response

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.backoff import retry_delay
from batchscraper.crawl.downloader.fetch import Answer, Fetch, headers_of
from batchscraper.crawl.run import Run
from batchscraper.crawl.scheduler.circuit_breaker import MAX_REFUSING_SECONDS, CircuitBreaker
from batchscraper.crawl.scheduler.outage import OutageDetector
from batchscraper.model.compression import peek, unpack
from batchscraper.model.outcomes import Outcome, PageError
from batchscraper.model.urls import origin_of, without_credentials
from batchscraper.net import robots_policy
from batchscraper.net.robots import ALLOW_ALL, MAX_ROBOTS_BYTES, Rules

_MAX_ORIGINS = 10_000
_RULES_SECONDS = 24 * 3600


@dataclass(slots=True)
class _Entry:
    """What is known of one origin."""

    breaker: CircuitBreaker
    rules: Rules = ALLOW_ALL
    fetched_at: float = field(default_factory=time.monotonic)

    def is_stale(self, fetch: Fetch) -> bool:
        if self.breaker.failure:
            return self.breaker.has_expired(fetch.batch.started)
        return time.monotonic() - self.fetched_at > _RULES_SECONDS or self.breaker.needs_probe


class RobotsCache:
    """Decides whether a page may be requested. It keeps the origins that were used last."""

    def __init__(
        self,
        run: Run,
        send: Callable[[Fetch], None],
        outage: OutageDetector,
        obey_robots: bool,
        on_left: Callable[[str], None],
    ) -> None:
        """`on_left` gets a URL whose origin's circuit breaker is open."""
        self._on_left = on_left
        self._run, self._send, self._outage, self._obey = run, send, outage, obey_robots
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._loading: dict[str, asyncio.Task[None]] = {}

    def pending(self, fetch: Fetch) -> asyncio.Task[None] | None:
        """The task that the fetch must await before `check_robots`, started here if need be."""
        origin = origin_of(fetch.download.url)
        if origin in self._loading:
            return self._loading[origin]
        entry = self._entries.get(origin)
        if entry and not entry.is_stale(fetch):
            self._entries.move_to_end(origin)
            return None
        if not entry and not self._obey:
            self._add(origin)
            return None
        probe = Fetch(fetch.batch, origin + ("/robots.txt" if self._obey else "/"), is_page=False)
        probe.sends_secrets = fetch.sends_secrets and origin == origin_of(fetch.first_url)
        self._send(probe)
        self._loading[origin] = self._run.spawn(self._load(origin, probe))
        return self._loading[origin]

    def check_robots(self, fetch: Fetch) -> float:
        """Set the fetch's robots decision and any refusal. Returns the origin's Crawl-delay."""
        entry = self._entries[origin_of(fetch.download.url)]
        if not self._obey:
            fetch.scheduling.robots_decision = "ignored"
        elif entry.breaker.probe_tries:
            fetch.scheduling.robots_decision = "unreachable"
        elif entry.rules.allows(without_credentials(fetch.download.url)):
            fetch.scheduling.robots_decision = "allowed"
        else:
            fetch.scheduling.robots_decision, fetch.scheduling.refusal = (
                "disallowed",
                robots_policy.DISALLOWED,
            )
        if entry.breaker.failure and not fetch.scheduling.refusal:
            entry.breaker.refuse(fetch)
        return robots_policy.crawl_delay(entry.rules)

    def record(self, fetch: Fetch, answer: Answer) -> None:
        """Pass a page's result to its origin's circuit breaker."""
        if entry := self._entries.get(origin_of(fetch.download.url)):
            entry.breaker.record(fetch, answer)
            if entry.breaker.failure and not fetch.scheduling.refusal:
                self._on_left(fetch.download.url)

    def is_left(self, url: str, batch: ActiveBatch) -> bool:
        """Whether the URL would fail without a request, as its origin's circuit breaker is open."""
        entry = self._entries.get(origin_of(url))
        return bool(
            entry and entry.breaker.failure and not entry.breaker.has_expired(batch.started)
        )

    async def _load(self, origin: str, probe: Fetch) -> None:
        before = self._entries.get(origin)
        running = before.breaker if before and not before.breaker.failure else None
        found, tries = await self._fetch_with_retries(probe)
        entry = self._add(origin)
        if isinstance(found, Rules):
            entry.rules = found
            if running:  # an answer here says nothing for its pages, which may have opened it since
                entry.breaker, running.needs_probe = running, False
        else:
            entry.breaker.open(found, tries)
            self._on_left(origin)
        del self._loading[origin]

    async def _fetch_with_retries(self, probe: Fetch) -> tuple[Rules | Outcome, int]:
        tries, began = 0, time.monotonic()
        while True:
            probe, answer = await self._outage.answer_to(probe)
            found, tries = self._rules_of(probe, answer), tries + 1
            if isinstance(found, Rules):
                return found, tries
            headers = headers_of(answer.response) if answer.response else {}
            delay = retry_delay(found, tries, self._run.options.retries, headers)
            is_refusing = answer.response and time.monotonic() - began >= MAX_REFUSING_SECONDS
            if delay is None or is_refusing:
                return found, tries
            await asyncio.sleep(delay)
            probe = replace(probe, is_retry=True)
            self._send(probe)

    def _rules_of(self, probe: Fetch, answer: Answer) -> Rules | Outcome:
        response = answer.response
        if not response:
            assert answer.outcome
            return robots_policy.on_failure(
                answer.outcome, was_redirected=bool(probe.download.redirects)
            )
        if not self._obey:
            return ALLOW_ALL
        headers = headers_of(response)
        try:
            body = _start_of(response, headers.get("content-encoding", ""))
        except PageError as error:
            return error.outcome
        user_agent = self._run.options.user_agent
        return robots_policy.on_response(response.status, headers, body, user_agent)

    def _add(self, origin: str) -> _Entry:
        self._entries[origin] = entry = _Entry(CircuitBreaker(self._run.options.per_host))
        self._entries.move_to_end(origin)
        if len(self._entries) > _MAX_ORIGINS:
            self._entries.popitem(last=False)
        return entry


def _start_of(response: Response, encoding: str) -> bytes:
    """As much of a robots.txt as counts. Raises PageError if that much did not come."""
    if response.status >= 300:
        return b""
    start = peek(response.body, encoding, MAX_ROBOTS_BYTES + 1)
    is_enough = len(start) > MAX_ROBOTS_BYTES or "download_stopped" in response.flags
    return start if is_enough else unpack(response.body, encoding)
