"""Servers and networks as they really are: exact URLs, odd robots.txt, refusals and a VPN."""

import shlex
import socket
import threading
import time

import pytest

from batchscraper.crawl.scheduler import circuit_breaker
from batchscraper.model.options import Options
from batchscraper.net import resolver
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.client import Client
from tests.support.site import Raw, Reply, article, redirect

AS_WRITTEN = ["/p?ids[]=1|2", "/a[1]", "/q?", "/r;", "/s;?a={b}^`", "/t?100%&%7e=%2f", "/u//v"]
RULES = "User-agent: *\r\nDisallow: /private\r\n"


@pytest.mark.parametrize("is_proxied", [False, True])
def test_urls_are_sent_and_followed_as_a_browser_would(crawl, site, monkeypatch, is_proxied):
    origin = site.origin
    if is_proxied:  # the site plays the proxy
        origin = "http://shop.test"
        monkeypatch.setattr(resolver, "resolve", lambda host: [site.address])
    prefix = origin if is_proxied else ""
    options = {"proxy": site.origin if is_proxied else None, "allow_private": site.address}
    moves = {f"/move{n}": origin + path for n, path in enumerate(AS_WRITTEN)}
    moves["/relative"] = "x/../v w\\\xc3\xa9"
    site.routes |= {prefix + path: redirect(target) for path, target in moves.items()}
    site.routes[f"{prefix}/refresh"] = '<meta http-equiv="refresh" content="0; url=/w?a[]=|">'
    urls = [f"{origin}{path}#top" for path in [*AS_WRITTEN, *moves]]
    wanted = [prefix + path for path in [*AS_WRITTEN * 2, *moves, "/v%20w/%C3%A9"]]

    client = Client(Options(**options), AddressGuard(granted=[site.address]))
    assert {client.get(url).status for url in urls} == {200}
    assert sorted(site.paths) == sorted(wanted)
    site.log.clear()
    out = crawl([*urls, f"{origin}/refresh"], **{k: v for k, v in options.items() if v})
    pages = [path for path in site.paths if not path.endswith("/robots.txt")]
    assert sorted(pages) == sorted([*wanted, f"{prefix}/refresh", f"{prefix}/w?a[]=|"])
    assert [row["final_url"] for row in out.rows[: len(AS_WRITTEN)]] == urls[: len(AS_WRITTEN)]
    assert out.rows[0]["normalized_url"] == f"{origin}/p?ids%5B%5D=1%7C2"


def test_robots_txt_is_obeyed_however_it_is_sent(crawl, new_site):
    size = len(RULES)
    obeyed = [Reply(RULES.encode(codec)) for codec in ("utf-16", "utf-16-le", "utf-16-be")]
    obeyed += [
        Reply(RULES, 206),
        Reply(RULES, 206, {"Content-Range": f"bytes 0-{size - 1}/{size}"}),
        Reply(RULES, headers={"Content-Encoding": "binary"}),
    ]
    part = {"Content-Range": f"bytes 0-14/{size}"}
    cut = [Reply(RULES[:15], 206, part), Reply(RULES[:15], 200, part)]
    reset = Raw(b"HTTP/1.1 200 OK\r\n\r\n" + RULES[:15].encode(), reset=True)
    sites = [new_site({"/robots.txt": reply}) for reply in [*obeyed, *cut, reset]]
    out = crawl([site.url(path) for site in sites for path in ("/private", "/p")], retries=0)
    unknown = ["robots_unreachable"] * 4 + ["connection_error"] * 2
    assert out.outcomes == ["robots_disallowed", "success"] * len(obeyed) + unknown


def test_crawl_delay_counts_from_robots_txt_itself(crawl, site):
    site.routes["/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 3\n")
    began = time.monotonic()
    crawl([site.url("/p")])
    robots, page = site.log
    assert page.at - began >= 3 and page.at - robots.at > 1


def test_a_server_that_drops_reused_connections_is_not_asked_faster(crawl, site):
    seen = set()

    def once_a_connection(hit):
        is_reused = threading.current_thread() in seen  # the site has one for each connection
        seen.add(threading.current_thread())
        return Raw(reset=True) if is_reused else article(f"Kettle {hit.path}")

    site.default = once_a_connection
    began = time.monotonic()
    out = crawl(site.urls(4), delay=0.6, retries=0, per_host=1)
    assert out.outcomes == ["success"] * 4
    assert site.paths == ["/p0", "/p1", "/p1", "/p2", "/p3"]
    assert site.log[-1].at - began >= 5 * 0.6


def test_a_host_that_only_refuses_is_left(crawl, new_site, monkeypatch):
    monkeypatch.setattr(circuit_breaker, "MAX_REFUSING_SECONDS", 2)
    down, limited, patient = new_site(), new_site(), new_site()
    down.default = Reply("", 503)
    limited.default = Reply("", 429, {"Retry-After": 1})
    patient.default = Reply("", 429, {"Retry-After": 100})
    sites = (down, limited, patient)
    out = crawl([url for site in sites for url in site.urls(50)], per_host=1, retries=9)
    assert out.outcomes == ["http_error"] * 50 + ["rate_limit"] * 100
    assert {row["queue"] for row in out.rows} == {"delivery"}
    assert len(down.paths) < 15 and len(limited.paths) < 5
    assert len(patient.paths) <= 2  # and its rows did not wait out the pause, or `crawl` would fail


def test_a_fake_ip_vpn_is_recognised(crawl, site, monkeypatch, capsys):
    """The site plays the proxy, so that nothing connects to those addresses."""
    fake = {"a.test": ["198.18.0.7"], "b.test": ["198.19.3.1", "fdfe:dcba:9876::8"]}
    monkeypatch.setattr(resolver, "resolve", fake.__getitem__)
    site.routes |= {f"http://{name}/robots.txt": Reply("", 404) for name in fake}
    urls = [f"http://{name}/p" for name in fake]
    out = crawl(urls, proxy=site.origin)
    assert out.outcomes == ["private_address"] * 2
    assert "fake-IP VPN" in out.rows[0]["detail"]
    (advice,) = [line for line in capsys.readouterr().err.splitlines() if "fake-IP VPN" in line]
    networks = shlex.split(advice)[-1]
    assert networks == "198.18.0.0/15,fdfe:dcba:9876::/64"
    assert crawl(urls, proxy=site.origin, allow_private=networks).outcomes == ["success"] * 2


def test_the_client_keeps_cookies_across_redirects_and_accepts_anything(site):
    def gate(hit):
        is_known = hit.headers["Cookie"] == "own=1; seen=1"
        return "in" if is_known else redirect("/list", **{"Set-Cookie": "seen=1"})

    site.routes["/list"] = gate
    client = Client(Options(header=["Cookie: own=1"]), AddressGuard(granted=[site.address]))
    assert [client.get(site.url("/list")).body for _ in range(2)] == [b"in"] * 2
    assert [hit.headers["Accept"] for hit in site.log] == ["*/*"] * 4


def test_the_client_does_not_wait_for_an_address_that_never_answers(site, monkeypatch):
    # With its backlog full, a listener lets further connections hang.
    with (
        socket.create_server(("127.0.0.2", site.port), backlog=0) as dead,
        socket.create_connection(dead.getsockname()),
    ):
        monkeypatch.setattr(resolver, "resolve", lambda host: ["127.0.0.2", site.address])
        client = Client(Options(timeout=120), AddressGuard(["127.0.0.0/8"]))
        began = time.monotonic()
        assert client.get(f"http://shop.test:{site.port}/p").status == 200
        assert time.monotonic() - began < 30  # one after the other, they would have 60 s each
