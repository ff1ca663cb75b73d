"""Scrapy settings that a project is likely to have, and its own download handlers."""

import asyncio
import gzip

import pytest
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import HtmlResponse

from batchscraper import BatchSpider, InputError
from batchscraper.operations.served.policy import Policy
from tests.support.site import Reply, article, redirect


def test_default_request_headers_follow_the_rules_of_header(site, new_site, crawl):
    other = new_site()
    site.routes["/p1"] = redirect(other.url("/away"))
    headers = {"Accept-Language": "de", "X-Key": "key-77", "DNT": 1, "Connection": "keep-alive"}
    settings = {"DEFAULT_REQUEST_HEADERS": headers | {"Referer": None}}

    out = crawl(site.urls(2), settings, header="Accept-Language: fr", allow_private=other.address)
    sent = site.hits("/p0")[0].headers
    assert out.outcomes == ["success"] * 2
    assert [sent[name] for name in ("Accept-Language", "X-Key", "DNT")] == ["fr", "key-77", "1"]
    assert other.hits("/away")[0].headers["X-Key"] is None
    assert out.contains("key-77") == []

    with pytest.raises(InputError, match="several hosts"):
        crawl(site.urls(1) + other.urls(1), {"DEFAULT_REQUEST_HEADERS": {"Cookie": "a=b"}})


def test_download_slots_set_a_hosts_own_limits(site, new_site, crawl):
    spaced, free = new_site(), new_site()
    for each in (site, free):
        each.default = lambda hit: Reply(article(hit.path), delay=0.15)
    slots = {site.address: {"concurrency": 1}, spaced.address: {"delay": 0.3}}

    out = crawl(site.urls(4) + spaced.urls(3) + free.urls(4), {"DOWNLOAD_SLOTS": slots}, per_host=4)
    assert out.outcomes == ["success"] * 11
    assert site.peak == 1 < free.peak
    assert spaced.log[-1].at - spaced.log[0].at > 0.6  # robots.txt and three pages


def test_a_lower_download_maxsize_holds_before_and_after_decompressing(site, crawl):
    long = article(extra="<p>More about the kettle.</p>" * 200)
    site.routes["/p0"] = long
    site.routes["/p1"] = Reply(gzip.compress(long.encode()), headers={"Content-Encoding": "gzip"})
    site.routes["/robots.txt"] = "# comment\n" * 500

    out = crawl(site.urls(3), {"DOWNLOAD_MAXSIZE": 2000})
    assert out.outcomes == ["too_large", "too_large", "success"]
    assert all("DOWNLOAD_MAXSIZE" in row["detail"] for row in out.rows[:2])


def test_connections_come_from_the_bind_address(site, crawl):
    assert crawl(site.urls(1), {"DOWNLOAD_BIND_ADDRESS": "127.0.0.9"}).outcomes == ["success"]
    assert {hit.client for hit in site.log} == {"127.0.0.9"}


def test_the_projects_handler_gets_only_checked_targets(site, new_site, crawl):
    private, asked = new_site(), []

    class Archive(BaseDownloadHandler):
        async def download_request(self, request):
            asked.append(request.url)
            path = request.url.removeprefix(site.origin)
            if path == "/broken":
                raise LookupError
            if path == "/stuck":
                await asyncio.Future()
            if path == "/away":
                return HtmlResponse(request.url, 302, {"Location": private.url("/admin")})
            body = "User-agent: *\nDisallow: /closed" if path == "/robots.txt" else article(path)
            return HtmlResponse(request.url, body=body.encode())

    urls = [site.url(path) for path in ("/kept", "/closed", "/away", "/broken", "/stuck")]
    out = crawl(urls, {"DOWNLOAD_HANDLERS": {"http": Archive}}, timeout=0.5, retries=0)
    assert out.outcomes == [
        "success",
        "robots_disallowed",
        "private_address",
        "connection_error",
        "timeout",
    ]
    assert "LookupError" in out.rows[3]["detail"]
    assert (site.log, private.log) == ([], [])
    assert sorted(asked) == sorted([site.url("/robots.txt"), urls[0], *urls[2:]])


def test_one_line_for_each_setting_that_has_no_effect(site, crawl, tmp_path, capsys):
    crawl(site.urls(1))
    assert "has no effect" not in capsys.readouterr().err

    jobs = tmp_path / "jobs"
    settings = {"JOBDIR": str(jobs), "HTTPCACHE_ENABLED": "1", "AUTOTHROTTLE_ENABLED": True}
    assert crawl(site.urls(1), settings).outcomes == ["success"]
    lines = [line for line in capsys.readouterr().err.splitlines() if "has no effect" in line]
    assert [line.split()[0] for line in lines] == list(settings)
    assert "max_age" in lines[1]
    assert (len(site.paths), jobs.exists()) == (2, False)


def test_scrapys_usual_downloader_stats(site, crawl):
    site.routes |= {"/p1": redirect("/p0x"), "/robots.txt": "User-agent: *\nDisallow: /p2"}
    stats = {}

    class Counting(BatchSpider):
        def closed(self, reason):
            stats.update(self.crawler.stats.get_stats())

    crawl(site.urls(3), spider=Counting)
    assert stats["downloader/request_count"] == stats["downloader/response_count"] == len(site.log)
    assert stats["downloader/response_status_count/200"] == 3
    assert stats["downloader/response_status_count/302"] == 1
    assert stats["downloader/response_bytes"] > 2 * len(article())


def test_a_service_applies_the_same_rules_to_default_headers():
    policy = Policy.of({}, {"DEFAULT_REQUEST_HEADERS": '{"Accept-Language": "de"}'})
    assert policy.options.headers == [(None, "Accept-Language", "de")]
    for text, cause in (('{"X-Key": "k"}', "must name"), ("X-Key: k", "takes a dict")):
        with pytest.raises(InputError, match=cause):
            Policy.of({}, {"DEFAULT_REQUEST_HEADERS": text})
