import threading

from batchscraper.ledger import Ledger
from tests.support.runs import wait_for
from tests.support.site import DROP, HANG


def meanwhile(*steps):
    thread = threading.Thread(target=lambda: [step() for step in steps])
    thread.start()
    return thread


def cut_off(sites):
    wait_for(lambda: all(len(site.paths) >= 2 for site in sites))
    for site in sites:
        site.close()


def test_an_outage_is_waited_out_and_costs_no_row(crawl, new_site, monkeypatch):
    said = []
    monkeypatch.setattr("batchscraper.crawl.scheduler.outage.say", said.append)
    sites = [new_site() for _ in range(3)]
    thread = meanwhile(
        lambda: cut_off(sites), lambda: wait_for(lambda: said), *(site.open for site in sites)
    )
    out = crawl([url for site in sites for url in site.urls(20)], delay=0.1, retries=1)
    thread.join()
    assert out.outcomes == ["success"] * 60
    assert said[-1] == "The network is back."


def test_a_long_outage_ends_the_run_with_its_rows_pending(crawl, new_site, tmp_path):
    def a_row_is_written():
        with Ledger(tmp_path / "out") as ledger:
            wait_for(lambda: list(ledger.rows.in_completion_order(ledger.latest_batch())))

    sites = [new_site({f"/p{n}": HANG for n in range(2, 20)}) for _ in range(3)]
    urls = [url for site in sites for url in site.urls(20)]
    thread = meanwhile(
        lambda: wait_for(lambda: sites[0].paths), a_row_is_written, lambda: cut_off(sites)
    )
    out = crawl(urls, {"BATCHSCRAPER_NETWORK_PATIENCE": 1}, delay=0.1)
    thread.join()
    assert out.exit_code == 1
    assert set(out.outcomes) == {"success", "pending"}
    for site in sites:
        site.routes = {"/robots.txt": site.routes["/robots.txt"]}
        site.open()
    assert crawl(urls).outcomes == ["success"] * 60


def test_a_lost_proxy_is_waited_for(crawl, site, monkeypatch):
    said = []
    monkeypatch.setattr("batchscraper.crawl.scheduler.outage.say", said.append)
    monkeypatch.setattr("batchscraper.net.resolver.resolve", lambda host: [])
    site.close()
    thread = meanwhile(lambda: wait_for(lambda: said), site.open)
    out = crawl([f"http://shop.test/p{n}" for n in range(5)], proxy=site.origin, retries=0)
    thread.join()
    assert out.outcomes == ["success"] * 5


def test_broken_pages_on_live_hosts_are_no_outage(crawl, new_site):
    sites = [new_site({"/p1": DROP}) for _ in range(3)]
    out = crawl([url for site in sites for url in site.urls(2)], per_host=1)
    assert (out.exit_code, out.outcomes) == (0, ["success", "connection_error"] * 3)
