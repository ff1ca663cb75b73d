"""Another page in place of the listed one, through whole runs."""

import json
import signal

import pytest

from batchscraper.ledger import Ledger
from tests.support.runs import BATCHSCRAPER, Folder, read_jsonl, start, wait_for, write_list
from tests.support.shop_pages import category, home, news_index, product, story
from tests.support.site import HANG, in_turn, redirect

UNKNOWN = ["/guides/whittling", "/guides/darning-socks", "/p/5531", "/index.php?id=7"]


def test_paths_that_give_one_page_are_a_catch_all_and_aliases_are_not(crawl, new_site, tmp_path):
    sites = [new_site() for _ in range(6)]
    bare, echoing, claiming, aliased, variants, pair = sites
    bare.default = pair.default = home()
    bare.routes["/guides/mending"] = story("Mending")
    echoing.default = lambda hit: home(canonical=hit.path)
    claiming.default = home(canonical="/")
    aliased.default = story("What we offer")
    variants.default = product("Linen apron", canonical="/p/linen-apron")
    views = ["", "?sort=price", "?ref=mail", "/index.html", "/print", "/amp/", "?view=print"]
    expected = {
        **{bare.url(path): "catch_all" for path in UNKNOWN},
        **{bare.url(path): "success" for path in ("/", "/index.html", "/en/", "/guides/mending")},
        **{echoing.url(f"/guides/{name}"): "catch_all" for name in ("wax", "soap", "twine")},
        **{claiming.url(path): "catch_all" for path in UNKNOWN[:2]},
        **{aliased.url(f"/services{view}"): "success" for view in views},
        **{aliased.url(f"/c/{name}/services"): "success" for name in ("new", "old", "all")},
        **{variants.url(f"/p/{number}"): "success" for number in range(7001, 7006)},
        **{pair.url(path): "success" for path in ("/about", "/company")},
    }
    feed = tmp_path / "feed.jsonl"
    out = crawl(list(expected), {"FEEDS": {str(feed): {"format": "jsonlines"}}})

    assert dict(zip(expected, out.outcomes, strict=True)) == expected
    assert sorted(read_jsonl(feed), key=lambda row: row["line"]) == out.rows
    assert sum(len(site.paths) for site in sites) == len(expected)
    first = out.rows[0]
    assert (first["status"], first["data"], first["markdown_sha256"]) == ("failed", None, None)
    assert first["markdown_file"].startswith("evidence/")


def test_two_paths_show_a_catch_all_unless_they_may_be_a_page_and_its_alias(crawl, new_site):
    def echoing(page):
        return lambda hit: page(canonical=hit.path)

    cases = [
        (home(), "/guides/darning-socks /p/5531", "catch_all catch_all"),
        (home(), "/ /p/5531", "success catch_all"),
        (home(canonical="/"), "/p/5531 /", "catch_all success"),
        (echoing(home), "/ /guides/darning-socks", "success catch_all"),
        (echoing(home), "/p/5531 /p/5532", "catch_all catch_all"),
        (echoing(news_index), "/news/ferry-strike /news/harbour-fair", "catch_all catch_all"),
        (news_index(canonical="/island"), "/news/4410 /news/mill-burns", "catch_all catch_all"),
        (category("Kitchen", canonical="/kitchen"), "/wok /sieve /ladle", "catch_all " * 3),
        (home(canonical="/"), "/ /shop", "success success"),
        (story("Who we are"), "/about /node/17", "success success"),
        (story("Tides", canonical="/tides"), "/post/5531 /post/5532", "success success"),
        (category("Pans", canonical="/c/pans"), "/c/cast-iron /c/old-woks", "success success"),
    ]
    expected = {}
    for page, paths, outcomes in cases:
        site = new_site()
        site.default = page
        expected |= zip(map(site.url, paths.split()), outcomes.split(), strict=True)
    assert dict(zip(expected, crawl(list(expected)).outcomes, strict=True)) == expected


def test_a_catch_all_is_found_across_the_stages_of_a_ramp(crawl, site):
    site.default = home()
    out = crawl([site.url(path) for path in UNKNOWN], ramp="1,1", min_valid_rate=0.5)
    assert out.outcomes == ["catch_all"] * 4


def test_the_gate_counts_the_pages_that_wait(crawl, site):
    site.default = lambda hit: story("Notes", about="x" * int(hit.path[2:]))
    out = crawl(site.urls(4), ramp="2", min_valid_rate=0.5, contract="product")
    assert [row["status"] for row in out.rows] == ["invalid"] * 2 + ["budget_exceeded"] * 2


def test_rows_that_passed_are_taken_back_once_a_retry_shows_the_catch_all(
    crawl, site, batchscraper, scrapy_crawl, tmp_path
):
    site.default = home()
    site.routes["/p/9001"] = story("Mending")
    site.routes[UNKNOWN[2]] = in_turn(HANG, home())
    out = crawl([site.url(path) for path in ["/p/9001", *UNKNOWN]], max_pages=3)
    assert out.outcomes == ["success"] * 3 + ["pages"] * 2

    retry = start([*BATCHSCRAPER, "retry", "out", "--per-host", "1"], tmp_path)
    wait_for(lambda: site.hits(UNKNOWN[2]))
    retry.kill()
    retry.communicate()
    scrapy_crawl("-a", "urls=list.txt", "-a", "out=out", "-a", "max_pages=3", "-O", "feed.jsonl")
    assert out.outcomes == ["success"] + ["catch_all"] * 4
    assert sorted(read_jsonl(tmp_path / "feed.jsonl"), key=lambda row: row["line"]) == out.rows

    assert batchscraper("reprocess", "out").returncode == 0
    assert out.outcomes == ["success"] + ["catch_all"] * 4
    assert len(site.paths) == 6


def test_a_doubtful_page_waits_for_its_own_host_alone_and_survives_a_kill(
    new_site, batchscraper, tmp_path
):
    slow, quick = new_site(), new_site()
    slow.default = quick.default = home()
    slow.routes[UNKNOWN[2]] = in_turn(HANG, home())
    write_list(tmp_path / "list.txt", [*map(slow.url, UNKNOWN[:3]), quick.url(UNKNOWN[0])])
    command = ["run", "list.txt", "--out", "out", "--delay", "0"]

    def states():
        with Ledger(tmp_path / "out") as ledger:
            batch = ledger.latest_batch()
            return [ledger.pages.count(batch.id, state) for state in ("comparing", "settled")]

    process = start([*BATCHSCRAPER, *command], tmp_path)
    wait_for(lambda: slow.hits(UNKNOWN[2]))
    wait_for(lambda: states() == [2, 1])
    process.send_signal(signal.SIGKILL)
    process.communicate()
    batchscraper(*command)
    assert Folder(tmp_path / "out").outcomes == ["catch_all"] * 3 + ["success"]
    assert (len(slow.paths), len(quick.paths)) == (4, 1)


@pytest.mark.parametrize("contract", ["product", "page"])
def test_a_withdrawn_product_stays_redirected_away(crawl, site, batchscraper, contract):
    apron = product("Linen apron", sku="A1", price="31.00")
    site.routes |= {
        "/vortex": product("Hand blender", sku="B1", price="179.00"),
        "/breeze": product("Desk fan", sku="F1"),
        "/p/tea-cosy": product("Tea cosy", sku="T1"),
        "/apron": apron,
    }
    urls = [site.url(path) for path in ("/vortex", "/breeze", "/p/tea-cosy", "/x9Tq", "/apron")]
    site.routes["/x9Tq"] = redirect("/apron")
    first = crawl(urls, contract=contract)
    assert [row["duplicate_of"] for row in first.rows] == [None, None, None, 5, None]

    site.routes |= {
        "/vortex": redirect("/apron", 301),
        "/breeze": redirect("/cooling", 301),
        "/cooling": category("Cooling"),
        "/p/tea-cosy": redirect("/p/wool-pot-warmer", 301),
        "/p/wool-pot-warmer": site.routes["/p/tea-cosy"],
    }
    expected = ["redirected_away"] * 2 + ["success"] * 3
    assert crawl(urls, contract=contract).outcomes == expected
    changes = batchscraper("diff", "out", "--json").stdout.splitlines()
    kinds = [json.loads(line)["change"] for line in changes if line.startswith("{")]
    assert kinds[:2] == ["gone", "gone"]
    assert crawl(urls, contract=contract).outcomes == expected
    assert batchscraper("prune", "out", "--keep", "1").returncode == 0
    batchscraper("reprocess", "out")
    assert first.outcomes == expected
    assert crawl(urls, contract=contract).outcomes == expected
