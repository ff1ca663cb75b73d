"""A project's own downloader middlewares: new requests, decoded responses and IgnoreRequest."""

import gc
import gzip
import sqlite3
import weakref
from contextlib import closing
from copy import deepcopy

from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse

from batchscraper import BatchSpider
from batchscraper.crawl.downloader.hops import MAX_REPLACEMENTS
from batchscraper.ledger import LEDGER_NAME
from tests.support.browsers import fill, needs_browser, shell
from tests.support.middlewares import WithCrawler
from tests.support.site import HANG, Reply, article, in_turn, redirect


def using(order=550, **methods):
    """Settings that enable a middleware with these methods."""
    middleware = type("Own", (), {name: staticmethod(each) for name, each in methods.items()})
    return {"DOWNLOADER_MIDDLEWARES": {middleware: order}}


def gzipped(html, status=200, **headers):
    return Reply(gzip.compress(html.encode()), status, {"Content-Encoding": "gzip", **headers})


def test_a_new_request_is_the_rows_next_hop_under_the_same_rules(site, new_site, crawl):
    mirror = new_site({"/robots.txt": "User-agent: *\nDisallow: /closed"})
    private = new_site()
    moves = {
        "/moved": mirror.url("/open"),
        "/disallowed": mirror.url("/closed"),
        "/private": private.url("/admin"),
        "/file": "file:///nothing/here",
    }

    def process_request(request):
        target = moves.get(request.url.removeprefix(site.origin))
        return Request(target, callback=print) if target else None  # none of our meta

    def process_response(request, response):
        return request.copy() if request.url.endswith("/loop") else response

    settings = using(process_request=process_request, process_response=process_response)
    urls = [site.url(path) for path in [*moves, "/loop", "/plain"]]
    out = crawl(urls, settings, allow_private=mirror.address)

    assert out.outcomes == [
        "success",
        "robots_disallowed",
        "private_address",
        "invalid_url",
        "too_many_redirects",
        "success",
    ]
    assert (out.rows[0]["url"], out.rows[0]["final_url"]) == (urls[0], urls[0])
    assert (mirror.paths, private.log) == (["/open"], [])
    assert len(site.hits("/loop")) == 1 + MAX_REPLACEMENTS


def test_new_requests_keep_the_limits_of_their_own_host(site, new_site, crawl):
    other, mirror = new_site(), new_site()
    mirror.default = lambda hit: Reply(article(hit.path), delay=0.05)

    def process_request(request):
        if "/p" in request.url and not request.url.startswith(mirror.origin):
            return Request(mirror.url("/" + request.url.rpartition("/")[2]))
        return None

    urls = site.urls(4) + other.urls(4, "/pp")
    settings = using(process_request=process_request)
    out = crawl(urls, settings, per_host=1, allow_private=mirror.address)
    assert out.outcomes == ["success"] * 8
    assert (len(mirror.paths), mirror.peak) == (8, 1)


def test_a_middlewares_retry_gets_its_own_time_and_obeys_retry_after(site, crawl):
    site.routes["/slow"] = in_turn(HANG, Reply(article("Slow"), delay=0.1))
    site.routes["/busy"] = in_turn(Reply("", 429, {"Retry-After": "1"}), article("Busy"))

    def process_response(request, response):
        return request.copy() if response.status == 429 else response

    def process_exception(request, exception):
        return request.copy()

    settings = using(process_response=process_response, process_exception=process_exception)
    out = crawl([site.url("/slow"), site.url("/busy")], settings, timeout=1, retries=0)
    assert out.outcomes == ["success", "success"]
    assert site.gaps("/busy")[0] >= 1


def test_secrets_do_not_follow_a_copied_request_to_another_origin(site, new_site, crawl):
    other = new_site()
    site.routes["/here"] = redirect("/still-here", **{"Set-Cookie": "seen=1"})
    site.routes["/away"] = redirect(other.url("/redirected"))

    def process_request(request):
        if request.url.endswith(("/here", "/away", "/copied")):
            request.cookies = {"session": "crumb-77"}
            request.headers["Authorization"] = "Bearer own-77"
        if request.url.endswith("/copied"):
            return request.replace(url=other.url("/replaced"))
        return None

    urls = [site.url(path) for path in ("/here", "/away", "/copied", "/plain")]
    settings = using(process_request=process_request)
    out = crawl(urls, settings, header="X-Key: given-77", allow_private=other.address)

    assert out.outcomes == ["success"] * 4
    (first,), (second,) = site.hits("/here"), site.hits("/still-here")
    assert first.headers["Cookie"] == "session=crumb-77"
    assert second.headers["Cookie"] == "session=crumb-77; seen=1"
    assert (second.headers["X-Key"], second.headers["Authorization"]) == (
        "given-77",
        "Bearer own-77",
    )
    assert site.hits("/plain")[0].headers["Cookie"] is None
    assert sorted(other.paths) == ["/redirected", "/replaced"]
    assert not any("-77" in str(hit.headers) for hit in other.log)
    assert not any(out.contains(secret) for secret in ("crumb-77", "own-77", "given-77"))


def test_a_page_fetched_with_a_middlewares_secrets_is_not_reused(site, crawl):
    def process_request(request):
        if request.url.endswith("/p0"):
            request.cookies = [
                {"name": "session", "value": 7},
                {"name": "foreign", "value": "x", "domain": "shop.example"},
            ]
        if request.url.endswith("/p2"):
            request.headers["X-Key"] = "own"

    crawl(site.urls(3), using(process_request=process_request))
    assert crawl(site.urls(3), max_age=600).outcomes == ["success"] * 3
    assert [hit.headers["Cookie"] for hit in site.hits("/p0")] == ["session=7", None]
    assert (len(site.hits("/p1")), len(site.hits("/p2"))) == (1, 2)


def test_a_middleware_sees_decoded_responses_of_the_usual_class(site, crawl):
    site.routes["/zipped"] = gzipped(article("Théière"))
    site.routes["/cut"] = gzipped(article("Cut"))
    site.routes["/cut"].body = site.routes["/cut"].body[:-40]
    seen = {}

    def process_response(request, response):
        seen[response.url] = (type(response), response.css("h1::text").get())
        return response

    urls = [site.url("/zipped"), site.url("/cut")]
    out = crawl(urls, using(process_response=process_response), retries=0)
    assert out.outcomes == ["success", "connection_error"]
    assert out.rows[0]["title"] == "Théière"
    assert seen[urls[0]] == (HtmlResponse, "Théière")


def test_bodies_stay_compressed_only_when_nobody_looks(site, crawl, tmp_path):
    site.default = lambda hit: gzipped(article("Kettle"))
    titles = []

    class Watching(BatchSpider):
        @classmethod
        def from_crawler(cls, crawler, **arguments):
            spider = super().from_crawler(crawler, **arguments)
            crawler.signals.connect(spider.received, signals.response_received)
            return spider

        def received(self, response):
            titles.append(response.css("h1::text").get())

    watched = crawl(site.urls(1), spider=Watching, out=str(tmp_path / "watched"))
    assert (titles, watched.outcomes) == (["Kettle"], ["success"])
    assert (stored_coding(watched), stored_coding(crawl(site.urls(1)))) == ("zstd", "gzip")


def stored_coding(out):
    with closing(sqlite3.connect(out.path / LEDGER_NAME)) as ledger:
        return ledger.execute("SELECT packing FROM bodies").fetchone()[0]


def test_ignore_request_rejects_the_row_with_its_message(site, crawl):
    def process_request(request):
        if request.url.endswith("/p0"):
            raise IgnoreRequest("not in our range")

    def process_response(request, response):
        if request.url.endswith("/p1"):
            raise IgnoreRequest
        return response

    settings = using(process_request=process_request, process_response=process_response)
    out = crawl(site.urls(3), settings)
    assert out.outcomes == ["ignored", "ignored", "success"]
    assert out.rows[0]["status"] == "rejected"
    assert "not in our range" in out.rows[0]["detail"]
    assert sorted(site.paths) == ["/p1", "/p2"]


def test_a_hop_that_a_signal_handler_drops_is_rejected(site, crawl):
    site.routes["/p0"] = redirect("/unwanted")

    class Dropping:
        @classmethod
        def from_crawler(cls, crawler):
            extension = cls()
            crawler.signals.connect(extension.scheduled, signals.request_scheduled)
            return extension

        def scheduled(self, request):
            if request.url.endswith("/unwanted"):
                raise IgnoreRequest

    out = crawl(site.urls(2), {"EXTENSIONS": {Dropping: 0}})
    assert (out.outcomes, sorted(site.paths)) == (["ignored", "success"], ["/p0", "/p1"])


def test_a_middlewares_side_request_does_not_answer_for_the_row(site, crawl):
    site.routes["/token"] = Reply("t-1", 401)

    class Token(WithCrawler):
        async def process_request(self, request):
            if request.url.endswith("/p0"):
                side = request.replace(url=site.url("/token"))  # with all our meta
                request.headers["X-Token"] = (await self.crawler.engine.download_async(side)).text

    out = crawl(site.urls(1), {"DOWNLOADER_MIDDLEWARES": {Token: 550}})
    assert (out.outcomes, out.row["final_url"]) == (["success"], site.url("/p0"))
    assert site.hits("/p0")[0].headers["X-Token"] == "t-1"


def test_a_middleware_at_550_sees_no_redirect_and_its_retry_keeps_cookies(site, crawl):
    site.routes["/p0"] = redirect("/gate")
    site.routes["/gate"] = in_turn(Reply("Wait", 202, {"Set-Cookie": "pass=1"}), article())
    statuses = []

    def process_response(request, response):
        statuses.append(response.status)
        return request.replace(meta=deepcopy(request.meta)) if response.status == 202 else response

    out = crawl(site.urls(1), using(process_response=process_response))
    assert (out.outcomes, statuses) == (["success"], [404, 202, 200])
    assert [hit.headers["Cookie"] for hit in site.hits("/gate")] == [None, "pass=1"]


def test_finished_requests_are_freed(site, crawl):
    requests = weakref.WeakSet()
    out = crawl(site.urls(10), using(process_request=lambda request: requests.add(request)))
    assert out.outcomes == ["success"] * 10
    gc.collect()
    assert len(requests) < 3


@needs_browser
def test_a_middlewares_cookies_and_hop_reach_the_browser(site, crawl):
    site.routes["/app"] = shell(fill(extra="document.cookie"))

    def process_request(request):
        request.cookies = {"currency": "EUR"}
        return Request(site.url("/app")) if request.url.endswith("/p0") else None

    row = crawl(site.urls(1), using(process_request=process_request), lane="browser").row
    assert (row["status"], row["final_url"]) == ("success", site.url("/app"))
    assert "currency=EUR" in row["markdown"]
