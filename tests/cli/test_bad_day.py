"""A damaged ledger, a locked file, few open files, and a suspended process."""

import os
import resource
import signal
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from batchscraper.crawl import sockets
from batchscraper.model.errors import CommandError
from batchscraper.operations.folders import export_folder
from tests.cli.test_crashes import children_of
from tests.support.runs import BATCHSCRAPER, Folder, finish, start, wait_for, write_list
from tests.support.site import Reply, article


def exports(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {p: p.read_bytes() for p in files if not p.name.startswith(("ledger", "."))}


def damage(ledger, table):
    with closing(sqlite3.connect(ledger)) as db:
        query = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = ?"
        page, size = db.execute(query, (table,)).fetchone()
    with ledger.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))


@pytest.mark.parametrize("table", ["bodies", "attempts"])
def test_a_damaged_ledger_is_named_and_replaces_no_export(crawl, batchscraper, site, table):
    out = crawl(site.urls(5))
    good = exports(out.path)
    damage(out.path / "ledger.sqlite", table)
    result = batchscraper("run", "list.txt", "--out", "out", "--delay", "0")
    assert result.returncode == 1
    assert "The ledger is damaged" in result.stdout
    assert "another folder" in result.stdout
    assert "Nothing is lost" not in result.stdout
    assert exports(out.path) == good


def test_a_damaged_ledger_replaces_no_feed(crawl, site, tmp_path):
    feed = tmp_path / "feed.csv"
    settings = {"FEEDS": {str(feed): {"format": "csv", "overwrite": True}}}
    out = crawl(site.urls(4), settings)
    good = feed.read_bytes()
    damage(out.path / "ledger.sqlite", "attempts")
    assert (crawl(site.urls(4), settings).exit_code, feed.read_bytes()) == (1, good)


def test_a_file_that_is_open_in_excel_keeps_all_files_as_they_were(crawl, site, monkeypatch):
    out = crawl(site.urls(2))
    good, replace = exports(out.path), Path.replace

    def as_on_windows(source, target):
        if target.name == "results.csv":
            raise PermissionError(13, "The file is being used by another process")
        return replace(source, target)

    site.default = lambda hit: article(f"Teapot {hit.path}")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        assert crawl(site.urls(2)).exit_code == 1
        with pytest.raises(CommandError, match=r"results\.csv is open in another program"):
            export_folder(out.path)
    assert exports(out.path) == good
    assert [row["title"] for row in crawl(site.urls(2)).rows] == ["Teapot /p0", "Teapot /p1"]
    assert len(site.paths) == 4


def test_concurrency_is_fitted_to_a_hard_limit_on_open_files(batchscraper, site, tmp_path):
    site.default = lambda hit: Reply(article(hit.path), delay=0.3)
    write_list(tmp_path / "list.txt", site.urls(300))
    flags = ["--delay", "0", "--retries", "0", "--concurrency", "300", "--per-host", "300"]

    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    result = batchscraper("run", "list.txt", *flags, preexec_fn=few_files)
    assert (result.returncode, "allows a concurrency of 42" in result.stdout) == (0, True)
    assert Folder(tmp_path / "output/list").outcomes == ["success"] * 300
    assert site.peak <= 42


@pytest.mark.parametrize(("concurrency", "requests"), [(16, 16), (4096, 85)])
def test_windows_stays_below_the_sockets_that_select_takes(monkeypatch, concurrency, requests):
    with monkeypatch.context() as patch:
        patch.setattr(sockets.sys, "platform", "win32")
        budget = sockets.socket_budget(concurrency)
    assert budget.requests == requests
    assert 2 * budget.requests + budget.idle + 64 * budget.tabs < 512


SLOW_PARSER = """
import pathlib, time

CONTRACT = {"fields": {"name": {"type": "text"}}}

def parse(page):
    if page.capture.url.endswith("/reading"):
        pathlib.Path("reading").touch()
        while not pathlib.Path("woken").exists():
            time.sleep(0.01)
    return {"name": "kettle"}
"""


def test_a_suspend_fails_neither_a_download_nor_a_reading(site, tmp_path):
    woken = threading.Event()
    site.routes["/loading"] = lambda hit: woken.wait(60) and article()
    (tmp_path / "slow.py").write_text(SLOW_PARSER)
    urls = [site.url("/first"), site.url("/reading"), site.url("/loading")]
    flags = ["--contract", "slow.py", "--out", "out", "--retries", "0", "--timeout", "4"]
    flags += ["--ramp", "1", "--delay", "0"]  # the reader is up before the download's clock starts
    process = start(
        [*BATCHSCRAPER, "run", *urls, *flags, "-s", "BATCHSCRAPER_READ_SECONDS=4"], tmp_path
    )
    wait_for(lambda: site.hits("/loading") and (tmp_path / "reading").exists())
    everyone = [process.pid, *children_of(process)]
    for pid in everyone:
        os.kill(pid, signal.SIGSTOP)
    time.sleep(4.5)
    for pid in everyone:
        os.kill(pid, signal.SIGCONT)
    time.sleep(0.3)
    woken.set()
    (tmp_path / "woken").touch()
    assert finish(process).returncode == 0
    assert Folder(tmp_path / "out").outcomes == ["success"] * 3
