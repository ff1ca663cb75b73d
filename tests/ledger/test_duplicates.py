import json

from batchscraper.model.options import Options
from batchscraper.operations.check import check
from tests.support.runs import read_jsonl
from tests.support.site import Reply, article, redirect


def test_check_feeds_and_the_folder_mark_the_same_duplicates(crawl, site, tmp_path):
    site.routes.update({"/a": article("A"), "/to-a": redirect("/a"), "/gone": Reply("", 404)})
    # Each entry, with its mark by URL, and its mark once final URLs are known.
    entries = [
        (f"{site.url('/a')},no", None, None),
        (f"{site.url('/a')},", None, None),
        (f"{site.url('/a?utm_source=x')},", 3, 3),
        (f"{site.url('/a')},no", None, None),
        (f"{site.url('/to-a')},", None, 3),
        (f"{site.url('/to-a#top')},", 6, 6),
        (f"{site.url('/gone')},", None, None),
        (f"{site.url('/gone')},", 8, 8),
        ("nonsense,", None, None),
        ("nonsense,", None, None),
    ]
    lines, by_url, by_final_url = map(list, zip(*entries, strict=True))
    listing, feed = tmp_path / "list.csv", tmp_path / "feed.jsonl"
    listing.write_text("\n".join(["url,eligible", *lines]))

    with check(Options(urls=str(listing))) as manifest:
        assert [row.duplicate_of for row in manifest] == by_url
    out = crawl(listing, {"FEEDS": {str(feed): {"format": "jsonlines"}}})

    fed = sorted(read_jsonl(feed), key=lambda row: row["line"])
    assert [row["duplicate_of"] for row in fed] == by_url
    assert [row["duplicate_of"] for row in out.rows] == by_final_url
    assert json.loads((out.path / "report.json").read_bytes())["duplicate_rate"] == 4 / 10
