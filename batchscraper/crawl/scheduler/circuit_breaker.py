"""The circuit breaker, which stops requests to an origin whose pages keep failing."""

import time
from dataclasses import dataclass, replace
from math import inf

from batchscraper.crawl.backoff import MAX_DELAY, MAX_RETRY_AFTER, retry_after
from batchscraper.crawl.downloader.fetch import Answer, Fetch, RefusalError, headers_of
from batchscraper.model.outcomes import Outcome
from batchscraper.model.reasons import Queue

MAX_REFUSING_SECONDS = 120

_OPEN_SECONDS = 300
_UNANSWERED_BEFORE_PROBE = 5
_COST_TO_OPEN = 20


@dataclass(slots=True)
class CircuitBreaker:
    """Counts one origin's consecutive failures. While it is open, pages fail without a request.

    It opens when the failures have cost enough (timeouts, 429s and 503s cost; a refused connection
    does not), when the origin has only refused for two minutes, or when a probe fails. The probe is
    the robots cache's next request for robots.txt.
    """

    per_host: int
    cost: float = 0
    failure: Outcome | None = None  # set while it is open
    probe_tries: int = 0  # of the probe that opened it; 0 if pages did
    needs_probe: bool = False
    _opened_at: float = -inf
    _unanswered: int = 0
    _refusing_since: float = inf
    _refused_at: float = -inf
    _throttled_at: tuple[float, float] = (-inf, -inf)  # the last two 429s or 503s that counted

    def record(self, fetch: Fetch, answer: Answer) -> None:
        """Count a page's result."""
        if self.failure or isinstance(answer.error, RefusalError):
            return
        outcome = answer.outcome
        asked = 0.0
        if outcome and answer.response:
            asked = retry_after(headers_of(answer.response)) or 0.0
        throttled = answer.response is not None and (answer.response.status in (429, 503) or asked)
        if not outcome or outcome.queue != Queue.DELIVERY or not (answer.is_silence or throttled):
            self._unanswered = self.cost = 0
            self._refusing_since = inf
        elif throttled and self._has_refused_too_long(asked):
            self.open(outcome)
        # A retry's failure is that page's own, unless it is a rate limit.
        elif not fetch.is_retry or outcome.reason == "rate_limit":
            if answer.response:
                self._count_throttled(fetch.download.sent_at, asked)
            else:
                self._count_unanswered(outcome)
            if self.cost >= _COST_TO_OPEN:
                self.open(outcome)

    def open(self, failure: Outcome, probe_tries: int = 0) -> None:
        self.failure, self.probe_tries, self.needs_probe = failure, probe_tries, False
        self._opened_at = time.monotonic()

    def has_expired(self, batch_started: float) -> bool:
        """Whether an open breaker is due for a new probe. It never holds for a later batch."""
        return time.monotonic() - self._opened_at > _OPEN_SECONDS or self._opened_at < batch_started

    def refuse(self, fetch: Fetch) -> None:
        """Give the fetch the failure that opened the breaker."""
        assert self.failure
        fetch.scheduling.refusal = failure = self.failure
        if failure.reason == "private_address":
            fetch.scheduling.robots_decision = None
        elif failure.reason == "robots_unreachable":
            return
        elif fetch.scheduling.waited_at_hop == fetch.download.hop and self.probe_tries:
            fetch.scheduling.tries = self.probe_tries
        else:
            detail = failure.detail or ""
            detail = f"Not requested, as this host kept failing: {detail[:1].lower()}{detail[1:]}"
            fetch.scheduling.refusal = replace(failure, detail=detail)

    def _has_refused_too_long(self, asked_to_wait: float) -> bool:
        """True at the refusal nearest to the limit; the next would come only after the wait."""
        now = time.monotonic()
        if now - self._refused_at > MAX_RETRY_AFTER + MAX_DELAY:  # it was not asked meanwhile
            self._refusing_since = inf
        self._refusing_since, self._refused_at = min(self._refusing_since, now), now
        wait = min(asked_to_wait, MAX_RETRY_AFTER)
        return now + wait / 2 - self._refusing_since >= MAX_REFUSING_SECONDS

    def _count_throttled(self, sent_at: float, asked_to_wait: float) -> None:
        # Requests that were in flight together met the same limit, so only two of them count.
        if sent_at >= self._throttled_at[0]:
            self._throttled_at = (self._throttled_at[1], time.monotonic())
            self.cost += _COST_TO_OPEN // 2 if asked_to_wait > MAX_RETRY_AFTER else 1

    def _count_unanswered(self, outcome: Outcome) -> None:
        if outcome.reason == "timeout":
            # One stall, however many requests it catches, is not enough to open it.
            self.cost += min(1, _COST_TO_OPEN / 2 / self.per_host)
        self._unanswered += 1
        self.needs_probe |= self._unanswered % _UNANSWERED_BEFORE_PROBE == 0
