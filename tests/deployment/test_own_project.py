"""The spider outside this project: from its file, and subclassed in a project of the user's."""

import os
import signal
import subprocess

from batchscraper.crawl.spiders import batch
from batchscraper.ledger import Ledger
from tests.support.runs import SCRAPY, Folder, finish, read_jsonl, wait_for, write_list
from tests.support.site import HANG, article, in_turn

SPIDER = """
from batchscraper import BatchSpider

class Kettles(BatchSpider):
    name = "kettles"
    contract = "article"
    start_urls = {urls!r}
"""
PIPELINE = """
from scrapy.exceptions import DropItem

class Picky:
    def process_item(self, item):
        if item["url"].endswith("/dropped"):
            raise DropItem("not my kettle")
        if item["url"].endswith("/broken"):
            raise KeyError("oops")
        item["shelf"], item["status"] = "top", "in stock"
        item["errors"].append(object())
        del item["errors"]
        return item
"""


def scrapy(cwd, *arguments):
    env = {name: value for name, value in os.environ.items() if not name.startswith("SCRAPY")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([*SCRAPY, *arguments], cwd=cwd, env=env, **pipes)


def test_runspider_on_the_spiders_file_from_any_folder(site, tmp_path):
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /p1"
    site.routes["/p2"] = in_turn(HANG, article())
    write_list(tmp_path / "list.txt", [*site.urls(3), "file:///etc/hostname"])
    command = ["runspider", batch.__file__, "-a", "urls=list.txt", "-a", "min_valid_rate=0.9"]

    running = scrapy(tmp_path, *command)
    wait_for(lambda: site.hits("/p2"))
    running.send_signal(signal.SIGINT)
    assert finish(running).returncode == 130

    resumed = finish(scrapy(tmp_path, *command, "-O", "feed.jsonl"))
    assert (resumed.returncode, "Resuming" in resumed.stdout) == (3, True)
    outcomes = Folder(tmp_path / "output/list").outcomes
    assert outcomes == ["success", "robots_disallowed", "success", "invalid_url"]
    assert sorted(row["line"] for row in read_jsonl(tmp_path / "feed.jsonl")) == [1, 2, 3, 4]
    assert finish(scrapy(tmp_path, *command[:2], "-a", "urls=missing.txt")).returncode == 2


def test_a_subclass_with_a_pipeline_in_a_new_project(site, tmp_path):
    assert finish(scrapy(tmp_path, "startproject", "shop")).returncode == 0
    project = tmp_path / "shop"
    urls = [site.url(path) for path in ("/kept", "/dropped", "/broken")]
    (project / "shop/spiders/kettles.py").write_text(SPIDER.format(urls=urls))
    (project / "shop/pipelines.py").write_text(PIPELINE)
    with (project / "shop/settings.py").open("a") as settings:
        settings.write('ITEM_PIPELINES = {"shop.pipelines.Picky": 300}\n')

    command = ["crawl", "kettles", "-a", "out=out", "-a", "per_host=3", "-O", "feed.jsonl"]
    result = finish(scrapy(project, *command))
    assert result.returncode == 0, result.stdout
    out = Folder(project / "out")
    assert out.outcomes == ["success", "rule_violation", "internal_error"]
    assert out.rows[0]["contract"] == "article"
    feed = sorted(read_jsonl(project / "feed.jsonl"), key=lambda row: row["line"])
    assert [row.get("shelf") for row in feed] == ["top", None, None]
    assert [row["status"] for row in feed] == ["in stock", "invalid", "failed"]
    assert out.rows[0]["errors"] == []
    with Ledger(out.path) as ledger:
        options = ledger.latest_batch().options
    assert (options["delay"], options["per_host"]) == (1, 3)  # the template's, and the argument's

    refused = finish(scrapy(project, "crawl", "kettles", "-a", "urls=missing.txt"))
    assert (refused.returncode, "missing.txt" in refused.stdout) == (2, True)
