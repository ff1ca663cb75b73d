"""Throughput on real pages, beside both peers."""

import json
import shutil
import sys
from pathlib import Path

from benchmarks.speed.timing import (
    FLAT_OUT,
    Measured,
    batchscraper,
    checked_report,
    measure,
    print_speed,
    write_list,
)

# The share of the list that each peer gets.
_PEERS = {"Resiliparse": 1, "trafilatura": 0.2}


def throughput(folder: Path, scale: float) -> None:
    count = round(3_000 * scale)
    urls, out = write_list(folder / "real.txt", "real", count, lambda n: n % 100), folder / "real"
    print(f"Throughput: {count:,} URLs of real pages on 100 hosts")
    run = batchscraper("run", urls, "--out", out, *FLAT_OUT)
    print_speed("batchscraper run", run, count)
    print(f"    rows by status: {checked_report(out, count)['by_status']}")
    print(f"    the process that runs Scrapy has {run.own_cpu_seconds / run.cpu_seconds:.0%} of it")
    for name, share in _PEERS.items():
        pages = round(count * share)
        peer = _run_peer(folder, name, pages)
        by_time = (peer.seconds / pages) / (run.seconds / count)
        by_cpu = (peer.cpu_seconds / pages) / (run.cpu_seconds / count)
        print(f"    batchscraper is {by_time:.2f} times as fast by wall time, {by_cpu:.2f} by CPU")
    print_speed("batchscraper reprocess", batchscraper("reprocess", out), count)
    shutil.rmtree(out)
    products = batchscraper("run", urls, "--out", out, "--contract", "product", *FLAT_OUT)
    print_speed("batchscraper run --contract product", products, count)
    print(f"    rows by status: {checked_report(out, count)['by_status']}")


def _run_peer(folder: Path, name: str, count: int) -> Measured:
    urls = write_list(folder / "peer.txt", "real", count, lambda n: n % 100)
    spider, feed = Path(__file__).with_name("peer.py"), folder / "peer.jsonl"
    scrapy = ["env", "-C", folder, sys.executable, "-m", "scrapy.cmdline", "runspider", spider]
    run = measure([*scrapy, "-a", f"urls={urls}", "-a", f"extractor={name}", "-O", feed])
    texts = [json.loads(line)["text"] for line in feed.read_bytes().splitlines()]
    if not any(texts):
        raise SystemExit(f"Scrapy with {name} gave no text; install the bench extra.")
    print_speed(f"Scrapy with {name}, {count:,} URLs", run, count)
    print(f"    {len(texts):,} rows, {sum(map(bool, texts)):,} with text")
    return run
