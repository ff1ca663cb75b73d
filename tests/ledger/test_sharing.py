"""What did not change is stored once, and `prune --bodies-only` frees what only history needs."""

import gzip
import time
from itertools import count

import pytest

from batchscraper.compare.sides import compare
from batchscraper.ledger import Ledger
from batchscraper.model.errors import InputError
from batchscraper.operations.chunk_diff import chunk_changes
from batchscraper.operations.folders import export_file, export_folder, prune
from batchscraper.operations.history import History, HistoryFilter
from batchscraper.operations.merge import merge
from batchscraper.operations.recover import Selection, reprocess, retry
from tests.support.site import Reply, article, in_turn


def stored(folder):
    with Ledger(folder) as ledger:
        assert ledger._db.execute("PRAGMA foreign_key_check").fetchall() == []
        tables = ("bodies", "texts", "field_sets")
        return [ledger._db.execute(f"SELECT count(*) FROM {table}").get for table in tables]


def history(folder):
    with Ledger(folder) as ledger:
        return list(History(ledger, HistoryFilter()).lines())


def chunks_changed(folder):
    with compare(folder) as comparison:
        return list(chunk_changes(comparison))


def test_what_did_not_change_is_stored_once(crawl, site):
    stamps = count()
    site.routes.update(
        {
            "/p1": lambda hit: Reply(
                gzip.compress(article("Pan").encode(), mtime=next(stamps)),
                headers={"Content-Encoding": "gzip"},
            ),
            "/p2": lambda hit: article("Pot", f"<!-- {time.time()} -->"),
            "/p3": in_turn(article("Wok"), article("Lid"), article("Wok")),
        }
    )
    days = [crawl(site.urls(4), contract="article").rows for _ in range(3)]
    out = crawl(site.urls(4), contract="article", max_age=3600)
    assert stored(out.path) == [1 + 1 + 3 + 2, 5, 5]
    lines = history(out.path)
    assert [line["data"] for line in lines[:12]] == [row["data"] for day in days for row in day]
    assert all(line["data"]["observed_at"] == line["fetched_at"] for line in lines)

    rows = out.rows
    prune(out.path, keep=1)
    export_folder(out.path)
    assert (out.rows, stored(out.path)) == (rows, [4, 4, 4])


def test_a_merged_batch_shares_with_the_days_before(crawl, site, tmp_path):
    for day in ("monday", "tuesday"):
        part = crawl(site.urls(3), contract="article", shard="1/1", out=str(tmp_path / day))
        merge(tmp_path / "all", [part.path])
    assert stored(tmp_path / "all") == [3, 3, 3]
    assert [line["data"] for line in history(tmp_path / "all")[3:]] == [
        r["data"] for r in part.rows
    ]


def test_bodies_only_keeps_the_history_and_gives_no_empty_success(crawl, site):
    def tagged(hit):
        is_known = hit.headers["If-None-Match"]
        return Reply("", 304) if is_known else Reply(article("Pan"), headers={"ETag": '"1"'})

    site.routes.update({"/p1": in_turn(article("Old"), article("New")), "/p2": tagged})
    first = crawl(site.urls(4), contract="article").report["batch"]
    out = crawl(site.urls(2), contract="article")
    lines, rows = history(out.path), out.rows

    assert len(prune(out.path, keep=1, bodies_only=True).dropped) == 1
    assert prune(out.path, keep=1, bodies_only=True).dropped == []
    export_folder(out.path)
    assert (history(out.path), out.rows, stored(out.path)) == (lines, rows, [2, 2, 5])
    with compare(out.path) as comparison:
        assert [change.kind for change in comparison.changes()][:2] == ["unchanged", "changed"]
    for needs_bodies in (
        lambda: export_folder(out.path, first),
        lambda: export_file(out.path, "warc", None, first),
        lambda: chunks_changed(out.path),
        lambda: reprocess(out.path, {}, {}, first),
        lambda: retry(out.path, Selection(), {}, {}, first),
    ):
        with pytest.raises(InputError, match="freed by prune --bodies-only"):
            needs_bodies()

    again = crawl(site.urls(4), contract="article", max_age=3600).rows
    assert [row["cached"] for row in again] == [True, True, False, False]
    assert all(row["markdown"] for row in again)
