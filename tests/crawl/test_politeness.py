import threading
import time
from email.utils import formatdate

import pytest

from batchscraper.crawl.backoff import retry_after, retry_delay
from batchscraper.crawl.scheduler import hosts
from batchscraper.crawl.spiders.batch import BatchSpider
from batchscraper.ledger.admission import Admission
from batchscraper.model.outcomes import failed, http_error
from tests.support.site import HANG, Reply, article, in_turn, redirect


def slow(hit):
    return Reply(article(hit.path), delay=0.1)


def test_the_host_limit_holds_with_no_delay_across_redirects_and_retries(crawl, new_site):
    target = new_site()
    target.default = slow
    for n in range(4):
        target.routes[f"/p{n}"] = in_turn(Reply("", 500, delay=0.1), article())
    sources = [new_site() for _ in range(4)]
    for source in sources:
        source.default = lambda hit: redirect(target.url(f"/from{hit.path}"))
    out = crawl(target.urls(8) + [url for source in sources for url in source.urls(3)])
    assert set(out.outcomes) == {"success"}
    assert target.peak == 2


def test_concurrency_holds_over_all_hosts(crawl, new_site):
    lock, active, peak = threading.Lock(), [0], [0]

    def counted(hit):
        with lock:
            active[0] += 1
            peak[0] = max(peak[0], active[0])
        time.sleep(0.15)
        with lock:
            active[0] -= 1
        return article()

    sites = [new_site() for _ in range(6)]
    for site in sites:
        site.default = counted
    crawl([url for site in sites for url in site.urls(2)], concurrency=3)
    assert peak == [3]


def test_the_delay_spaces_starts_and_scrapys_setting_gives_its_default(crawl, site):
    class WithoutDelayOption(BatchSpider):
        def __init__(self, delay, **options):
            super().__init__(**options)

    crawl(site.urls(5), {"DOWNLOAD_DELAY": 0.4}, spider=WithoutDelayOption, per_host=8)
    assert site.log[-1].at - site.log[0].at > 4 * 0.4


def test_a_list_sorted_by_host_and_a_stuck_host_hold_up_nobody(crawl, new_site):
    others_done = threading.Event()
    stuck, stuck_robots, last = new_site(), new_site(), new_site()
    stuck.default = lambda hit: article() if others_done.wait(60) else Reply("", 410)
    stuck_robots.routes["/robots.txt"] = lambda hit: Reply("", 404 if others_done.wait(60) else 500)
    last.routes["/p9"] = lambda hit: others_done.set() or article()
    out = crawl(stuck.urls(150) + stuck_robots.urls(150) + last.urls(10), concurrency=4, timeout=90)
    assert set(out.outcomes) == {"success"}


def test_more_hosts_than_are_open_at_once_all_get_their_turn(crawl, new_site, monkeypatch):
    monkeypatch.setattr("batchscraper.crawl.scheduler.host_scan._HOSTS_AT_ONCE", 2)
    monkeypatch.setattr("batchscraper.crawl.stages.admit._LINES_PER_SLICE", 5)
    sites = [new_site() for _ in range(12)]
    urls = [site.url(f"/p{n}") for n in range(3) for site in reversed(sites)]
    assert crawl(urls + urls[:3]).outcomes == ["success"] * 39
    assert [sorted(site.paths) for site in sites] == [["/p0", "/p1", "/p2"]] * 12


def test_fetching_begins_before_the_whole_list_is_judged(crawl, site, monkeypatch):
    first_request, admit = threading.Event(), Admission.admit

    def admit_one_slice_until_then(self, batch_id, count, held):
        may_go_on = first_request.is_set() or self._admitted_through(batch_id) == 0
        return admit(self, batch_id, count, held) if may_go_on else set()

    monkeypatch.setattr(Admission, "admit", admit_one_slice_until_then)
    site.routes["/p0"] = lambda hit: first_request.set() or article()
    assert crawl(site.urls(1) * 1200).outcomes == ["success"] * 1200
    assert site.paths == ["/p0"]


def test_retry_after_is_kept_by_the_whole_host(crawl, site):
    site.routes["/p0"] = in_turn(Reply("wait", 429, {"Retry-After": "2"}), article())
    out = crawl(site.urls(3), per_host=1)
    assert out.outcomes == ["success"] * 3
    assert [row["attempts"] for row in out.rows] == [2, 1, 1]
    assert site.gaps()[0] >= 2


@pytest.mark.parametrize("failure", [Reply("slow down", 429), HANG])
def test_one_failed_burst_does_not_condemn_the_host(crawl, site, monkeypatch, failure):
    monkeypatch.setattr(hosts, "_MAX_SLOWDOWN", 0.01)
    together = threading.Barrier(24, timeout=20)

    def limited(hit):
        if len(site.hits(hit.path)) > 1:
            return article(hit.path)
        together.wait()
        return failure

    site.default = limited
    assert crawl(site.urls(24), per_host=24, timeout=3).outcomes == ["success"] * 24


def test_an_absurd_retry_after_is_not_waited_for(crawl, site):
    site.routes["/p0"] = Reply("wait", 429, {"Retry-After": "86400"})
    out = crawl(site.urls(2), per_host=1)
    assert out.outcomes == ["rate_limit", "success"]
    assert (out.rows[0]["attempts"], out.rows[0]["queue"]) == (1, "delivery")


def test_a_host_that_pushes_back_is_given_more_time(crawl, site):
    last = [0.0]

    def limited(hit):
        if hit.at - last[0] < 0.2:
            return Reply("slow down", 429)
        last[0] = hit.at
        return article(hit.path)

    site.default = limited
    out = crawl(site.urls(12), retries=4)
    assert set(out.outcomes) == {"success"}
    assert len(site.paths) < 20


def test_only_delivery_failures_are_retried_and_each_wait_is_longer(crawl, site, monkeypatch):
    monkeypatch.setattr("batchscraper.crawl.backoff.FIRST_DELAY", 0.4)
    statuses = [500, 408, 404, 403]
    site.routes.update({f"/p{n}": Reply("no", status) for n, status in enumerate(statuses)})
    out = crawl(site.urls(4))
    assert [row["attempts"] for row in out.rows] == [3, 3, 1, 1]
    assert [len(site.hits(f"/p{n}")) for n in range(4)] == [3, 3, 1, 1]
    first, second = site.gaps("/p0")
    assert first > 0.3
    assert second > 0.6


def test_backoff_doubles_with_jitter():
    delays = [
        [retry_delay(http_error(503), tries, 9, {}) for _ in range(50)] for tries in (1, 2, 9)
    ]
    for found, middle in zip(delays, (1, 2, 60), strict=True):
        assert 0.8 * middle <= min(found) < max(found) <= 1.2 * middle
    assert retry_delay(failed("tls_error", ""), 1, 9, {}) is None


def test_retry_after_takes_a_date_by_the_servers_clock():
    headers = {"date": formatdate(1000, usegmt=True), "retry-after": formatdate(1030, usegmt=True)}
    assert retry_after(headers) == 30
    assert [retry_after({"retry-after": v}) for v in ("soon", "-1", "²", "")] == [None] * 4
