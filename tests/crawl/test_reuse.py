"""What a later batch in the same folder takes from an earlier one."""

from email.utils import formatdate

from batchscraper.ledger import Ledger
from tests.support.site import Reply, article, in_turn


def test_a_young_success_stands_in_and_a_failure_never_does(crawl, site):
    site.routes["/p1"] = in_turn(Reply("", 404), article())
    before = crawl(site.urls(2)).rows
    after = crawl(site.urls(2), max_age=600).rows
    assert [(row["status"], row["cached"]) for row in after] == [
        ("success", True),
        ("success", False),
    ]
    assert (after[0]["fetched_at"], after[0]["attempts"]) == (before[0]["fetched_at"], 0)
    assert sorted(site.paths) == ["/p0", "/p1", "/p1"]


def test_a_page_read_with_credentials_or_other_headers_never_stands_in(crawl, site):
    for header in ("Cookie: user=ann", "Accept-Language: de", "Accept-Language: fr"):
        assert not crawl(site.urls(1), max_age=600, header=header).row["cached"]
    assert len(site.paths) == 3


def test_a_repeat_revalidates_and_a_304_renews_the_stored_page(crawl, site):
    def unless(asked, name, value):
        def answer(hit):
            unchanged = hit.headers[asked] == value
            return Reply("" if unchanged else article(), 304 if unchanged else 200, {name: value})

        return answer

    site.routes["/p0"] = unless("If-None-Match", "ETag", '"v1"')
    site.routes["/p1"] = unless("If-Modified-Since", "Last-Modified", formatdate(0, usegmt=True))
    first = crawl(site.urls(2), contract="article").rows
    for _ in range(2):
        for before, after in zip(first, crawl(site.urls(2), contract="article").rows, strict=True):
            assert (after["status"], after["http_status"]) == (before["status"], 304)
            assert (after["markdown"], after["raw_sha256"]) == (
                before["markdown"],
                before["raw_sha256"],
            )
            assert after["data"]["observed_at"] == after["fetched_at"] > before["fetched_at"]


def test_a_later_fetch_never_rewrites_an_earlier_batch(crawl, site):
    site.routes["/p0"] = in_turn(article("Monday"), article("Tuesday"))
    crawl(site.urls(1))
    out = crawl(site.urls(1))
    assert out.row["title"] == "Tuesday"
    with Ledger(out.path) as ledger:
        titles = [ledger.rows.at_line(batch, 1).row["title"] for batch in ledger.batches.all()]
    assert titles == ["Monday", "Tuesday"]
