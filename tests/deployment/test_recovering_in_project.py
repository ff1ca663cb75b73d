"""`retry` and `reprocess` inside a Scrapy project of the user's."""

import os
import subprocess

import pytest

from batchscraper.ledger import Ledger
from tests.support.runs import BATCHSCRAPER, SCRAPY, Folder, read_jsonl, write_list
from tests.support.site import Reply, article, in_turn

FILES = {
    "scrapy.cfg": "[settings]\ndefault = shop.settings",
    "shop/__init__.py": "",
    "shop/settings.py": """
SPIDER_MODULES = ["shop.spiders"]
DOWNLOADER_MIDDLEWARES = {"shop.parts.Signing": 500}
FEEDS = {"items.jsonl": {"format": "jsonlines", "overwrite": True}}
""",
    "shop/parts.py": """
from scrapy.exceptions import DropItem

class Signing:
    def process_request(self, request):
        request.headers["X-Signed"] = "shop"

class Picky:
    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.spider = crawler.spider
        return pipeline

    def process_item(self, item):
        if item["url"].endswith(self.spider.unwanted):
            raise DropItem(f"not for {self.spider.name}")
        return item
""",
    "shop/spiders.py": """
from batchscraper import BatchSpider

class Teapots(BatchSpider):
    name = "teapots"
    unwanted = "/sample"
    custom_settings = {"ITEM_PIPELINES": {"shop.parts.Picky": 300}}

    def __init__(self, page):
        super().__init__(urls=page, out="out")

class Kettles(BatchSpider):
    name = "kettles"
    urls = "list.txt"
    out = "out"
    delay = retries = 0
    custom_settings = {"ITEM_PIPELINES": {"shop.parts.Picky": 300}}

    def __init__(self, unwanted="/sample"):
        super().__init__()
        self.unwanted = unwanted
""",
}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project/shop").mkdir(parents=True)
    for name, text in FILES.items():
        (tmp_path / "project" / name).write_text(text)
    return tmp_path / "project"


def run(cwd, *command):
    env = {name: value for name, value in os.environ.items() if not name.startswith("SCRAPY")}
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=180)


def test_they_use_the_project_and_the_spider_that_ran_the_batch(project, site):
    site.routes["/late"] = in_turn(Reply("", 500), article())
    write_list(project / "list.txt", [site.url("/late"), site.url("/sample")])
    assert run(project, *SCRAPY, "crawl", "kettles").returncode == 0
    out = Folder(project / "out")
    assert out.outcomes == ["http_error", "rule_violation"]
    (project / "items.jsonl").write_text("another spider's items")

    retried = run(project / "shop", *BATCHSCRAPER, "retry", "../out")
    assert "shop.settings and the spider kettles" in retried.stderr
    assert "INFO" not in retried.stderr
    assert (retried.returncode, out.outcomes) == (0, ["success", "rule_violation"])
    assert [hit.headers["X-Signed"] for hit in site.hits("/late")] == ["shop", "shop"]

    assert run(project, *BATCHSCRAPER, "reprocess", "out").returncode == 0
    assert out.outcomes == ["success", "rule_violation"]
    assert "not for kettles" in out.rows[1]["detail"]
    assert (project / "items.jsonl").read_text() == "another spider's items"

    (project / "shop/settings.py").write_text("import a_missing_package")
    refused = run(project, *BATCHSCRAPER, "reprocess", "out")
    assert (refused.returncode, "a_missing_package" in refused.stderr) == (2, True)
    with Ledger(out.path) as ledger:
        assert ledger.latest_batch().finished_at

    outside = run(project.parent, *BATCHSCRAPER, "reprocess", "project/out")
    assert "the spider kettles ran this batch and is not found" in outside.stderr
    assert out.outcomes == ["success", "success"]


def test_a_spider_that_requires_arguments_and_a_feed_on_the_command_line(project, site):
    page = site.url("/sample")
    assert run(project, *SCRAPY, "crawl", "teapots", "-a", f"page={page}").returncode == 0
    feeds = 'FEEDS={"rows.jsonl": {"format": "jsonlines", "overwrite": true}}'
    assert run(project, *BATCHSCRAPER, "reprocess", "out", "-s", feeds).returncode == 0
    (row,) = read_jsonl(project / "rows.jsonl")
    assert "not for teapots" in row["detail"]


def test_run_does_not_use_the_project(project, site):
    assert run(project, *BATCHSCRAPER, "run", site.url("/a"), "--out", "out").returncode == 0
    assert "X-Signed" not in site.hits("/a")[0].headers
    assert not (project / "items.jsonl").exists()
