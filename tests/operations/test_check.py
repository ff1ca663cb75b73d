import threading
from hashlib import sha256

import pytest

from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from batchscraper.operations.check import ManifestRow, Totals, check
from tests.net.loopback import paths, redirect, serving

A = "https://shop.example/a"


def checked(urls, robots=False, **options):
    with check(Options(urls=str(urls), **options), robots) as manifest:
        return list(manifest), manifest


def test_the_manifest(tmp_path):
    (tmp_path / "l.csv").write_text(
        "url,custom_id,eligible,sku\n"
        f"{A},,no,001\n"
        f"{A}?utm_source=x,mine,,002\n"
        "HTTPS://Shop.example/a,,,003\n"
        "ask sales,,,004\n"
        "https://ann:secret@other.example/,,,005\n"
        "http://shop.example:8080/b,,,006\n"
    )
    rows, manifest = checked(tmp_path / "l.csv", delay=2)
    key, host = sha256(A.encode()).hexdigest()[:16], "shop.example"
    assert rows[:4] == [
        ManifestRow(2, key, A, A, host, None, False, "not_eligible", None, {"sku": "001"}),
        ManifestRow(
            3, "mine", f"{A}?utm_source=x", A, host, None, True, None, None, {"sku": "002"}
        ),
        ManifestRow(4, key, "HTTPS://Shop.example/a", A, host, 3, True, None, None, {"sku": "003"}),
        ManifestRow(
            5, None, "ask sales", None, None, None, True, "invalid_url", None, {"sku": "004"}
        ),
    ]
    assert "secret" not in repr(rows)
    assert manifest.input_columns == ["sku"]
    # Two pages and two robots.txt files on one host: three waits.
    assert manifest.totals == Totals(
        entries=6,
        to_fetch=3,
        duplicates=1,
        invalid=1,
        not_eligible=1,
        hosts=2,
        busiest_host=host,
        busiest_host_urls=2,
        slowest_host=host,
        least_seconds=6,
    )


def test_duplicates_among_many():
    rows, manifest = checked(" ".join(f"https://h{n % 1500}.example/" for n in range(2000)))
    assert [row.duplicate_of for row in rows] == [None] * 1500 + list(range(1, 501))
    assert manifest.totals.hosts == 1500


def test_nothing_is_fetched_unless_asked():
    with serving({}) as site:
        rows, _ = checked(site.origin)
    assert (rows[0].reason, rows[0].robots_decision, site.log) == (None, None, [])


def test_robots_decisions_and_crawl_delay():
    pages = {"/robots.txt": redirect("/r"), "/r": "User-agent: *\nDisallow: /no\nCrawl-delay: 900"}
    with serving(pages) as site, serving({"/robots.txt": (503, {}, "")}, "127.0.0.2") as down:
        urls = f"{site.origin}/a {site.origin}/no {site.origin}/b {down.origin}/a"
        rows, manifest = checked(urls, robots=True)
    assert [(row.robots_decision, row.reason) for row in rows] == [
        ("allowed", None),
        ("disallowed", "robots_disallowed"),
        ("allowed", None),
        ("unreachable", "robots_unreachable"),
    ]
    assert (paths(site), paths(down)) == (["/robots.txt", "/r"], ["/robots.txt"])
    totals = manifest.totals
    assert (totals.to_fetch, totals.robots_disallowed, totals.robots_unreachable) == (2, 1, 1)
    assert totals.least_seconds == 120


def test_hosts_are_asked_side_by_side():
    both = threading.Barrier(2, timeout=20)
    pages = {"/robots.txt": lambda _: str(both.wait())}
    with serving(pages) as one, serving(pages, "127.0.0.2") as two:
        rows, _ = checked(f"{one.origin} {two.origin}", robots=True)
    assert [row.robots_decision for row in rows] == ["allowed", "allowed"]


def test_a_dead_host_gets_its_real_cause_and_https_is_not_downgraded():
    with serving({}) as site, serving({"/robots.txt": lambda _: None}, "127.0.0.2") as dead:
        urls = f"{site.address}/a https://{site.address}/b {dead.origin}"
        rows, _ = checked(urls, robots=True, delay=0, timeout=5)
    assert [row.robots_decision for row in rows] == ["allowed", "unreachable", "unreachable"]
    assert rows[2].reason == "connection_error"


@pytest.mark.parametrize("robots", [False, True])
def test_a_remote_list_opens_no_private_address(robots):
    with (
        serving({}, "127.0.0.2") as private,
        serving({"/": private.origin}) as site,
        check(Options(urls_from=site.origin), robots) as manifest,
    ):
        assert [row.reason for row in manifest] == ["private_address"]
    assert (manifest.totals.private, private.log) == (1, [])


def test_a_cookie_is_not_sent_to_several_hosts():
    with serving({}) as one, serving({}, "127.0.0.2") as two:
        with pytest.raises(InputError, match="must name"):
            checked(f"{one.origin} {two.origin}", robots=True, header=["Cookie: a=1"])
        assert one.log == two.log == []


def test_a_robots_txt_that_redirects_to_a_private_address_is_missing_as_in_a_run():
    with (
        serving({}, "127.0.0.2") as private,
        serving({"/robots.txt": redirect(f"{private.origin}/robots.txt")}) as site,
    ):
        rows, _ = checked(f"{site.origin}/a", robots=True)
    assert (rows[0].robots_decision, rows[0].reason, private.log) == ("allowed", None, [])
