"""The robots.txt of every origin in a list, each read once."""

import threading
import time
from collections.abc import Iterable, Iterator

from batchscraper.model.options import Options
from batchscraper.model.outcomes import Outcome, PageError
from batchscraper.model.urls import Target, origin_of
from batchscraper.net import robots_policy
from batchscraper.net.client import Client, RedirectError
from batchscraper.net.failures import HTTPS_UNAVAILABLE
from batchscraper.net.robots import MAX_ROBOTS_BYTES, MAX_ROBOTS_REDIRECTS, Rules

_MAX_THREADS = 64


class RobotsSurvey:
    """Fetches the robots.txt files for `check`, and reads the results as a run would."""

    def __init__(self, targets: Iterable[Target], client: Client, options: Options) -> None:
        self._client = client
        self._options = options
        self._answers: dict[str, Rules | Outcome] = {}  # by origin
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
        """The reason why a run would not fetch the URL, and its robots decision."""
        origin = origin_of(target.url)
        answer = self._answers[origin]
        if target.scheme_guessed and _has_no_https(answer):
            answer = self._answers[_over_http(origin)]
        if isinstance(answer, Outcome):
            return answer.reason, None if answer.reason == "private_address" else "unreachable"
        if answer.allows(target.url):
            return None, "allowed"
        return robots_policy.DISALLOWED.reason, "disallowed"

    def crawl_delay(self, host: str) -> float:
        return self._crawl_delays.get(host, 0)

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
                self._crawl_delays[host] = max(
                    self.crawl_delay(host), robots_policy.crawl_delay(answer)
                )
            if origins.get(origin) and _has_no_https(answer) and _over_http(origin) not in origins:
                wanted.append(_over_http(origin))

    def _answer_of(self, origin: str) -> Rules | Outcome:
        try:
            response = self._client.get(
                f"{origin}/robots.txt", limit=MAX_ROBOTS_BYTES, redirects=MAX_ROBOTS_REDIRECTS
            )
        except PageError as error:
            was_redirected = isinstance(error, RedirectError)
            return robots_policy.on_failure(error.outcome, was_redirected=was_redirected)
        return robots_policy.on_response(
            response.status, response.headers, response.body, self._options.user_agent
        )


def _has_no_https(answer: Rules | Outcome) -> bool:
    return isinstance(answer, Outcome) and answer.reason in HTTPS_UNAVAILABLE


def _over_http(origin: str) -> str:
    return origin.replace("https", "http", 1)
