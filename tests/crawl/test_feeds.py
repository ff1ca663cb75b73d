"""Feeds and pipelines: every row comes out once, whatever other components do."""

import json
from xml.etree import ElementTree

import pytest
from scrapy.exceptions import DropItem
from scrapy.exporters import JsonLinesItemExporter

from batchscraper.crawl.spiders.batch import BatchSpider
from batchscraper.model.errors import InputError
from tests.support.runs import read_csv, read_jsonl
from tests.support.site import Reply, article


def feeds(*paths, **options):
    return {"FEEDS": {str(path): {"format": path.suffix[1:], **options} for path in paths}}


def test_feeds_get_the_folders_rows(crawl, site, tmp_path):
    site.routes["/odd"] = article(extra="<p>Lone &#xD800; surrogate, and \x0b too.</p>")
    listing = tmp_path / "list.csv"
    urls = ["nonsense", site.url("/odd"), site.url("/a"), site.url("/a")]
    listing.write_text("url,a <b>\n" + "".join(f"{url},=1+1\n" for url in urls))
    paths = [tmp_path / f"feed.{kind}" for kind in ("jsonl", "json", "csv", "xml")]
    out = crawl(listing, feeds(*paths))

    def by_line(rows):
        return sorted(rows, key=lambda row: int(row["line"]))

    assert by_line(read_jsonl(paths[0])) == by_line(json.loads(paths[1].read_text())) == out.rows
    assert by_line(read_csv(paths[2])) == read_csv(out.path / "results.csv")
    assert len(ElementTree.parse(paths[3]).getroot()) == 4


class Meddling:
    def process_item(self, item):
        path = item["url"].rpartition("/")[2]
        if path == "drop":
            raise DropItem("not wanted")
        if path == "raise":
            raise ValueError("broken")
        item.pop("title")
        return None if path == "forget" else {**item, "seen": True}


def test_no_pipeline_can_lose_a_row(crawl, site, tmp_path):
    urls = [site.url(path) for path in ("/drop", "/raise", "/forget", "/fine")]
    out = crawl(urls, {"ITEM_PIPELINES": {Meddling: 300}} | feeds(tmp_path / "feed.jsonl"))
    assert out.outcomes == ["rule_violation", "internal_error", "success", "success"]
    assert out.rows[3]["title"] == "Kettle /fine"
    fed = sorted(read_jsonl(tmp_path / "feed.jsonl"), key=lambda row: row["line"])
    assert [row["status"] for row in fed] == [row["status"] for row in out.rows]
    assert fed[3]["seen"]


class Exploding:
    def process_request(self, request):
        if request.url.endswith("/before"):
            raise ValueError("broken")

    def process_response(self, request, response):
        if request.url.endswith("/after"):
            raise ValueError("broken")
        return response


def test_an_error_in_a_middleware_costs_only_its_row(crawl, site, capsys):
    urls = [site.url(path) for path in ("/before", "/after", "/fine")]
    out = crawl(urls, {"DOWNLOADER_MIDDLEWARES": {Exploding: 500}}, per_host=1)
    assert out.outcomes == ["internal_error", "internal_error", "success"]
    summary = capsys.readouterr().err
    assert "--reason internal_error" in summary
    assert "reprocess" not in summary


class Unwritable(JsonLinesItemExporter):
    def export_item(self, item):
        raise OSError("no more")


def test_a_failing_feed_fails_the_run_and_the_next_run_fills_it(crawl, site, tmp_path):
    settings = feeds(tmp_path / "feed.jsonl", overwrite=True)
    assert crawl(site.urls(1), settings | {"FEED_EXPORTERS": {"jsonl": Unwritable}}).exit_code == 1
    assert crawl(site.urls(1), settings).exit_code == 0
    assert [row["status"] for row in read_jsonl(tmp_path / "feed.jsonl")] == ["success"]
    assert site.paths == ["/p0"]


def test_an_appended_feed_repeats_no_row_on_resume(crawl, site, tmp_path):
    lines, array = tmp_path / "feed.jsonl", tmp_path / "feed.json"
    lines.write_text('{"status": "from yesterday"}\n')
    site.routes["/p3"] = Reply(article(), delay=2)
    assert (
        crawl(site.urls(5), feeds(lines, array) | {"CLOSESPIDER_ITEMCOUNT": 1}, delay=0.5).exit_code
        == 1
    )
    assert "pending" in [row["status"] for row in json.loads(array.read_text())]
    with lines.open("a") as file:
        file.write('{"line": 1, "url": "other.test", "status": "of another list"}\n{"url": "cu')
    crawl(site.urls(5), feeds(lines, array))
    statuses = [row["status"] for row in read_jsonl(lines)]
    assert statuses == ["from yesterday", "of another list"] + ["success"] * 5
    assert len(json.loads(array.read_text())) == 5
    with pytest.raises(InputError, match="appending would break it"):
        crawl(site.urls(5), feeds(array))


def test_a_feed_may_not_take_the_place_of_an_export(crawl, site, tmp_path):
    with pytest.raises(InputError, match="give the feed another name"):
        crawl(site.urls(1), feeds(tmp_path / "out" / "results.csv", overwrite=True))
    assert not (tmp_path / "out").exists()


def test_a_projects_unsafe_settings_do_not_apply(crawl, site, tmp_path):
    seen = {}

    class Watching(BatchSpider):
        contract = "article"

        def closed(self, reason):
            seen["extensions"] = {type(e).__name__ for e in self.crawler.extensions.middlewares}
            seen["schemes"] = set(self.crawler.engine.downloader.handlers._schemes)

    settings = {"JOBDIR": str(tmp_path / "job"), "URLLENGTH_LIMIT": 5}
    row = crawl(site.urls(1), settings, spider=Watching).row
    assert (row["status"], row["contract"]) == ("success", "article")
    assert not (tmp_path / "job").exists()
    assert not seen["extensions"] & {"TelnetConsole", "RemoteControl"}
    assert seen["schemes"] == {"http", "https"}
