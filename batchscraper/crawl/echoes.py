"""Which secrets a fetch has sent, and their removal from the attempt that is stored."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from batchscraper.crawl.downloader.fetch import Fetch
from batchscraper.crawl.run import Run
from batchscraper.model.actions import filled_values
from batchscraper.model.attempt import Attempt
from batchscraper.model.compression import pack, peek, unpack
from batchscraper.model.echoes import Scrubber, secrets_in_header
from batchscraper.model.limits import MAX_BODY_BYTES
from batchscraper.model.outcomes import PageError
from batchscraper.net.proxies import basic_authorization

_scrubber = lru_cache(maxsize=64)(Scrubber)


class Echoes:
    """Knows the run's secrets. A fetch that had none costs nothing."""

    def __init__(self, run: Run) -> None:
        self._proxies = run.proxies
        self._from_headers = tuple(
            secret
            for header in run.options.headers
            if header.is_secret
            for secret in secrets_in_header(header.name, header.value)
        )

    def scrubber_for(self, fetch: Fetch) -> Scrubber:
        filled = filled_values(fetch.batch.actions_for(fetch.first_url))
        return _scrubber((*self._from_headers, *filled, *self._logins(fetch.first_url)))

    def _logins(self, url: str) -> Iterator[str]:
        proxy = self._proxies.route(url)
        for login in ("@" in url and basic_authorization(url), proxy and proxy.authorization):
            if login:
                yield from secrets_in_header("Authorization", login)


def scrub(attempt: Attempt, scrubber: Scrubber) -> None:
    """All that is read or exported comes from the attempt, so this is the one place."""
    listed = attempt.url
    attempt.final_url = attempt.final_url and scrubber.text(attempt.final_url, listed)
    for redirect in attempt.redirects:
        redirect["url"] = scrubber.text(redirect["url"], listed)
    attempt.headers = {name: scrubber.text(each, listed) for name, each in attempt.headers.items()}
    if attempt.body:
        try:
            body = unpack(attempt.body, attempt.compression)
        except PageError:
            # The reader will refuse it too, but a WARC would still have its bytes.
            with suppress(PageError):
                start = peek(attempt.body, attempt.compression, MAX_BODY_BYTES)
                if scrubber.body(start) != start:
                    attempt.body = attempt.body[:1]
            return
        if (masked := scrubber.body(body)) != body:
            attempt.body, attempt.compression = pack(masked, "")
