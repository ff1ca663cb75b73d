"""Scrapy's scheduler, fed from the ledger. It releases a request only when its host is due.

Limits are counted here, for redirects and robots.txt too, and nothing ever waits in the downloader,
where it would hold a place that another host could use.
"""

import asyncio
import logging
import time
from collections.abc import Iterable
from functools import partial
from math import inf
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.downloader.fetch import TURN_KEY, Fetch, fetch_of
from batchscraper.crawl.downloader.requests import request_for
from batchscraper.crawl.scheduler.host_queue import Rota
from batchscraper.crawl.scheduler.hosts import Host, Share
from batchscraper.crawl.scheduler.outage import Network
from batchscraper.crawl.scheduler.robots_cache import Origins
from batchscraper.crawl.scheduler.tabs import Tabs
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.crawl.stages.fetch import FetchStage

logger = logging.getLogger(__name__)

# Hosts of a batch that are taken in turn; more are opened whenever none of these is due.
_HOSTS_AT_ONCE = 1000
# Urgent requests may go beyond `concurrency` by this many.
_URGENT_RESERVE = 16
_TURNS_PER_CALL = 200
# A single scrape needs dozens of turns of the event loop, so a service keeps them short: it starts
# only this many bulk requests in a turn, and only one while a scrape is under way.
_BULK_STARTS_AT_ONCE = 8
_WAKE_UP = Request("about:wake-up")


class LedgerScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = spider_of(crawler)
        self._run = run = self._spider.run
        self._rota = Rota(run.options.per_host, run.options.delay)
        patience = crawler.settings.getfloat("BATCHSCRAPER_NETWORK_PATIENCE")
        self._network = Network(run, self.send, patience)
        obey_robots = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._origins = Origins(run, self.send, self._network, obey_robots)
        self._stage = FetchStage(crawler, run, self, self._network, self._origins)
        self._tabs = Tabs(crawler.settings.getint("BATCHSCRAPER_TABS"), self._wake_soon)
        self._in_flight = 0
        self._bulk_starts = 0  # in this turn of the event loop
        self._bulk_limit = inf
        # For each batch with hosts not opened yet, the last one opened.
        self._unopened: dict[ActiveBatch, str] = {}
        self._to_scan_again: set[ActiveBatch] = set()
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_at = inf

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        return not self._run.stopped

    def send(self, fetch: Fetch) -> None:
        self.enqueue_request(request_for(fetch))

    def enqueue_request(self, request: Request) -> bool:
        if request is _WAKE_UP:
            return True
        if not (fetch := fetch_of(request)):
            logger.warning("Ignored %s: this spider fetches only the URLs of its list.", request)
            return False
        if not fetch.takes_place:
            self._run.spawn(self._judge_only(fetch, request.meta[TURN_KEY]))
            return True
        fetch.leave_host()
        host = self._rota.host(urlparse_cached(request).hostname or "")
        host.share(fetch.batch).waiting.append(request)
        self._changed(host)
        return True

    def next_request(self) -> Request | None:
        try:
            return None if self._run.stopped else self._next_request()
        except Exception as error:
            self._run.abort(error)
            return None

    def _next_request(self) -> Request | None:
        now = time.monotonic()
        self._open_hosts(now, needed=False)
        for _ in range(_TURNS_PER_CALL):
            if turn := self._rota.next_turn(now, self._may_go):
                request = self._take(*turn, now)
                self._rota.place(turn[0], now)
                if request:
                    self._count_start(turn[1].batch)
                    return request
            elif not self._tabs.resume_one() and not self._open_hosts(now, needed=True):
                self._wake_at(self._rota.next_time)
                return None
        self._wake_soon()
        return None

    def _count_start(self, batch: ActiveBatch) -> None:
        self._bulk_starts += not batch.stored.urgent
        if self._bulk_starts >= self._bulk_limit:
            self._wake_soon()

    def _may_go(self, batch: ActiveBatch) -> bool:
        if self._bulk_starts >= self._bulk_limit and not batch.stored.urgent:
            return False
        reserve = _URGENT_RESERVE if batch.stored.urgent else 0
        return batch.has_room and self._in_flight < self._run.options.concurrency + reserve

    def _take(self, host: Host, share: Share, now: float) -> Request | None:
        if not share.waiting:
            self._take_page(host, share, now)
        if not share.waiting:
            return None
        request = share.waiting.popleft()
        fetch = fetch_of(request)
        assert fetch
        turn = request.meta.get(TURN_KEY)
        if fetch.answer.done() or (turn and turn.done()):
            return None
        crawl_delay = 0.0
        if fetch.is_page:
            if learning := self._origins.pending(fetch):
                host.parked += 1
                fetch.awaited_origin = True
                learning.add_done_callback(partial(self._unpark, host, request))
                return None
            crawl_delay = self._origins.judge(fetch)
        if not fetch.refusal and not self._tabs.take(fetch):
            host.parked += 1
            self._tabs.wait(fetch, partial(self._unpark, host, request))
            return None
        if turn:
            turn.set_result(None)
        # A refused request ends in a middleware, so its host need not wait for it.
        if not fetch.refusal:
            host.start(share, now, crawl_delay)
            fetch.host, fetch.tries = host, 1
        self._in_flight += 1
        fetch.leave = partial(self._left, fetch, fetch.host, now)
        return None if turn else request

    async def _judge_only(self, fetch: Fetch, turn: asyncio.Future[None]) -> None:
        while learning := self._origins.pending(fetch):
            await asyncio.shield(learning)
        self._origins.judge(fetch)
        if not turn.done():
            turn.set_result(None)

    def _take_page(self, host: Host, share: Share, now: float) -> None:
        """Begin an attempt, which adds its request to the share; or note when to look again."""
        batch, clock = share.batch, time.time()
        pages = self._run.ledger.pages
        page = (
            pages.next_queued(batch.id, host.name, share.taken, clock) if batch.may_fetch else None
        )
        if not page:
            share.pages_at = inf
        elif self._network.holds_back(batch):
            share.pages_at = now + 0.5
        elif page.not_before > clock:
            share.pages_at = now + page.not_before - clock
        elif self._stage.begin(batch, page, partial(self._attempt_ended, host, share, page.id)):
            share.taken.add(page.id)

    def _attempt_ended(self, host: Host, share: Share, page_id: int) -> None:
        share.taken.discard(page_id)
        share.pages_at = 0.0  # it may be queued for a retry
        self._changed(host)

    def _unpark(self, host: Host, request: Request, _: object = None) -> None:
        host.parked -= 1
        self.enqueue_request(request)

    def _left(self, fetch: Fetch, host: Host | None, started: float) -> None:
        self._in_flight -= 1
        if host:
            fetch.seconds_used += time.monotonic() - started
            host.end()
            self._changed(host)

    def pages_queued(self, batch: ActiveBatch, hosts: Iterable[str] | None) -> None:
        """Called by the fetch stage. None means that any host may have new pages."""
        now = time.monotonic()
        has_unopened = hosts is None
        for name in hosts or ():
            if name in self._rota.hosts or len(self._rota.hosts) < _HOSTS_AT_ONCE:
                self._open(batch, name, now)
            else:
                has_unopened = True
        if has_unopened and batch in self._unopened:
            self._to_scan_again.add(batch)
        elif has_unopened:
            self._unopened[batch] = ""
        self._wake_soon()

    def _open_hosts(self, now: float, needed: bool) -> bool:
        """Open one more host for each batch that should have one. Returns whether any looked."""
        if not self._unopened:
            return False
        has_space = needed or len(self._rota.hosts) < _HOSTS_AT_ONCE
        batches = [
            batch
            for batch in self._unopened
            if self._may_go(batch)
            and (has_space or not self._rota.is_due(batch))
            and not self._tabs.is_crowded(batch)
            and not self._network.holds_back(batch)
        ]
        for batch in batches:
            if name := self._run.ledger.pages.next_host(batch.id, self._unopened[batch]):
                self._unopened[batch] = name
                self._open(batch, name, now)
            elif batch in self._to_scan_again:
                self._to_scan_again.remove(batch)
                self._unopened[batch] = ""
            else:
                del self._unopened[batch]
        return bool(batches)

    def _open(self, batch: ActiveBatch, name: str, now: float) -> None:
        host = self._rota.host(name)
        host.share(batch).pages_at = 0.0
        self._rota.place(host, now)

    def _changed(self, host: Host) -> None:
        self._rota.place(host, time.monotonic())
        self._wake_soon()

    def _wake_soon(self) -> None:
        self._wake_at(0.0)

    def _wake_at(self, when: float) -> None:
        """Left alone, the engine would ask again only at its next heartbeat, in five seconds."""
        if when < self._alarm_at:
            if self._alarm:
                self._alarm.cancel()
            delay = max(0.0, when - time.monotonic())
            self._alarm = asyncio.get_running_loop().call_later(delay, self._wake)
            self._alarm_at = when

    def _wake(self) -> None:
        self._alarm, self._alarm_at = None, inf
        if self._run.stays_open:
            is_hurried = any(batch.stored.urgent for batch in self._run.batches.values())
            self._bulk_starts, self._bulk_limit = 0, 1 if is_hurried else _BULK_STARTS_AT_ONCE
        if not self._run.stopped:
            self._crawler.engine.crawl(_WAKE_UP)
