"""Real processes, really interrupted."""

import os
import random
import resource
import signal
import subprocess
import threading
import time
from collections import Counter

import pytest

from tests.support.runs import (
    BATCHSCRAPER,
    SCRAPY,
    Folder,
    finish,
    read_jsonl,
    start,
    wait_for,
    write_list,
)
from tests.support.site import HANG, Reply, article


def children_of(process):
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True)
    pairs = (map(int, line.split()) for line in listing.stdout.splitlines())
    return [pid for pid, parent in pairs if parent == process.pid]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("seed", [1, 2])
def test_a_batch_killed_again_and_again_ends_with_every_row_once(new_site, tmp_path, seed):
    chance = random.Random(seed)
    sites = [new_site() for _ in range(4)]
    pages = [url for site in sites for url in site.urls(240)]
    urls = pages + chance.sample(pages, 30) + ["not a url"] * 10
    chance.shuffle(urls)
    write_list(tmp_path / "list.txt", urls)
    command = [
        *SCRAPY,
        "crawl",
        "batch",
        "-a",
        "urls=list.txt",
        "-a",
        "delay=0",
        "-O",
        "feed.jsonl",
    ]

    def requests():
        return sum(len(site.paths) for site in sites)

    # At fetching, mostly; also while it starts, and after its last request, while it exports.
    moments = [0, *sorted(chance.sample(range(1, 900), 4))]
    for moment in moments:
        process = start(command, tmp_path)
        wait_for(lambda: (tmp_path / "output/list/ledger.sqlite").exists())
        wait_for(lambda moment=moment: requests() >= moment)
        time.sleep(chance.uniform(0, 0.02))
        workers = children_of(process)
        process.kill()
        finish(process)
        wait_for(lambda workers=workers: not any(map(is_alive, workers)), timeout=20)
    process = start(command, tmp_path)
    wait_for(lambda: (tmp_path / "output/list/pages").exists())
    process.kill()
    finish(process)
    if not (tmp_path / "output/list/report.json").exists():
        assert finish(start(command, tmp_path)).returncode == 0

    rows = Folder(tmp_path / "output/list").rows
    assert [(row["line"], row["url"]) for row in rows] == list(enumerate(urls, start=1))
    assert Counter(row["status"] for row in rows) == {"success": 990, "rejected": 10}
    assert sorted(read_jsonl(tmp_path / "feed.jsonl"), key=lambda row: row["line"]) == rows
    assert len(list((tmp_path / "output/list/pages").iterdir())) == 960
    in_flight = len(sites) * 2
    assert 960 <= requests() <= 960 + len(moments) * in_flight


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_pauses_and_the_same_command_carries_on(batchscraper, new_site, tmp_path, stop):
    quick, stuck = new_site(), new_site()
    stuck.default = HANG
    write_list(tmp_path / "list.txt", quick.urls(3) + stuck.urls(3))
    arguments = ["run", "list.txt", "--timeout", "600", "-O", "feed.jsonl"]
    process = start([*BATCHSCRAPER, *arguments], tmp_path, process_group=0)
    wait_for(lambda: len(stuck.paths) == 2)
    wait_for(lambda: "3 succeeded" in batchscraper("status", "output/list").stdout)

    busy = batchscraper(*arguments)
    assert (busy.returncode, "is busy" in busy.stdout) == (2, True)
    assert "running" in batchscraper("status", "output/list").stdout

    os.killpg(process.pid, stop)
    paused = finish(process)
    out = Folder(tmp_path / "output/list")
    assert (paused.returncode, out.outcomes) == (130, ["success"] * 3 + ["pending"] * 3)
    assert "Traceback" not in paused.stdout
    assert sorted(read_jsonl(tmp_path / "feed.jsonl"), key=lambda row: row["line"]) == out.rows

    stuck.default = lambda hit: article()
    resumed = batchscraper(*arguments)
    assert (resumed.returncode, "Resuming" in resumed.stdout) == (0, True)
    assert [(row["status"], row["attempts"]) for row in out.rows] == [("success", 1)] * 6
    assert len(quick.paths) == 3


def test_a_killed_reader_costs_no_row(site, tmp_path):
    killed = threading.Event()
    site.routes["/p20"] = lambda hit: killed.wait(60) and article()
    write_list(tmp_path / "list.txt", site.urls(40))
    process = start([*BATCHSCRAPER, "run", "list.txt", "--delay", "0"], tmp_path)
    wait_for(lambda: site.hits("/p20"))
    for worker in wait_for(lambda: children_of(process)):
        os.kill(worker, signal.SIGKILL)
    killed.set()
    assert finish(process).returncode == 0
    assert Folder(tmp_path / "output/list").outcomes == ["success"] * 40


def test_a_disk_that_takes_no_more_is_exit_1_and_nothing_is_lost(scrapy_crawl, site, tmp_path):
    noise = random.Random(0).randbytes(20_000).hex()
    site.default = lambda hit: Reply(article(hit.path, head=f"<!-- {noise} -->"))
    write_list(tmp_path / "list.txt", site.urls(100))
    arguments = ["-a", "urls=list.txt", "-a", "delay=0"]

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))

    full = scrapy_crawl(*arguments, preexec_fn=small_disk)
    assert (full.returncode, "Nothing is lost" in full.stdout) == (1, True)
    assert "Traceback" not in full.stdout
    assert 0 < len(site.paths) < 100
    assert scrapy_crawl(*arguments).returncode == 0
    assert Folder(tmp_path / "output/list").outcomes == ["success"] * 100
    assert len(site.paths) <= 106
