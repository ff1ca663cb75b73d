import json
import os
import shutil
import signal
import sys
import tarfile
from contextlib import closing
from importlib.resources import files

import apsw
import pytest

from batchscraper.ledger import LEDGER_NAME, Ledger
from batchscraper.ledger.database import APPLICATION_ID, FORMAT_VERSION
from batchscraper.operations.folders import all_statuses, export_folder, prune
from batchscraper.operations.history import History, HistoryFilter
from tests.ledger import released
from tests.support.runs import BATCHSCRAPER, Folder, finish, read_jsonl, start

FORMAT_1_BATCH = """
INSERT INTO batches (uid, name, source, list_digest, total, urgent, force, created_at, active_at)
VALUES ('batch_1', 'list', 'list.txt', 'digest', 1, 0, 0, 1, 2);
INSERT INTO batch_settings VALUES (1, '{"delay": 3}', '[]', '["sku"]', '{}', '{}', 'page', '[]');
"""


def test_a_ledger_of_format_1_opens_and_takes_what_format_2_adds(tmp_path):
    old = apsw.Connection(str(tmp_path / LEDGER_NAME))
    old.execute((files("batchscraper.ledger") / "schema-1.sql").read_text("utf-8") + FORMAT_1_BATCH)
    old.pragma("user_version", 1)
    old.pragma("application_id", APPLICATION_ID)
    old.close()

    with Ledger(tmp_path) as ledger:
        batch = ledger.latest_batch()
        assert (batch.uid, batch.options, batch.columns) == ("batch_1", {"delay": 3}, ["sku"])
        assert batch.spider is None
        batch.spider = "shop"
        ledger.batches.save_settings(batch)
    with Ledger(tmp_path) as ledger:
        assert ledger.latest_batch() == batch
        assert ledger._db.pragma("user_version") == FORMAT_VERSION


@pytest.fixture
def old(tmp_path):
    """The folder of release 0.1.0, and beside it the rows that the release gave."""
    with tarfile.open(released.ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    (tmp_path / "out/results.jsonl").rename(tmp_path / "paused.jsonl")
    return tmp_path / "out"


def assert_whole(folder):
    statuses = all_statuses(folder)
    states = ["finished", "finished", "finished", "paused", "paused"]
    assert [each["state"] for each in statuses] == states
    for number, name in {0: "day-1", 1: "day-2", 2: "served", 4: "paused"}.items():
        export_folder(folder, statuses[number]["batch"])
        then = read_jsonl(folder.parent / f"{name}.jsonl")
        for row, expected in zip(Folder(folder).rows, then, strict=True):
            if name == "served":
                del expected["markdown_file"]  # a service names no files
            assert {key: row[key] for key in expected} == expected


def test_a_released_folder_opens_whole_and_its_batches_carry_on(old, batchscraper):
    assert_whole(old)
    with closing(released.shop(12)) as site:
        command = released.run_command("--resume")
        done = finish(start(command, old.parent, stdin=-1), released.listing(site))
        assert "Resuming" in done.stdout
        served = all_statuses(old)[3]["batch"]
        assert batchscraper("retry", "out", "--batch", served).returncode == 0
        pages = [path for path in site.paths if path in (*released.PATHS, "/later", "/served")]
        assert pages == ["/slow", "/later"]
    assert Folder(old).outcomes == ["success", "success", "http_error", "success"]
    assert [each["succeeded"] for each in all_statuses(old)] == [3, 3, 1, 1, 3]

    prune(old, keep=1, bodies_only=True)
    with Ledger(old) as ledger:
        lines = History(ledger, HistoryFilter([site.url("/kettle")])).lines()
        assert [line["data"]["price"] for line in lines] == [20, 15, 12]
        assert ledger._db.execute("SELECT count(markdown) FROM readings WHERE page < 9").get == 0


# The flush writes the unfinished transaction to the log, as happens in a large ledger.
KILLED_IN_MIGRATION = """
import os, pathlib, signal, sys, apsw
from batchscraper.ledger import Ledger

def trace(cursor, sql, values):
    if sys.argv[2] in sql:
        cursor.connection.cache_flush()
        os.kill(os.getpid(), signal.SIGKILL)
    return True

apsw.connection_hooks.append(lambda db: setattr(db, "exec_trace", trace))
Ledger(pathlib.Path(sys.argv[1]))
""".lstrip()


def test_a_migration_that_is_killed_leaves_format_1_and_is_done_again(old):
    for statement in ("RENAME TO", "CREATE VIEW", "COMMIT"):
        done = finish(start([sys.executable, "-c", KILLED_IN_MIGRATION, old, statement], old))
        assert done.returncode == -signal.SIGKILL, done.stdout
        assert (old / f"{LEDGER_NAME}-wal").stat().st_size > 0
        with closing(apsw.Connection(str(old / LEDGER_NAME))) as db:
            assert (db.pragma("user_version"), db.pragma("integrity_check")) == (1, "ok")
    assert_whole(old)


@pytest.mark.parametrize("state", ["format 1", "format 2", "copied with its log"])
def test_a_read_only_folder_can_be_read(old, state):
    # Root may write anywhere, unless it gives that up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if as_user and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to be refused a write")
    folder = old.with_name("backup #1?")
    if state == "copied with its log":
        with Ledger(old):
            shutil.copytree(old, folder, ignore=shutil.ignore_patterns("*-shm"))
    else:
        if state == "format 2":
            Ledger(old).close()
        shutil.copytree(old, folder)
    for path in (*folder.iterdir(), folder):
        path.chmod(0o555)
    before = {path: path.stat().st_mtime_ns for path in folder.iterdir()}

    def output(command, *flags, code=0):
        done = finish(start([*as_user, *BATCHSCRAPER, command, folder, *flags], old.parent))
        assert done.returncode == code, done.stdout
        return done.stdout

    assert json.loads(output("status", "--json"))["pending"] == 1
    assert "price: 15.0 -> 12.0" in output("diff")
    assert len(output("history").splitlines()) == 1 + 15
    assert "Wrote 4 rows" in output("export", "--format", "warc", "--to", "x.warc.gz")
    output("prune", code=1)
    assert {path: path.stat().st_mtime_ns for path in folder.iterdir()} == before
    folder.chmod(0o755)
