import gzip

import pytest

from tests.support.site import HANG, Reply, in_turn, redirect

RULES = "User-agent: *\nDisallow: /private\n"


def text(body, **options):
    return Reply(body, headers={"Content-Type": "text/plain"}, **options)


def test_a_slow_robots_txt_holds_for_every_waiting_url(crawl, site):
    site.routes["/robots.txt"] = text(RULES, delay=0.5)
    out = crawl(site.urls(30, "/private") + site.urls(5), per_host=16)
    assert out.outcomes == ["robots_disallowed"] * 30 + ["success"] * 5
    assert sorted(site.paths) == [f"/p{n}" for n in range(5)]
    assert len(site.hits("/robots.txt")) == 1
    refused, allowed = out.rows[0], out.rows[-1]
    assert (refused["robots_decision"], refused["attempts"]) == ("disallowed", 0)
    assert (refused["http_status"], refused["fetched_at"]) == (None, None)
    assert allowed["robots_decision"] == "allowed"


def test_each_answer_to_robots_txt_means_what_the_rfc_says(crawl, new_site):
    def chain(hops):
        routes = {f"/r{n}": redirect(f"/r{n + 1}") for n in range(1, hops)}
        return {"/robots.txt": redirect("/r1"), **routes, f"/r{hops}": text(RULES)}

    def packed(body):
        return {"/robots.txt": Reply(body, headers={"Content-Encoding": "gzip"})}

    padding = "# padding\n" * 60_000
    cases = [
        ({"/robots.txt": text(RULES, status=403)}, "success"),
        ({"/robots.txt": text("", status=500)}, "robots_unreachable"),
        ({"/robots.txt": text("", status=429)}, "robots_unreachable"),
        ({"/robots.txt": in_turn(text("", status=503), text(RULES))}, "robots_disallowed"),
        ({"/robots.txt": text("\ufeff" + RULES.replace("\n", "\r\n"))}, "robots_disallowed"),
        ({"/robots.txt": text(RULES + padding * 50)}, "robots_disallowed"),
        ({"/robots.txt": text(padding + RULES)}, "success"),
        (packed(gzip.compress(RULES.encode())), "robots_disallowed"),
        (packed(gzip.compress(RULES.encode())[:-12]), "connection_error"),
        (chain(5), "robots_disallowed"),
        (chain(6), "success"),
        ({"/robots.txt": redirect(new_site().url("/").replace("http", "https"))}, "tls_error"),
        ({"/robots.txt": text("User-agent: BatchScraper\nDisallow: /")}, "robots_disallowed"),
        ({"/robots.txt": text("User-agent: fetches\nDisallow: /")}, "success"),
    ]
    sites = [new_site(routes) for routes, _ in cases]
    out = crawl([site.url("/private") for site in sites], allow_private="127.0.0.1")
    assert out.outcomes == [expected for _, expected in cases]
    assert [bool(site.hits("/private")) for site in sites] == [e == "success" for _, e in cases]
    assert (out.rows[1]["queue"], out.rows[1]["robots_decision"]) == ("delivery", "unreachable")
    assert out.rows[1]["http_status"] is None


def test_a_silent_robots_txt_gives_the_real_cause_and_allows_nothing(crawl, site):
    site.routes["/robots.txt"] = HANG
    out = crawl(site.urls(2), timeout=0.5, retries=1)
    assert out.outcomes == ["timeout", "timeout"]
    assert site.paths == []


def test_rules_belong_to_one_origin_and_hold_for_redirects(crawl, new_site):
    closed = new_site({"/robots.txt": text(RULES)})
    free = new_site({"/go": redirect(closed.url("/private"))}, address=closed.address)
    out = crawl([free.url("/private"), free.url("/go")])
    assert out.outcomes == ["success", "robots_disallowed"]
    assert closed.paths == []
    assert out.rows[1]["redirects"] == [{"url": free.url("/go"), "status": 302}]
    assert out.rows[1]["final_url"] == closed.url("/private")


def test_crawl_delay_is_kept(crawl, site):
    site.routes["/robots.txt"] = text("User-agent: *\nCrawl-delay: 1\n")
    assert crawl(site.urls(3)).outcomes == ["success"] * 3
    assert sum(site.gaps()) > 1.5


@pytest.mark.parametrize(("limit", "value"), [("_RULES_SECONDS", 0.3), ("_MAX_ORIGINS", 1)])
def test_rules_expire_and_their_cache_is_bounded(crawl, new_site, monkeypatch, limit, value):
    monkeypatch.setattr(f"batchscraper.crawl.scheduler.robots_cache.{limit}", value)
    first, second = new_site(), new_site({"/robots.txt": Reply("", 404, delay=0.3)})
    first.routes["/p0"] = redirect(second.url("/away"))
    second.routes["/away"] = Reply("", 302, {"Location": first.url("/back")}, delay=0.4)
    assert crawl([first.url("/p0")], allow_private=second.address).outcomes == ["success"]
    assert len(first.hits("/robots.txt")) == 2


def test_ones_own_site_can_be_read_without_robots_txt(crawl, site):
    site.routes["/robots.txt"] = text(RULES)
    row = crawl([site.url("/private")], {"ROBOTSTXT_OBEY": False}).row
    assert (row["status"], row["robots_decision"]) == ("success", "ignored")
    assert site.hits("/robots.txt") == []
