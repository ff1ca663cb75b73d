"""The robots.txt of every origin in a list, each read once."""

import threading
import time
from collections.abc import Iterable, Iterator

from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import Target, origin_of
from batchscraper.net.client import Client
from batchscraper.net.robots import (
    ALLOW_ALL,
    MAX_CRAWL_DELAY,
    MAX_ROBOTS_BYTES,
    MAX_ROBOTS_REDIRECTS,
    Rules,
    rules_of_response,
)

_MAX_THREADS = 64


class RobotsSurvey:
    def __init__(self, targets: Iterable[Target], client: Client, options: Options) -> None:
        self._client = client
        self._options = options
        self._answers: dict[str, Rules | str] = {}  # by origin; a text is the reason for no rules
        self._crawl_delays: dict[str, float] = {}
        self._faults: list[Exception] = []
        self._lock = threading.Lock()
        hosts: dict[str, dict[str, bool]] = {}
        for target in targets:
            origins = hosts.setdefault(target.host, {})
            origin = origin_of(target.url)
            origins[origin] = origins.get(origin, False) or target.scheme_guessed
        waiting = iter(hosts.items())
        # Daemons, unlike a pool's threads, do not make Ctrl-C wait for a slow host.
        threads = [
            threading.Thread(target=self._work, args=[waiting], daemon=True)
            for _ in range(min(options.concurrency, len(hosts), _MAX_THREADS))
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        if self._faults:
            raise self._faults[0]

    def verdict(self, target: Target) -> tuple[str | None, str | None]:
        """The reason why a run would not fetch the URL, and the decision."""
        origin = origin_of(target.url)
        answer = self._answers[origin]
        if target.scheme_guessed and _has_no_https(answer):
            answer = self._answers[_over_http(origin)]
        if isinstance(answer, str):
            return answer, None if answer == "private_address" else "unreachable"
        if answer.allows(target.url):
            return None, "allowed"
        return "robots_disallowed", "disallowed"

    def crawl_delay(self, host: str) -> float:
        return min(self._crawl_delays.get(host, 0), MAX_CRAWL_DELAY)

    def _work(self, waiting: Iterator[tuple[str, dict[str, bool]]]) -> None:
        try:
            while True:
                with self._lock:
                    host = next(waiting, None)
                if not host:
                    return
                self._survey_host(*host)
        except Exception as fault:
            self._faults.append(fault)

    def _survey_host(self, host: str, origins: dict[str, bool]) -> None:
        """One origin after the other, so that the host's delay holds."""
        wanted = list(origins)
        due = time.monotonic()
        for origin in wanted:
            time.sleep(max(due - time.monotonic(), 0))
            due = time.monotonic() + self._options.delay
            self._answers[origin] = answer = self._answer_of(origin)
            if isinstance(answer, Rules) and answer.crawl_delay:
                self._crawl_delays[host] = max(self.crawl_delay(host), answer.crawl_delay)
            if origins.get(origin) and _has_no_https(answer) and _over_http(origin) not in origins:
                wanted.append(_over_http(origin))

    def _answer_of(self, origin: str) -> Rules | str:
        try:
            response = self._client.get(
                f"{origin}/robots.txt", limit=MAX_ROBOTS_BYTES, redirects=MAX_ROBOTS_REDIRECTS
            )
        except PageError as error:
            reason = error.outcome.reason or "robots_unreachable"
            return ALLOW_ALL if reason == "invalid_url" else reason  # a redirect to nowhere
        rules = rules_of_response(response.status, response.body, self._options.user_agent)
        return rules or "robots_unreachable"


def _has_no_https(answer: Rules | str) -> bool:
    return answer in ("connection_error", "tls_error", "timeout")


def _over_http(origin: str) -> str:
    return origin.replace("https", "http", 1)
