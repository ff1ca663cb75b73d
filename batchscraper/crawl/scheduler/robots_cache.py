"""What is known of each origin: its robots.txt, and whether it answers at all.

One task per origin finds out, while the scheduler holds that origin's pages. It is also the test
for an origin whose pages have stopped coming: if it fails too, the rest are not requested.
"""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from math import inf

from batchscraper.crawl.backoff import MAX_RETRY_AFTER, retry_after, retry_delay
from batchscraper.crawl.downloader.fetch import Answer, Fetch, RefusalError, headers_of
from batchscraper.crawl.run import Run
from batchscraper.crawl.scheduler.outage import Network
from batchscraper.model.compression import peek, unpack
from batchscraper.model.outcomes import Outcome, PageError, Queue, failed, rejected
from batchscraper.model.urls import origin_of, without_credentials
from batchscraper.net.robots import (
    ALLOW_ALL,
    MAX_CRAWL_DELAY,
    MAX_ROBOTS_BYTES,
    Rules,
    rules_of_response,
)

_MAX_ORIGINS = 10_000
_RULES_SECONDS = 24 * 3600
_FAILURE_SECONDS = 300
# Pages in a row that failed: silently, before the origin is tested; at a cost, before it is left.
_FAILURES_BEFORE_TEST = 5
_FAILURES_BEFORE_LEAVING = 20
# A robots.txt whose redirects end so is unavailable, which allows all; not unreachable.
_LEADS_NOWHERE = frozenset({"too_many_redirects", "invalid_url", "private_address"})

_DISALLOWED = rejected("robots_disallowed", "The site's robots.txt disallows this URL.")


@dataclass(slots=True)
class _Origin:
    known_at: float
    rules: Rules = ALLOW_ALL
    failure: Outcome | None = None
    tries: int = 0  # of the test that found the failure; 0 if pages showed it
    silent: int = 0
    costly: float = 0
    pushbacks: tuple[float, float] = (-inf, -inf)  # when the last two that count came
    needs_test: bool = False


class Origins:
    def __init__(
        self, run: Run, send: Callable[[Fetch], None], network: Network, obey_robots: bool
    ) -> None:
        self._run, self._send, self._network, self._obey = run, send, network, obey_robots
        self._known: OrderedDict[str, _Origin] = OrderedDict()
        self._learning: dict[str, asyncio.Task[None]] = {}

    def pending(self, fetch: Fetch) -> asyncio.Task[None] | None:
        """What the fetch must wait for before it can be judged."""
        name = origin_of(fetch.url)
        if name in self._learning:
            return self._learning[name]
        origin = self._known.get(name)
        if origin and not _is_stale(origin, fetch):
            self._known.move_to_end(name)
            return None
        if not origin and not self._obey:
            self._remember(name, _Origin(time.monotonic()))
            return None
        test = Fetch(fetch.batch, name + ("/robots.txt" if self._obey else "/"), is_page=False)
        test.sends_secrets = fetch.sends_secrets and name == origin_of(fetch.first_url)
        self._send(test)
        self._learning[name] = self._run.spawn(self._learn(name, test))
        return self._learning[name]

    def judge(self, fetch: Fetch) -> float:
        """Set the fetch's refusal and robots decision. Returns the origin's Crawl-delay."""
        origin = self._known[origin_of(fetch.url)]
        if not self._obey:
            fetch.robots_decision = "ignored"
        elif origin.failure and origin.tries:
            fetch.robots_decision = "unreachable"
        elif origin.rules.allows(without_credentials(fetch.url)):
            fetch.robots_decision = "allowed"
        else:
            fetch.robots_decision, fetch.refusal = "disallowed", _DISALLOWED
        if origin.failure and not fetch.refusal:
            _refuse_as_failed(fetch, origin, origin.failure)
        return min(origin.rules.crawl_delay or 0.0, MAX_CRAWL_DELAY)

    def note(self, fetch: Fetch, answer: Answer) -> None:
        """Keep count of the pages that fail in a row."""
        origin, outcome = self._known.get(origin_of(fetch.url)), answer.outcome
        if not origin or origin.failure or isinstance(answer.error, RefusalError):
            return
        pushed_back = answer.response is not None and answer.response.status in (429, 503)
        if not outcome or outcome.queue != Queue.DELIVERY or not (answer.is_silence or pushed_back):
            origin.silent = origin.costly = 0
        # A retry's failure is that page's own, unless it is a rate limit.
        elif not fetch.is_retry or outcome.reason == "rate_limit":
            if answer.response:
                origin.costly += _cost_of_pushback(origin, fetch, headers_of(answer.response))
            else:
                if outcome.reason == "timeout":
                    # One stall, however many requests it catches, is not enough to leave.
                    origin.costly += min(
                        1, _FAILURES_BEFORE_LEAVING / 2 / self._run.options.per_host
                    )
                origin.silent += 1
                origin.needs_test |= origin.silent % _FAILURES_BEFORE_TEST == 0
            if origin.costly >= _FAILURES_BEFORE_LEAVING:
                origin.failure, origin.known_at = outcome, time.monotonic()
                origin.needs_test = False

    async def _learn(self, name: str, fetch: Fetch) -> None:
        for tries in count(1):
            fetch, answer = await self._network.answer_to(fetch)
            found = self._rules_of(fetch, answer)
            if isinstance(found, Rules):
                break
            headers = headers_of(answer.response) if answer.response else {}
            if (delay := retry_delay(found, tries, self._run.options.retries, headers)) is None:
                break
            await asyncio.sleep(delay)
            fetch = replace(fetch, is_retry=True)
            self._send(fetch)
        origin = _Origin(time.monotonic())
        if isinstance(found, Rules):
            before = self._known.get(name)
            origin.rules, origin.costly = (
                found,
                before.costly if before and before.needs_test else 0,
            )
        else:
            origin.failure, origin.tries = found, tries
        self._remember(name, origin)
        del self._learning[name]

    def _rules_of(self, fetch: Fetch, answer: Answer) -> Rules | Outcome:
        response, outcome = answer.response, answer.outcome
        if not response:
            assert outcome
            leads_nowhere = fetch.redirects and outcome.reason in _LEADS_NOWHERE
            return ALLOW_ALL if leads_nowhere else outcome
        if not self._obey:
            return ALLOW_ALL
        packing = headers_of(response).get("content-encoding", "")
        try:
            body = unpack(response.body, packing) if response.status < 300 else b""
        except PageError as error:
            if error.outcome.reason != "too_large" and "download_stopped" not in response.flags:
                return error.outcome
            body = peek(response.body, packing, MAX_ROBOTS_BYTES + 1)
        rules = rules_of_response(response.status, body, self._run.options.user_agent)
        return rules or failed(
            "robots_unreachable",
            f"The site's robots.txt answered {response.status}, which forbids all; retry later.",
        )

    def _remember(self, name: str, origin: _Origin) -> None:
        self._known[name] = origin
        self._known.move_to_end(name)
        if len(self._known) > _MAX_ORIGINS:
            self._known.popitem(last=False)


def _cost_of_pushback(origin: _Origin, fetch: Fetch, headers: dict[str, str]) -> int:
    """Requests that were in flight together met one and the same limit, so only two count."""
    if fetch.sent_at < origin.pushbacks[0]:
        return 0
    origin.pushbacks = (origin.pushbacks[1], time.monotonic())
    return _FAILURES_BEFORE_LEAVING // 2 if (retry_after(headers) or 0) > MAX_RETRY_AFTER else 1


def _is_stale(origin: _Origin, fetch: Fetch) -> bool:
    age = time.monotonic() - origin.known_at
    if origin.failure:
        # A new batch finds out for itself: a failure is never reused.
        return age > _FAILURE_SECONDS or origin.known_at < fetch.batch.started
    return age > _RULES_SECONDS or origin.needs_test


def _refuse_as_failed(fetch: Fetch, origin: _Origin, failure: Outcome) -> None:
    fetch.refusal = failure
    if failure.reason == "private_address":
        fetch.robots_decision = None
    elif failure.reason == "robots_unreachable":
        return
    elif fetch.awaited_origin and origin.tries:
        fetch.tries = origin.tries
    else:
        detail = failure.detail or ""
        detail = f"Not requested, as this host kept failing: {detail[:1].lower()}{detail[1:]}"
        fetch.refusal = replace(failure, detail=detail)
