import os
from itertools import count

import pytest

from batchscraper.ledger import Ledger
from batchscraper.operations.folders import export_folder
from tests.support.site import Reply, article, in_turn


def counts(ledger):
    tables = ("batches", "lines", "pages", "readings", "attempts", "bodies")
    return [ledger._db.execute(f"SELECT count(*) FROM {table}").get for table in tables]


def tagged(hit):
    if hit.headers["If-None-Match"] == '"1"':
        return Reply("", 304)
    return Reply(article(extra=f"<!-- {os.urandom(300_000).hex()} -->"), headers={"ETag": '"1"'})


@pytest.fixture
def out(crawl, site):
    """Three batches: one that fetched, one that got a 304, and one that took those attempts."""
    site.routes.update({"/p0": tagged, "/p1": in_turn(Reply("Down", 500), article("Pan"))})
    crawl([*site.urls(2), "nonsense"])
    crawl(site.urls(2))
    out = crawl(site.urls(2), max_age=3600)
    assert len(site.paths) == 5
    return out


def test_what_later_batches_need_stays_and_goes_with_them(out):
    rows, path = out.rows, out.path / "ledger.sqlite"
    with Ledger(out.path) as ledger:
        assert counts(ledger)[4:] == [5, 3]
        ledger.pruning.drop([1, 2])
        assert counts(ledger) == [1, 2, 2, 2, 2, 2]
        assert ledger._db.execute("PRAGMA foreign_key_check").fetchall() == []
        export_folder(out.path)
        assert out.rows == rows
        size = path.stat().st_size
        ledger.pruning.drop([3])
        assert counts(ledger) == [0] * 6
        assert path.stat().st_size < size - 290_000


def test_what_earlier_batches_need_stays(out):
    with Ledger(out.path) as ledger:
        ledger.pruning.drop([3, 2])
        assert counts(ledger) == [1, 3, 3, 2, 3, 3]
        assert ledger._db.execute("PRAGMA foreign_key_check").fetchall() == []


def test_an_interrupted_drop_shows_no_half_batch_and_is_completed(out, monkeypatch):
    slices = count()

    def interrupt(seconds):
        if next(slices) == 1:
            raise KeyboardInterrupt

    with Ledger(out.path) as ledger:
        ledger._db.execute("CREATE TABLE notes (about INTEGER REFERENCES batches)")
        ledger._db.execute("INSERT INTO notes VALUES (1), (2)")
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("batchscraper.ledger.pruning.time.sleep", interrupt)
            ledger.pruning.drop([1])
        assert [batch.id for batch in ledger.batches.all()] == [2, 3]
        ledger.pruning.drop([])
        assert counts(ledger) == [2, 4, 4, 4, 2, 2]
        assert ledger._db.execute("SELECT about FROM notes").fetchall() == [(2,)]


def test_no_query_reads_the_batches_that_stay(out):
    with Ledger(out.path) as ledger:
        statements = {}
        ledger._db.exec_trace = lambda _, sql, values: not statements.update({sql: values})
        ledger.pruning.drop([1])
        ledger._db.exec_trace = None
        plans = [
            step[-1]
            for sql, values in statements.items()
            if sql.startswith(("SELECT", "UPDATE", "DELETE"))
            for step in ledger._db.execute(f"EXPLAIN QUERY PLAN {sql}", values)
        ]
    scanned = {plan.split()[1] for plan in plans if plan.startswith("SCAN")}
    assert scanned == {"json_each", "dropping", "pragma_table_info", "s", "k"}  # s, k: the schema


@pytest.mark.parametrize("how", ["drop", "empty"])
def test_pruning_needs_little_free_disk(out, how):
    log, sizes = out.path / "ledger.sqlite-wal", []
    with Ledger(out.path) as ledger:
        # Space is freed by moving what stays, from the end of the file, through the log.
        grow = "UPDATE bodies SET data = randomblob(8000000) WHERE id = ?"
        ledger._db.executemany(grow, [(2,), (1,)])
        ledger._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        ledger._db.set_commit_hook(lambda: bool(sizes.append(log.stat().st_size)))
        getattr(ledger.pruning, how)([1])
    assert (out.path / "ledger.sqlite").stat().st_size < 9_000_000
    assert max(sizes) < 2_000_000
