import json

import pytest

from batchscraper.compare.sides import compare
from batchscraper.ledger import Ledger
from batchscraper.model.errors import InputError
from batchscraper.operations.chunk_diff import chunk_changes
from tests.support.runs import read_jsonl
from tests.support.site import Reply, article, redirect


def page(care):
    return article(extra=f"<h2>Care</h2><p>{care} it after each use, and dry the rim.</p>")


def test_an_index_that_follows_the_diffs_stays_equal_to_the_pages(crawl, batchscraper, site):
    rinse, wipe, down, gone = page("Rinse"), page("Wipe"), Reply("", 503), Reply("", 404)
    days = {  # None: not in the list
        "/same": (rinse, rinse, rinse),
        "/edited": (rinse, wipe, wipe),
        "/bad-day": (rinse, down, wipe),
        "/gone": (rinse, gone, rinse),
        "/left": (rinse, None, None),
        "/failed-then-left": (rinse, down, None),
        "/new": (None, rinse, rinse),
        "/merged": (rinse, redirect("/same"), wipe),
    }
    index = {}
    for day in range(3):
        listed = {path: replies[day] for path, replies in days.items() if replies[day]}
        site.routes.update(listed)
        urls = [site.url(path) for path in (*listed, "/same?utm_source=mail")]
        out = crawl(urls, formats="chunks", retries=0)
        today = {chunk["id"]: chunk["url"] for chunk in read_jsonl(out.path / "chunks.jsonl")}
        if not day:
            index = today
            continue
        failed = {site.url(path) for path, reply in listed.items() if reply is down}
        expected = today | {key: url for key, url in index.items() if url in failed}
        with compare(out.path) as comparison:
            changes = list(chunk_changes(comparison))
        for change in changes:
            if change["change"] == "add":
                assert change["id"] not in index
                index[change["id"]] = change["url"]
            else:
                del index[change["id"]]
        assert index == expected

    edits = [change for change in changes if change["url"] == site.url("/bad-day")]
    assert [change["change"] for change in edits] == ["add", "delete"]
    assert edits[0]["text"].startswith("## Care\n\nWipe it")
    printed = batchscraper("diff", out.path, "--chunks", "--json", stderr=None).stdout
    assert list(map(json.loads, printed.splitlines())) == changes


def test_an_index_follows_pages_that_were_out_of_the_list_or_not_eligible(crawl, site, tmp_path):
    rinse, wipe, down, gone = page("Rinse"), page("Wipe"), Reply("", 503), Reply("", 404)
    paused = Reply("not eligible")
    days = {
        "/same": (rinse, rinse, rinse, rinse),
        "/back-on-a-bad-day": (rinse, None, down, rinse),
        "/gone-then-left": (rinse, gone, None, None),
        "/paused": (rinse, paused, wipe, wipe),
        "/paused-then-gone": (rinse, paused, gone, gone),
        "/paused-then-left": (rinse, paused, None, None),
    }
    index = set()
    for day in range(4):
        listed = {path: replies[day] for path, replies in days.items() if replies[day]}
        site.routes.update(listed)
        rows = (f"{site.url(path)},{reply is not paused}" for path, reply in listed.items())
        (urls := tmp_path / "pages.csv").write_text("\n".join(["url,eligible", *rows]))
        out = crawl(urls, formats="chunks", retries=0)
        today = {chunk["id"] for chunk in read_jsonl(out.path / "chunks.jsonl")}
        if not day:
            index = today
            continue
        with compare(out.path) as comparison:
            for change in chunk_changes(comparison):
                assert (change["id"] in index) == (change["change"] == "delete"), change["url"]
                index ^= {change["id"]}
    assert index == today


def test_chunks_of_a_pruned_batch_are_refused_before_any_is_listed(crawl, site):
    urls = [site.url("/edited"), site.url("/bad-day")]
    for care, other in (("Rinse", page("Dust")), ("Wipe", Reply("", 503)), ("Soak", page("Oil"))):
        site.routes.update({"/edited": page(care), "/bad-day": other})
        out = crawl(urls, formats="chunks", retries=0)
    with Ledger(out.path) as ledger:
        ledger.pruning.empty([min(batch.id for batch in ledger.batches.all())])
    with compare(out.path) as comparison, pytest.raises(InputError, match="cut into chunks"):
        next(chunk_changes(comparison))
