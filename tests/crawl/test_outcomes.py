"""Each way that a response can go wrong ends as the right row."""

import gzip
import zlib

import brotli
import pytest

from batchscraper.model.compression import zstd
from tests.support.runs import wait_for
from tests.support.site import DROP, HANG, Raw, Reply, article, in_turn, redirect

PAGE = article().encode()
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def packed(coding, body):
    return Reply(body, headers={"Content-Encoding": coding})


def refreshing(content):
    return article("Moved", head=f'<meta http-equiv="refresh" content="{content}">')


def check(crawl, new_site, cases, **options):
    """Each case has a host of its own, so that none slows another."""
    sites = [new_site({"/p": reply}) for reply, *_ in cases]
    rows = crawl([site.url("/p") for site in sites], **options).rows
    found = [(row["reason"] or row["status"], row["queue"], row["http_status"]) for row in rows]
    assert found == [tuple(expected) for _, *expected in cases]
    assert all(row["detail"] for row in rows if row["reason"])
    return rows


def test_statuses(crawl, new_site):
    challenge = Reply("", 403, {"cf-mitigated": "challenge"})
    cut = ("connection_error", "delivery")
    check(crawl, new_site, [
        (Reply("", 204), "empty_content", "collection", 204),
        (Reply(PAGE[:400], 206, {"Content-Range": "bytes 0-399/900"}), *cut, 206),
        (Reply(PAGE[:400], 206, {"Content-Range": "bytes 0-399/400"}), "success", None, 206),
        (Raw(b"HTTP/1.1 " + b"9" * 30 + b" OK\r\n\r\n"), *cut, None),
        (Reply("", 302), "http_error", "collection", 302),
        (Reply("", 304), "http_error", "collection", 304),
        (Reply("", 401), "login_wall", "collection", 401),
        (Reply("", 402), "paywall", "collection", 402),
        (Reply("", 403), "access_denied", "collection", 403),
        (challenge, "cloudflare_challenge", "collection", 403),
        (Reply(article(), 404), "http_error", "collection", 404),
        (Reply("", 408), "http_error", "delivery", 408),
        (Reply("", 429), "rate_limit", "delivery", 429),
        (Reply("", 451), "region_block", "collection", 451),
        (Reply("", 502), "http_error", "delivery", 502),
        (Reply("", 999), "http_error", "collection", 999),
    ], retries=0)  # fmt: skip


def test_bodies(crawl, new_site):
    bomb = gzip.compress(b" " * 26_000_000, 1)
    announced = Raw(HEAD + b"Content-Length: 26000000\r\n\r\n", hang=True)
    image = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9
    odd_headers = b"X-Long: " + b"\xe9" * 20_000 + b"\r\nno colon\r\nA b: 1\r\n\r\n"
    half = len(PAGE) // 2
    good = ("success", None, 200)
    cut = ("connection_error", "delivery", 200)
    rows = check(crawl, new_site, [
        (packed("gzip", gzip.compress(PAGE)), *good),
        (packed("gzip", gzip.compress(PAGE[:half]) + gzip.compress(PAGE[half:])), *good),
        (packed("deflate", zlib.compress(PAGE)), *good),
        (packed("deflate", zlib.compress(PAGE, wbits=-15)), *good),
        (packed("br", brotli.compress(PAGE)), *good),
        (packed("zstd", zstd.compress(PAGE)), *good),
        (Raw(HEAD + odd_headers + PAGE), *good),
        (in_turn(packed("gzip", gzip.compress(PAGE)[:-20]), article()), *good),
        (packed("gzip", gzip.compress(PAGE)[:-20]), *cut),
        (packed("br", brotli.compress(PAGE)[:-20]), *cut),
        (packed("zstd", zstd.compress(PAGE)[:-20]), *cut),
        (packed("compress", gzip.compress(PAGE)[3:]), "unsupported_content", "collection", 200),
        (Reply(image), "unsupported_content", "collection", 200),
        (packed("gzip", bomb), "too_large", "collection", 200),
        (announced, "too_large", "collection", 200),
        (Raw(HEAD + b"\r\n" + b" " * 26_000_000), "too_large", "collection", 200),
        (Raw(HEAD + b"Content-Length: 9999\r\n\r\n" + PAGE), *cut),
        (Raw(HEAD + b"Transfer-Encoding: chunked\r\n\r\nffff\r\n" + PAGE), *cut),
        (DROP, "connection_error", "delivery", None),
        (Raw(b"SSH-2.0-OpenSSH\r\n\r\n"), "connection_error", "delivery", None),
    ], retries=1)  # fmt: skip
    assert len({row["raw_sha256"] for row in rows[:8]}) == 1


def test_the_timeout_covers_the_body_and_the_whole_chain(crawl, new_site):
    chain = Reply("", 302, {"Location": "/p"}, delay=0.7)
    check(crawl, new_site, [
        (HANG, "timeout", "delivery", None),
        (Raw(HEAD + b"\r\n<html>", hang=True), "timeout", "delivery", 200),
        (chain, "timeout", "delivery", 302),
    ], timeout=3, retries=0)  # fmt: skip


def test_redirects(crawl, site):
    def with_cookie(hit):
        seen = hit.headers["Cookie"] == "seen=1"
        return article("Cookie") if seen else redirect("/cookie", **{"Set-Cookie": "seen=1"})

    site.routes.update({f"/hop{n}": redirect(f"/hop{n - 1}") for n in range(1, 12)})
    site.routes.update({
        "/one": redirect("/same", 301), "/two": redirect("/same", 308), "/loop": redirect("/loop"),
        "/cookie": with_cookie, "/file": redirect("file:///etc/hostname"),
        "/broken": redirect("http://[/"), "/accent": redirect("/caf\xc3\xa9 noir"),
    })  # fmt: skip
    paths = ["/cookie", "/one", "/two", "/hop10", "/accent"]
    paths += ["/hop11", "/loop", "/file", "/broken", "/last"]
    out = crawl([site.url(path) for path in paths], per_host=1)
    refused = ["too_many_redirects"] * 2 + ["invalid_url"] * 2
    assert out.outcomes == ["success"] * 5 + refused + ["success"]
    assert out.rows[1]["redirects"] == [{"url": site.url("/one"), "status": 301}]
    assert [row["duplicate_of"] for row in out.rows[1:3]] == [None, 2]
    assert out.rows[4]["final_url"] == site.url("/caf%C3%A9%20noir")
    assert [hit.path for hit in site.log if hit.headers["Cookie"]] == ["/cookie"]


def test_only_an_immediate_meta_refresh_to_another_url_is_followed(crawl, site):
    site.routes["/now"] = packed("gzip", gzip.compress(refreshing("0; URL=/new").encode()))
    site.routes["/later"] = refreshing("30; url=/new")
    site.routes["/self"] = refreshing("1; url=/self")
    site.routes["/header"] = Reply("", headers={"Refresh": "0; url=other"})
    paths = ("/now", "/later", "/self", "/header")
    now, later, itself, header = crawl([site.url(path) for path in paths]).rows
    assert header["title"] == "Kettle /other"
    assert (now["title"], now["final_url"]) == ("Kettle /new", site.url("/new"))
    assert now["redirects"] == [{"url": site.url("/now"), "status": 200}]
    assert [(row["title"], row["redirects"]) for row in (later, itself)] == [("Moved", [])] * 2


def test_bad_entries_are_rows_and_never_stop_the_list(crawl, site):
    longest = site.url("/" + "a" * 8000)
    bad = ["<<< ask sales >>>", "file:///etc/hostname", "ftp://127.0.0.1/", "http://", longest * 2]
    out = crawl([site.url("/a"), *bad, longest, site.url("/s/aB3"), site.url("/s/Ab3")])
    assert out.outcomes == ["success"] + ["invalid_url"] * 5 + ["success"] * 3
    assert [row["url"] for row in out.rows[1:6]] == bad
    assert [row["duplicate_of"] for row in out.rows] == [None] * 9
    assert out.exit_code == 0


def test_the_url_is_fetched_as_written(crawl, site):
    path = "/a%2Bb?z=1;y=2&a=%2B&utm_source=x"
    crawl([f' "{site.url(path).replace("http", "HTTP")}#top" '])
    assert site.paths == [path]


def test_a_byte_order_mark_beats_the_headers_charset(crawl, site):
    body = article(extra="<p>Größe 2 l, prix réduit 19 €</p>").encode("utf-8-sig")
    site.routes["/p"] = Reply(body, headers={"Content-Type": "text/html; charset=iso-8859-1"})
    assert "Größe 2 l, prix réduit 19 €" in crawl([site.url("/p")]).row["markdown"]


@pytest.mark.parametrize("obey", [True, False])
def test_a_dead_host_costs_a_few_timeouts_and_its_rows_stay_retryable(crawl, new_site, obey):
    dead, alive = new_site({"/robots.txt": HANG}), new_site()
    dead.default = HANG
    out = crawl(dead.urls(300) + alive.urls(3), {"ROBOTSTXT_OBEY": obey}, timeout=0.7, retries=1)
    assert out.outcomes == ["timeout"] * 300 + ["success"] * 3
    assert len(dead.log) < 20
    last = out.rows[299]
    assert (last["queue"], last["attempts"], last["http_status"]) == ("delivery", 0, None)
    assert last["detail"].startswith("Not requested")


def test_a_few_broken_pages_do_not_condemn_their_host(crawl, site):
    site.routes.update({f"/bad{n}": DROP for n in range(12)})
    out = crawl(site.urls(12, "/bad") + site.urls(3), retries=0)
    assert out.outcomes == ["connection_error"] * 12 + ["success"] * 3


def test_a_host_whose_pages_all_hang_is_left_though_its_robots_txt_answers(crawl, site):
    site.default = HANG
    out = crawl(site.urls(200), timeout=0.5, retries=0, per_host=10)
    assert out.outcomes == ["timeout"] * 200
    assert len(site.paths) < 50


def test_a_probe_that_answers_late_does_not_take_back_a_host_that_was_left(crawl, site):
    def once_probed(hit):
        wait_for(lambda: len(site.hits("/robots.txt")) > 1)
        return Reply("", 429, {"Retry-After": 3600})

    site.default = DROP
    site.routes["/robots.txt"] = in_turn(Reply("", 404), Reply("", 404, delay=1))
    site.routes.update({"/p0": once_probed, "/p1": once_probed})
    last = crawl(site.urls(40), retries=0, per_host=4).rows[-1]
    assert (last["reason"], last["attempts"]) == ("rate_limit", 0)
