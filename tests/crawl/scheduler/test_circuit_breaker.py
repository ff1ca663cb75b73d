"""When an origin's circuit breaker asks for a probe, opens and expires."""

from math import inf
from types import SimpleNamespace

import pytest
from scrapy.http import Response

from batchscraper.crawl.downloader.fetch import Answer, RefusalError
from batchscraper.crawl.scheduler import circuit_breaker
from batchscraper.crawl.scheduler.circuit_breaker import CircuitBreaker
from batchscraper.model.outcomes import PageError, blocked, failed, http_error


def answer(reason, status=None, **headers):
    response = status and Response("http://shop.test/", status=status, headers=headers)
    outcome = blocked if status else failed
    return Answer(response, reason and PageError(outcome(reason, "It failed.")))


TIMEOUT, REFUSED = answer("timeout"), answer("connection_error")
LIMITED, SUCCESS = answer("rate_limit", 429), answer(None, 200)


def after(answers, per_host=4, is_retry=False, sent_at=inf):
    breaker = CircuitBreaker(per_host)
    for each in answers:
        fetch = SimpleNamespace(is_retry=is_retry, download=SimpleNamespace(sent_at=sent_at))
        breaker.record(fetch, each)
    return breaker


@pytest.mark.parametrize(
    ("failure", "options", "needed"),
    [
        (TIMEOUT, {}, 20),
        (TIMEOUT, {"per_host": 40}, 80),
        (LIMITED, {}, 20),
        (LIMITED, {"is_retry": True}, 20),
        (answer("rate_limit", 429, **{"Retry-After": "3600"}), {}, 2),
    ],
)
def test_it_opens_after_enough_costly_failures(failure, options, needed):
    assert after([failure] * (needed - 1), **options).failure is None
    assert after([failure] * needed, **options).failure == failure.outcome


@pytest.mark.parametrize(
    ("answers", "options"),
    [
        ([REFUSED] * 100, {}),
        ([*[TIMEOUT] * 19, SUCCESS] * 5, {}),
        ([TIMEOUT] * 100, {"is_retry": True}),
        ([LIMITED] * 100, {"sent_at": 0}),
        ([Answer(None, RefusalError(TIMEOUT.outcome))] * 100, {}),
    ],
    ids=["cheap", "not in a row", "retries", "in flight together", "not sent"],
)
def test_it_stays_closed(answers, options):
    assert after(answers, **options).failure is None


def test_five_unanswered_pages_in_a_row_ask_for_a_probe():
    assert not after([*[REFUSED] * 4, SUCCESS, REFUSED]).needs_probe
    assert after([REFUSED] * 5).needs_probe


@pytest.mark.parametrize(
    ("refusal", "seconds_apart", "left_after"),
    [
        (answer("rate_limit", 429, **{"Retry-After": "60"}), 60, 120),
        (answer("rate_limit", 429, **{"Retry-After": "100"}), 100, 100),
        (Answer(Response("http://shop.test/", status=503), PageError(http_error(503))), 8, 120),
        (LIMITED, 3600, None),
    ],
)
def test_it_opens_after_two_minutes_of_refusals(monkeypatch, refusal, seconds_apart, left_after):
    breaker, opened_at = CircuitBreaker(4), None
    retry = SimpleNamespace(is_retry=True, download=SimpleNamespace(sent_at=inf))
    for now in range(0, 19 * seconds_apart, seconds_apart):
        monkeypatch.setattr(circuit_breaker, "time", SimpleNamespace(monotonic=lambda at=now: at))
        breaker.record(retry, refusal)
        opened_at = opened_at or (breaker.failure and now)
    assert opened_at == left_after


def test_it_expires_after_five_minutes_or_for_a_later_batch(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 1000)
    monkeypatch.setattr(circuit_breaker, "time", clock)
    breaker = after([TIMEOUT] * 20)
    clock.monotonic = lambda: 1299
    assert not breaker.has_expired(batch_started=999)
    assert breaker.has_expired(batch_started=1001)
    clock.monotonic = lambda: 1301
    assert breaker.has_expired(batch_started=999)
