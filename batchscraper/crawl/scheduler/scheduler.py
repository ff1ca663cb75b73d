"""Scrapy's scheduler, fed from the ledger. It releases a request only when its host is due.

Limits are counted here, for redirects and robots.txt too, and nothing ever waits in the downloader,
where it would hold a slot that another host could use.
"""

import asyncio
import logging
import time
from collections.abc import Iterable
from functools import partial
from math import inf
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.component import Component
from batchscraper.crawl.downloader.fetch import TURN_KEY, Fetch, fetch_of
from batchscraper.crawl.downloader.requests import request_for
from batchscraper.crawl.run import Run
from batchscraper.crawl.scheduler.alarm import Alarm
from batchscraper.crawl.scheduler.capacity import Capacity
from batchscraper.crawl.scheduler.host_queue import HostQueue
from batchscraper.crawl.scheduler.host_scan import HostScan
from batchscraper.crawl.scheduler.hosts import Host, Work
from batchscraper.crawl.scheduler.outage import OutageDetector
from batchscraper.crawl.scheduler.robots_cache import RobotsCache
from batchscraper.crawl.scheduler.tabs import Tabs
from batchscraper.crawl.signals import batch_ended
from batchscraper.crawl.stages.fetch import FetchStage

logger = logging.getLogger(__name__)

_TURNS_PER_CALL = 200
_WAKE_UP = Request("about:wake-up")


class LedgerScheduler(Component, BaseScheduler):
    """Gives the engine the request of the host whose turn it is, once robots.txt allows it.

    That is one already waiting (a redirect, robots.txt), or the host's next page in the ledger.
    """

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        slots = crawler.settings.getdict("DOWNLOAD_SLOTS")
        self._queue = HostQueue(run.options.per_host, run.options.delay, slots)
        patience = crawler.settings.getfloat("BATCHSCRAPER_NETWORK_PATIENCE")
        self._outage = OutageDetector(run, self.send, patience)
        obey_robots = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._robots = RobotsCache(run, self.send, self._outage, obey_robots, self._host_left)
        self._stage = FetchStage(crawler, run, self, self._outage, self._robots)
        self._alarm = Alarm(self._wake_engine)
        self._tabs = Tabs(crawler.settings.getint("BATCHSCRAPER_TABS"), self._alarm.ring_soon)
        self._capacity = Capacity(run.sockets.requests)
        self._scan = HostScan(self._queue, run.ledger.pages.next_host, self._may_open_hosts)
        crawler.signals.connect(self._batch_ended, batch_ended)

    def has_pending_requests(self) -> bool:
        return not self._run.stopped

    def pages_queued(self, batch: ActiveBatch, hosts: Iterable[str] | None) -> None:
        """Called by the fetch stage. None means that any host may have new pages."""
        self._scan.add(batch, hosts, time.monotonic())
        self._alarm.ring_soon()

    def send(self, fetch: Fetch) -> None:
        self.enqueue_request(request_for(fetch))

    def enqueue_request(self, request: Request) -> bool:
        if request is _WAKE_UP:
            return True
        if not (fetch := fetch_of(request)):
            logger.warning("Ignored %s: this spider fetches only the URLs of its list.", request)
            return False
        if not fetch.takes_place:
            self._run.spawn(self._check_robots_only(fetch, request.meta[TURN_KEY]))
            return True
        fetch.scheduling.leave_host()
        host = self._queue.host(urlparse_cached(request).hostname or "")
        host.work_of(fetch.batch).waiting.append(request)
        self._reschedule(host)
        return True

    def next_request(self) -> Request | None:
        try:
            return None if self._run.stopped else self._next_request()
        except Exception as error:
            self._run.abort(error)
            return None

    def _next_request(self) -> Request | None:
        now = time.monotonic()
        self._scan.advance(now, is_idle=False)
        for _ in range(_TURNS_PER_CALL):
            if turn := self._queue.next_turn(now, self._capacity.allows):
                request = self._take(*turn, now)
                self._queue.reschedule(turn[0], now)
                if request:
                    self._capacity.count_start(turn[1].batch)
                    if self._capacity.is_cycle_full:
                        self._alarm.ring_soon()
                    return request
            elif not self._tabs.resume_one() and not self._scan.advance(now, is_idle=True):
                self._alarm.ring_at(self._queue.next_time)
                return None
        self._alarm.ring_soon()
        return None

    def _may_open_hosts(self, batch: ActiveBatch) -> bool:
        is_held = self._tabs.is_crowded(batch) or self._outage.holds_back(batch)
        return self._capacity.allows(batch) and not is_held

    def _take(self, host: Host, work: Work, now: float) -> Request | None:
        """Use a host's turn. Returns the request, if there is one for the downloader."""
        if not work.waiting:
            self._take_page(host, work, now)
        if not work.waiting:
            return None
        request = work.waiting.popleft()
        fetch = fetch_of(request)
        assert fetch
        turn = request.meta.get(TURN_KEY)
        if fetch.answer.done() or (turn and turn.done()):
            return None
        if not self._start_or_park(host, work, request, fetch, now):
            return None
        if turn:  # a browser sends this one itself
            turn.set_result(None)
            return None
        return request

    def _start_or_park(
        self, host: Host, work: Work, request: Request, fetch: Fetch, now: float
    ) -> bool:
        """Count the request as in flight, unless it must first wait for robots.txt or a tab."""
        crawl_delay = 0.0
        if fetch.is_page:
            if loading := self._robots.pending(fetch):
                host.parked += 1
                fetch.scheduling.waited_at_hop = fetch.download.hop
                loading.add_done_callback(partial(self._unpark, host, request))
                return False
            crawl_delay = self._robots.check_robots(fetch)
        if not fetch.scheduling.refusal and host.must_wait(now, crawl_delay):
            work.waiting.appendleft(request)
            return False
        if not fetch.scheduling.refusal and not self._tabs.take(fetch):
            host.parked += 1
            self._tabs.wait(fetch, partial(self._unpark, host, request))
            return False
        # A refused request is never sent, so its host need not wait for it.
        if not fetch.scheduling.refusal:
            host.start(work, now, crawl_delay)
            fetch.scheduling.host, fetch.scheduling.tries = host, 1
        self._capacity.in_flight += 1
        fetch.scheduling.leave = partial(self._request_ended, fetch, fetch.scheduling.host, now)
        return True

    async def _check_robots_only(self, fetch: Fetch, turn: asyncio.Future[None]) -> None:
        while loading := self._robots.pending(fetch):
            await asyncio.shield(loading)
        self._robots.check_robots(fetch)
        if not turn.done():
            turn.set_result(None)

    def _take_page(self, host: Host, work: Work, now: float) -> None:
        """Begin an attempt, which adds its request to the work; or note when to look again."""
        batch, clock = work.batch, time.time()
        pages = self._run.ledger.pages
        page = (
            pages.next_queued(batch.id, host.name, work.taken, clock) if batch.may_fetch else None
        )
        if not page:
            work.pages_at = inf
        elif self._outage.holds_back(batch):
            work.pages_at = now + 0.5
        elif page.not_before > clock and not self._robots.is_left(page.url, batch):
            work.pages_at = now + page.not_before - clock
        elif self._stage.begin(batch, page, partial(self._attempt_ended, host, work, page.id)):
            work.taken.add(page.id)
        elif page.not_before > clock:  # it was put off again, as another batch has its URL
            work.pages_at = now + 0.1

    def _attempt_ended(self, host: Host, work: Work, page_id: int) -> None:
        work.taken.discard(page_id)
        work.pages_at = 0.0  # it may be queued for a retry
        self._reschedule(host)

    def _batch_ended(self, batch: ActiveBatch) -> None:
        """A paused host can outlast a batch, whose pages a retry may then queue again."""
        self._scan.drop(batch)
        for host in list(self._queue.hosts.values()):
            if host.drop_pages(batch):
                self._reschedule(host)

    def _host_left(self, url: str) -> None:
        if host := self._queue.hosts.get(urlsplit(url).hostname or ""):
            host.lift_pause()
            self._reschedule(host)

    def _unpark(self, host: Host, request: Request, _: object = None) -> None:
        host.parked -= 1
        self.enqueue_request(request)

    def _request_ended(self, fetch: Fetch, host: Host | None, started: float) -> None:
        self._capacity.in_flight -= 1
        if host:
            fetch.scheduling.seconds_used += time.monotonic() - started
            host.end()
            self._reschedule(host)

    def _reschedule(self, host: Host) -> None:
        self._queue.reschedule(host, time.monotonic())
        self._alarm.ring_soon()

    def _wake_engine(self) -> None:
        """Left alone, the engine would ask again only at its next heartbeat, in five seconds."""
        if self._run.stays_open:
            has_urgent = any(batch.stored.urgent for batch in self._run.batches.values())
            self._capacity.begin_short_cycle(has_urgent)
        if not self._run.stopped:
            self._crawler.engine.crawl(_WAKE_UP)
