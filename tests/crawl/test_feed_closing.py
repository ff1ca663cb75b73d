"""A feed that fails while it is closed or stored fails the run."""

import json

import pytest
from scrapy.exporters import JsonItemExporter
from scrapy.extensions.feedexport import FileFeedStorage


class Unfinished(JsonItemExporter):
    def finish_exporting(self):
        self.file.close()
        raise OSError("disk full")


class Unstored(FileFeedStorage):
    def store(self, file):
        file.close()
        raise OSError("no bucket")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"FEED_EXPORTERS": {"json": Unfinished}}, "disk full"),
        ({"FEED_EXPORTERS": {"json": Unfinished}, "FEED_EXPORT_BATCH_ITEM_COUNT": 1}, "disk full"),
        ({"FEED_STORAGES": {"": Unstored, "file": Unstored}}, "it could not be stored"),
    ],
)
def test_the_run_fails_and_names_the_cause(crawl, site, tmp_path, capsys, settings, cause):
    feeds = {"FEEDS": {f"{tmp_path}/feed%(batch_id)d.json": {"format": "json"}}}
    assert crawl(site.urls(1), feeds | settings).exit_code == 1
    assert f"A feed could not be written ({cause})" in capsys.readouterr().err


def test_split_and_empty_feeds_are_closed_once(crawl, site, tmp_path):
    feeds = {
        f"{tmp_path}/part%(batch_id)d.json": {"format": "json", "batch_item_count": 2},
        f"{tmp_path}/empty.json": {"format": "json", "item_classes": [int]},
    }
    assert crawl(site.urls(4), {"FEEDS": feeds}).exit_code == 0
    sizes = {path.stem: len(json.loads(path.read_text())) for path in tmp_path.glob("*.json")}
    assert sizes == {"part1": 2, "part2": 2, "empty": 0}
