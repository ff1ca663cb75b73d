"""The robots.txt cache: each origin's rules, kept with its circuit breaker.

One task per origin fetches robots.txt, while the scheduler holds back that origin's pages. The same
request is the circuit breaker's probe. Where robots.txt is not obeyed, the probe asks for `/`.
"""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from batchscraper.crawl.backoff import retry_delay
from batchscraper.crawl.downloader.fetch import Answer, Fetch, headers_of
from batchscraper.crawl.run import Run
from batchscraper.crawl.scheduler.circuit_breaker import CircuitBreaker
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
        self, run: Run, send: Callable[[Fetch], None], outage: OutageDetector, obey_robots: bool
    ) -> None:
        self._run, self._send, self._outage, self._obey = run, send, outage, obey_robots
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._loading: dict[str, asyncio.Task[None]] = {}

    def pending(self, fetch: Fetch) -> asyncio.Task[None] | None:
        """The task that the fetch must await before `check_robots`, started here if need be."""
        origin = origin_of(fetch.chain.url)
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
        entry = self._entries[origin_of(fetch.chain.url)]
        if not self._obey:
            fetch.ticket.robots_decision = "ignored"
        elif entry.breaker.probe_tries:
            fetch.ticket.robots_decision = "unreachable"
        elif entry.rules.allows(without_credentials(fetch.chain.url)):
            fetch.ticket.robots_decision = "allowed"
        else:
            fetch.ticket.robots_decision, fetch.ticket.refusal = (
                "disallowed",
                robots_policy.DISALLOWED,
            )
        if entry.breaker.failure and not fetch.ticket.refusal:
            entry.breaker.refuse(fetch)
        return robots_policy.crawl_delay(entry.rules)

    def record(self, fetch: Fetch, answer: Answer) -> None:
        """Pass a page's result to its origin's circuit breaker."""
        if entry := self._entries.get(origin_of(fetch.chain.url)):
            entry.breaker.record(fetch, answer)

    async def _load(self, origin: str, probe: Fetch) -> None:
        found, tries = await self._fetch_with_retries(probe)
        before = self._entries.get(origin)
        entry = self._add(origin)
        if isinstance(found, Rules):
            entry.rules = found
            if before and before.breaker.needs_probe:
                entry.breaker.cost = before.breaker.cost  # its pages have still not answered
        else:
            entry.breaker.open(found, tries)
        del self._loading[origin]

    async def _fetch_with_retries(self, probe: Fetch) -> tuple[Rules | Outcome, int]:
        tries = 0
        while True:
            probe, answer = await self._outage.answer_to(probe)
            found, tries = self._rules_of(probe, answer), tries + 1
            if isinstance(found, Rules):
                return found, tries
            headers = headers_of(answer.response) if answer.response else {}
            if (delay := retry_delay(found, tries, self._run.options.retries, headers)) is None:
                return found, tries
            await asyncio.sleep(delay)
            probe = replace(probe, is_retry=True)
            self._send(probe)

    def _rules_of(self, probe: Fetch, answer: Answer) -> Rules | Outcome:
        response = answer.response
        if not response:
            assert answer.outcome
            return robots_policy.on_failure(
                answer.outcome, was_redirected=bool(probe.chain.redirects)
            )
        if not self._obey:
            return ALLOW_ALL
        encoding = headers_of(response).get("content-encoding", "")
        try:
            body = unpack(response.body, encoding) if response.status < 300 else b""
        except PageError as error:
            if error.outcome.reason != "too_large" and "download_stopped" not in response.flags:
                return error.outcome
            body = peek(response.body, encoding, MAX_ROBOTS_BYTES + 1)
        return robots_policy.on_response(response.status, body, self._run.options.user_agent)

    def _add(self, origin: str) -> _Entry:
        self._entries[origin] = entry = _Entry(CircuitBreaker(self._run.options.per_host))
        self._entries.move_to_end(origin)
        if len(self._entries) > _MAX_ORIGINS:
            self._entries.popitem(last=False)
        return entry
