"""Several batches in one crawler: shared fetches, fair turns, and single scrapes first."""

from concurrent.futures import ThreadPoolExecutor

from batchscraper.model.urls import parse_target
from tests.service.serving import Gate, allowed_address
from tests.support.runs import wait_for
from tests.support.site import Reply, article, in_turn


def test_a_url_in_flight_is_fetched_once(service, site):
    site.default = gate = Gate(site.default)
    first = service.submit([site.url("/a")], max_age=0)
    wait_for(lambda: site.paths)
    second = service.submit([site.url("/a"), "no url"], max_age=0)
    wait_for(lambda: service.get(f"batches/{second}")["failed"])  # the crawler has it
    gate.open()
    assert [service.rows(batch)[0]["cached"] for batch in (first, second)] == [False, True]
    assert site.paths == ["/a"]


def test_only_a_young_success_is_reused(service, site):
    site.routes["/a"] = in_turn(Reply("", 500), article())

    def fetches(**options):
        receipt = service.post("batches", items=[site.url("/a")], **options)
        (row,) = service.rows(receipt["id"])
        assert receipt["cached"] == row["cached"]
        return row["status"], len(site.paths)

    assert fetches() == ("failed", 1)
    assert fetches() == ("success", 2)
    assert fetches() == ("success", 2)
    assert fetches(force=True) == ("success", 3)
    assert fetches(max_age=0) == ("success", 4)


def test_a_scrape_is_its_hosts_next_request_and_rushes_a_queued_url(service, site):
    held = [Gate(site.default) for _ in range(6)]
    site.routes |= {f"/p{n}": gate for n, gate in enumerate(held)}
    bulk = service.submit(site.urls(40))
    wait_for(lambda: len(site.paths) == 2)

    with ThreadPoolExecutor(1) as thread:
        scraping = thread.submit(service.post, "scrapes", url=site.url("/p39"))
        wait_for(
            lambda: service.post("results", url_hashes=[_hash(site, 39)])["items"][0]["line"] == 1
        )
        service.finished(service.submit(["no url"]))  # so the crawler has seen the scrape too
        held[0].open()
        assert scraping.result()["result"]["success"]
    assert site.paths[2] == "/p39"

    for gate in held[2:4]:  # they were taken while robots.txt was being read
        gate.open()
    rushed = wait_for(lambda: [i for i in _done(service, bulk) if i["line"] == 40])
    assert rushed[0]["cached"]
    assert len(site.paths) <= 7
    for gate in held:
        gate.open()
    assert service.finished(bulk)["succeeded"] == len(site.paths) == 40


def test_a_small_batch_does_not_wait_for_a_large_one(service, site, new_site):
    other = new_site(address=allowed_address())
    site.default = gate = Gate(site.default)
    large = service.submit(site.urls(60, "/large"))
    wait_for(lambda: len(site.paths) == 2)
    small = service.submit([*site.urls(5, "/small"), other.url("/")])
    wait_for(lambda: other.paths)
    gate.open()
    assert [service.finished(batch)["failed"] for batch in (small, large)] == [0, 0]
    turns = [path[1] for path in site.paths[2:12]]
    assert (turns.count("s"), turns.count("l")) == (5, 5)


def _done(service, batch):
    return service.get(f"batches/{batch}/items")["items"]


def _hash(site, number):
    return parse_target(site.url(f"/p{number}")).hash
