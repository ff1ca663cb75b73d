"""Three published plugins, set up as their docs say, in a project made by `scrapy startproject`."""

import json
import os
import subprocess
from base64 import b64decode, b64encode

import pytest

from tests.support.runs import BATCHSCRAPER, SCRAPY, Folder, finish, write_list
from tests.support.site import DROP, Reply, article, in_turn

SPIDER = """
from batchscraper import BatchSpider

class Kettles(BatchSpider):
    name = "kettles"
    urls = "list.txt"
    out = "out"
"""
MONITORS = """
import json
from pathlib import Path

from spidermon import MonitorSuite
from spidermon.contrib.scrapy import monitors
from spidermon.core.actions import Action

class Save(Action):
    def run_action(self):
        results = {type(r.monitor).__name__: r.status for r in self.result.monitor_results}
        saved = {"results": results, "stats": dict(self.data.stats)}
        Path("monitors.json").write_text(json.dumps(saved, default=str))

class AtClose(MonitorSuite):
    monitors = [
        monitors.ItemCountMonitor,
        monitors.FinishReasonMonitor,
        monitors.SuccessfulRequestsMonitor,
        monitors.UnwantedHTTPCodesMonitor,
    ]
    monitors_finished_actions = [Save]
"""


class Project:
    """A user's Scrapy project, with a batch spider named kettles."""

    def __init__(self, folder):
        self.path = folder
        assert self.run(*SCRAPY, "startproject", "shop", ".").returncode == 0
        (folder / "shop/spiders/kettles.py").write_text(SPIDER)
        self.set(DOWNLOAD_DELAY=0, BATCHSCRAPER_READERS=1)
        self.out = Folder(folder / "out")

    def set(self, **settings):
        with (self.path / "shop/settings.py").open("a") as file:
            file.writelines(f"{name} = {value!r}\n" for name, value in settings.items())

    def run(self, *command):
        env = {k: v for k, v in os.environ.items() if not k.startswith(("SCRAPY", "ZYTE", "SHUB"))}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return finish(subprocess.Popen(command, cwd=self.path, env=env, **pipes))

    def crawl(self, urls, *arguments):
        write_list(self.path / "list.txt", urls)
        result = self.run(*SCRAPY, "crawl", "kettles", *arguments)
        assert (result.returncode, "ERROR" in result.stdout) == (0, False), result.stdout
        return self.out


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_scrapy_zyte_api(project, site, new_site):
    pages = {
        "/robots.txt": (200, "User-agent: *\nDisallow: /closed"),
        "/kettle": (200, article()),
        "/old": (200, article("Moved kettle")),
        "/gone": (404, "Not found"),
    }

    def extract(hit):
        url = json.loads(hit.body)["url"]
        status, body = pages[url.removeprefix(site.origin)]
        answer = {
            "url": url.replace("/old", "/new"),  # the API follows redirects itself
            "statusCode": status,
            "httpResponseBody": b64encode(body.encode()).decode(),
            "httpResponseHeaders": [{"name": "Content-Type", "value": "text/html"}],
        }
        return Reply(json.dumps(answer), headers={"Content-Type": "application/json"})

    api = new_site({"/v1/extract": extract})
    project.set(
        ADDONS={"scrapy_zyte_api.Addon": 500}, ZYTE_API_KEY="key", ZYTE_API_URL=api.url("/v1/")
    )
    urls = [site.url(path) for path in ("/kettle", "/old", "/gone", "/closed")]
    out = project.crawl(urls)
    assert out.outcomes == ["success", "success", "http_error", "robots_disallowed"]
    assert (out.rows[0]["title"], out.rows[1]["final_url"]) == ("Enamel kettle", site.url("/new"))
    assert (site.log, len(api.log)) == ([], 4)
    assert b64decode(api.log[0].headers["Authorization"].split()[1]) == b"key:"

    # What it does not send to the API, it leaves to our handler.
    out = project.crawl(site.urls(1), "-s", "ZYTE_API_TRANSPARENT_MODE=False")
    assert (out.outcomes, site.paths, len(api.log)) == (["success"], ["/p0"], 4)


def test_scrapy_rotating_proxies(project, site, new_site):
    good, banned, broken, closed = (new_site() for _ in range(4))
    good.routes[site.url("/robots.txt")] = "User-agent: *\nDisallow: /p0"
    banned.default = lambda hit: Reply("Forbidden", 403)
    broken.default = lambda hit: DROP
    closed.close()
    project.set(
        ROTATING_PROXY_LIST=[
            good.origin.replace("//", "//user:word-77@"),
            *(each.origin for each in (banned, broken, closed)),
        ],
        DOWNLOADER_MIDDLEWARES={
            "rotating_proxies.middlewares.RotatingProxyMiddleware": 610,
            "rotating_proxies.middlewares.BanDetectionMiddleware": 620,
        },
    )
    # It picks at random: with this many, it is all but certain to try each proxy.
    urls = [site.url(f"/p{n}") for n in range(40)]
    out = project.crawl(urls, "-a", "retries=0")

    assert out.outcomes == ["robots_disallowed"] + ["success"] * 39
    assert sorted(good.paths) == sorted([site.url("/robots.txt"), *urls[1:]])
    assert {hit.headers["Proxy-Authorization"] for hit in good.log} == {
        "Basic " + b64encode(b"user:word-77").decode()
    }
    assert {hit.headers["Proxy-Authorization"] for hit in banned.log + broken.log} == {None}
    assert (site.log, out.contains("word-77")) == ([], [])


def test_spidermon(project, site):
    site.routes["/p2"] = Reply("Gone", 410)
    (project.path / "shop/monitors.py").write_text(MONITORS)
    project.set(
        SPIDERMON_ENABLED=True,
        EXTENSIONS={"spidermon.contrib.scrapy.extensions.Spidermon": 500},
        ITEM_PIPELINES={"spidermon.contrib.scrapy.pipelines.ItemValidationPipeline": 800},
        SPIDERMON_VALIDATION_SCHEMAS=[{"properties": {"title": {"type": "string"}}}],
        SPIDERMON_VALIDATION_DROP_ITEMS_WITH_ERRORS=True,
        SPIDERMON_SPIDER_CLOSE_MONITORS=["shop.monitors.AtClose"],
        SPIDERMON_MIN_ITEMS=3,
        SPIDERMON_MIN_SUCCESSFUL_REQUESTS=2,
        SPIDERMON_UNWANTED_HTTP_CODES={410: 0},
    )
    write_list(project.path / "list.txt", site.urls(3))
    assert project.run(*SCRAPY, "crawl", "kettles").returncode == 0

    assert project.out.outcomes == ["success", "success", "http_error"]
    saved = json.loads((project.path / "monitors.json").read_text())
    assert saved["results"] == {
        "ItemCountMonitor": "OK",
        "FinishReasonMonitor": "OK",
        "SuccessfulRequestsMonitor": "OK",
        "UnwantedHTTPCodesMonitor": "FAIL",
    }
    assert saved["stats"]["spidermon/validation/items"] == 3
    assert saved["stats"]["spidermon/validation/items/errors"] == 1


def test_retry_finds_the_secret_default_headers_in_the_project(project, site):
    site.routes["/p0"] = in_turn(Reply("", 500), article())
    project.set(DEFAULT_REQUEST_HEADERS={"X-Key": "key-77"})
    out = project.crawl(site.urls(1), "-a", "retries=0")
    assert out.outcomes == ["http_error"]

    retried = project.run(*BATCHSCRAPER, "retry", "out")
    assert (retried.returncode, out.outcomes) == (0, ["success"]), retried.stdout
    assert [hit.headers["X-Key"] for hit in site.hits("/p0")] == ["key-77"] * 2
    assert out.contains("key-77") == []
