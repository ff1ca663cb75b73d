"""Middlewares that send a request elsewhere, download it themselves, or never let go of it."""

import asyncio

from scrapy import Request

from tests.support.middlewares import WithCrawler
from tests.support.site import article, redirect

CLOSED = {"/robots.txt": "User-agent: *\nDisallow: /closed"}


def using(process):
    """Settings for a middleware at 550 that awaits `process(request, download)`."""

    class Own(WithCrawler):
        async def process_request(self, request):
            return await process(request, self.crawler.engine.download_async)

    return {"DOWNLOADER_MIDDLEWARES": {Own: 550}}


def test_a_detour_takes_no_header_along_and_obeys_robots(site, new_site, crawl):
    other = new_site(CLOSED)

    async def process(request, download):
        match request.url.removeprefix(site.origin).split("/")[1:]:
            case ["copy", path]:
                return await download(request.replace(url=other.url(f"/{path}")))
            case ["new", path]:
                return await download(Request(other.url(f"/{path}"), headers=request.headers))
            case ["set", path]:
                request._set_url(other.url(f"/{path}"))
        return None

    paths = ["/copy/a", "/copy/closed1", "/new/b", "/set/c", "/set/closed2", "/plain"]
    options = {"header": "Authorization: given-77", "allow_private": other.address}
    out = crawl([site.url(path) for path in paths], using(process), concurrency=1, **options)

    refused = "robots_disallowed"
    assert out.outcomes == ["success", refused, "success", "success", refused, "success"]
    assert out.rows[1]["robots_decision"] == "disallowed"
    assert sorted(other.paths) == ["/a", "/b", "/c", "/closed1"]
    assert not any("given-77" in str(hit.headers) for hit in other.log)
    assert site.hits("/plain")[0].headers["Authorization"] == "given-77"


def test_a_key_in_a_middlewares_url_reaches_no_file(site, new_site, crawl):
    gateway = new_site()
    gateway.default = lambda hit: (
        redirect("/v2/key-7777") if hit.path.startswith("/p3") else article(hit.path[:3])
    )
    site.default = lambda hit: article("Own")

    async def process(request, download):
        path = request.url.removeprefix(site.origin)
        target = gateway.url(f"{path}?api_key=key-7777")
        if path in ("/p0", "/p3"):
            return request.replace(url=target)
        if path == "/p1":
            return await download(Request(target))
        if path == "/p2":
            request._set_url(target)
        if path == "/p4":
            request._set_url(request.url + "?api_key=key-7777")
        return None

    out = crawl(site.urls(5), using(process), allow_private=gateway.address)
    assert out.outcomes == ["success"] * 5
    assert [row["final_url"] for row in out.rows] == site.urls(5)
    assert sum("key-7777" in hit.path for hit in gateway.log + site.log) == 6
    assert not out.contains("key-7777")


def test_a_changed_callback_or_a_stuck_middleware_leaves_no_row_pending(site, crawl):
    async def process(request, download):
        request.callback = request.errback = print
        if request.url.endswith("/p1"):
            await asyncio.Future()

    out = crawl(site.urls(2), using(process), timeout=1, retries=0)
    assert (out.outcomes, site.paths) == (["success", "timeout"], ["/p0"])
    assert "middleware" in out.rows[1]["detail"]


def test_stopping_does_not_wait_for_a_stuck_middleware(site, crawl):
    cancelled = []

    class Stuck(WithCrawler):
        async def process_request(self, request):
            if request.url.endswith("/p0"):
                self.stopping = asyncio.ensure_future(self.crawler.stop_async())
                done = asyncio.Future()
                asyncio.get_running_loop().call_later(10, done.cancel)
                try:
                    await asyncio.shield(done)
                finally:
                    cancelled.append(not done.done())

    crawl(site.urls(1), {"DOWNLOADER_MIDDLEWARES": {Stuck: 550}}, timeout=60)
    assert (cancelled, site.paths) == ([True], [])


def test_redirects_of_the_rows_own_request_stay_under_the_scheduler(new_site, crawl):
    site = new_site({**CLOSED, "/p0": redirect("/closed"), "/p1": redirect("/open")})

    async def process(request, download):
        if not request.meta.get("seen"):
            request.meta["seen"] = True
            return await download(request)
        return None

    out = crawl(site.urls(3), using(process))
    assert out.outcomes == ["robots_disallowed", "success", "success"]
    assert out.rows[1]["final_url"] == site.url("/open")
    assert sorted(site.paths) == ["/open", "/p0", "/p1", "/p2"]


def test_a_plugins_own_download_follows_redirects_under_the_guard(site, new_site, crawl):
    other, private = new_site(), new_site()
    site.routes["/away"] = redirect(other.url("/token"))
    site.routes["/private"] = redirect(private.url("/admin"))
    site.routes["/loop"] = redirect("/loop")
    seen = []

    async def process(request, download):
        if request.url.endswith("/p0"):
            raw = {"dont_redirect": True}
            for path, meta in [("/away", {}), ("/away", raw), ("/private", {}), ("/loop", {})]:
                own = Request(site.url(path), meta=meta, headers={"Authorization": "own"})
                try:
                    seen.append((await download(own)).status)
                except Exception as error:
                    seen.append(error.outcome.reason)

    assert crawl(site.urls(1), using(process), allow_private=other.address).outcomes == ["success"]
    assert seen == [200, 302, "private_address", "too_many_redirects"]
    assert ([hit.headers["Authorization"] for hit in other.log], private.log) == ([None], [])
