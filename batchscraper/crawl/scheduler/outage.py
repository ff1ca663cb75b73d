"""Outage detection: tells a lost network from failing hosts, so that it fails no rows."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.console import say
from batchscraper.crawl.downloader.fetch import Answer, Fetch, ProxyError
from batchscraper.crawl.run import Run
from batchscraper.crawl.scheduler.suspends import Suspends
from batchscraper.model.errors import CommandError
from batchscraper.model.urls import origin_of

_RECENT_ORIGINS = 4
# How long a failure waits for others to join it, or for a response to clear the network.
_GRACE_SECONDS = 0.3
_PROBE_SECONDS = 5.0
_PROBE_INTERVAL = 2.0


class OutageDetector:
    """Probes the proxy, or the origins that answered last, when several hosts stop answering.

    If those fail too, fetches wait up to `patience` seconds and are sent again; then the run ends.
    """

    def __init__(self, run: Run, send: Callable[[Fetch], None], patience: float) -> None:
        self._run, self._send, self._patience = run, send, patience
        self._recent: dict[str, None] = {}  # the origins that answered last
        self._unanswered: set[str] = set()  # the origins that failed since the last response
        self._responses = 0
        self._probing: asyncio.Task[None] | None = None
        self._outages = 0
        self._down_since = 0.0
        self.is_down = False
        self._suspends = Suspends()
        run.spawn(self._suspends.keep_watching())

    def holds_back(self, batch: ActiveBatch) -> bool:
        """A later batch may try: those probed may be gone, and its hosts may answer."""
        return self.is_down and batch.started < self._down_since

    async def answer_to(self, fetch: Fetch) -> tuple[Fetch, Answer]:
        """Await a fetch that was sent. One that an outage or a suspend failed is sent again."""
        while True:
            outages, suspends = self._outages - self.is_down, self._suspends.count()
            answer = await fetch.answer
            if answer.response:
                self._note_response(origin_of(fetch.download.url))
            elif self._suspends.count() != suspends and fetch.scheduling.tries:
                fetch = fetch.again()
                self._send(fetch)
                continue
            elif answer.is_silence:
                await self._check_network(fetch, answer)
                if isinstance(answer.error, ProxyError) or self._outages != outages:
                    fetch = fetch.again()
                    self._send(fetch)
                    continue
            return fetch, answer

    def _note_response(self, origin: str) -> None:
        self._responses += 1
        self._unanswered.clear()
        self._recent.pop(origin, None)
        self._recent[origin] = None
        if len(self._recent) > _RECENT_ORIGINS:
            del self._recent[next(iter(self._recent))]

    async def _check_network(self, fetch: Fetch, answer: Answer) -> None:
        """Returns when the network is known to be up, or there is no way to know."""
        by_proxy = isinstance(answer.error, ProxyError)
        if not by_proxy and len(self._recent) < 2:
            return
        self._unanswered.add(origin_of(fetch.download.url))
        responses = self._responses
        await asyncio.sleep(_GRACE_SECONDS)
        suspect = by_proxy or (self._responses == responses and len(self._unanswered) > 1)
        if suspect and (not self._probing or self._probing.done()):
            self._probing = self._run.spawn(self._wait_out_outage(fetch, by_proxy))
        if self._probing:
            await asyncio.shield(self._probing)

    async def _wait_out_outage(self, fetch: Fetch, by_proxy: bool) -> None:
        probe = self._proxy_listens if by_proxy else self._recent_origin_answers
        if await probe(fetch):
            return
        lost = "The proxy cannot be reached" if by_proxy else "The hosts have stopped answering"
        say(f"{lost}; waiting up to {self._patience:g} s for the network.")
        self._run.outage = f"{lost}; it carries on when the network is back."
        self.is_down, self._down_since, responses = True, time.monotonic(), self._responses
        self._outages += 1
        try:
            async with asyncio.timeout(self._patience):
                while (by_proxy or self._responses == responses) and not await probe(fetch):
                    await asyncio.sleep(_PROBE_INTERVAL)
        except TimeoutError:
            raise CommandError(
                f"{lost}. The rows left are pending: the same command carries on."
            ) from None
        self.is_down, self._run.outage = False, None
        say("The network is back.")

    async def _proxy_listens(self, fetch: Fetch) -> bool:
        proxy = self._run.proxies.route(fetch.download.url)
        assert proxy
        address = urlsplit(proxy.url)
        with suppress(OSError):
            async with asyncio.timeout(_PROBE_SECONDS):
                _, writer = await asyncio.open_connection(address.hostname, address.port or 80)
            writer.close()
            return True
        return False

    async def _recent_origin_answers(self, failed: Fetch) -> bool:
        """Ask the origins that answered last, one more each moment, until anything answers."""
        responses = self._responses
        probes: list[Fetch] = []
        to_probe, began = list(self._recent), time.monotonic()
        try:
            while to_probe or not _have_failed(probes, time.monotonic() - began):
                if to_probe:
                    probes.append(
                        Fetch(failed.batch, f"{to_probe.pop()}/robots.txt", is_page=False)
                    )
                    self._send(probes[-1])
                await asyncio.sleep(_GRACE_SECONDS)
                has_answered = any(probe.download.last_status for probe in probes)
                if has_answered or self._responses != responses:
                    self._unanswered.clear()
                    return True
            return False
        finally:
            for probe in probes:
                probe.answer.cancel()


def _have_failed(probes: list[Fetch], seconds: float) -> bool:
    """A probe whose host has asked for a pause may not be sent for minutes: it is not awaited."""
    sent = [probe for probe in probes if probe.scheduling.tries or probe.answer.done()]
    if len(sent) < len(probes) and (not sent or seconds < _PROBE_SECONDS):
        return False
    return all(probe.answer.done() for probe in sent)
