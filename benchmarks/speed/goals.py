"""The measurements. Each prints its figures, and checks that the run did all of its work."""

import json
import shutil
import sys
from pathlib import Path

from benchmarks.speed.timing import Measured, batchscraper, measure, write_list

_FLAT_OUT = ("--delay", 0, "--lane", "http")


def throughput(folder: Path, scale: float, with_peer: bool) -> None:
    count = round(10_000 * scale)
    urls, out = write_list(folder / "real.txt", "real", count, lambda n: n % 100), folder / "real"
    print(f"Throughput: {count:,} real pages on 100 hosts")
    run = batchscraper("run", urls, "--out", out, *_FLAT_OUT)
    _print_speed("batchscraper run", run, count)
    print(f"  rows by status: {_report(out, count)['by_status']}")
    markdown = sum(path.stat().st_size for path in out.glob("*/*.md"))
    ledger = sum(path.stat().st_size for path in out.glob("ledger.sqlite*"))
    share = ledger / (run.body_bytes + markdown)
    print(f"  ledger: {ledger / 10**6:,.0f} MB, {share:.2f} times the gzipped bodies plus Markdown")
    again = batchscraper("reprocess", out)
    _print_speed("batchscraper reprocess", again, count)
    print(f"  reprocess is {run.seconds / again.seconds:.2f} times as fast, {again.pages} requests")
    shutil.rmtree(out)
    if with_peer:
        spider, feed = Path(__file__).with_name("peer.py"), folder / "peer.jsonl"
        scrapy = [sys.executable, "-m", "scrapy.cmdline", "runspider", spider]
        peer = measure(["env", "-C", folder, *scrapy, "-a", f"urls={urls}", "-O", feed])
        _print_speed("Scrapy with trafilatura", peer, count)
        print(f"  its rows: {len(feed.read_bytes().splitlines()):,}")
        print(f"  batchscraper is {peer.seconds / run.seconds:.1f} times as fast")


def politeness(folder: Path, scale: float, with_peer: bool) -> None:
    urls, out = write_list(folder / "slow.txt", "slow", 1000, lambda n: n // 50), folder / "slow"
    # After robots.txt, 50 starts 0.25 s apart, and the last answer's mean latency.
    limit = 50 * 0.25 + 0.19
    run = batchscraper("run", urls, "--out", out)
    _report(out, 1000, all_valid=True)
    print("Politeness: 1,000 URLs sorted by host over 20 hosts, 80-300 ms latency, default limits")
    print(f"  {run.seconds:.1f} s, {run.seconds / limit:.2f} times the limit of {limit:.1f} s")


def flat_cost(folder: Path, scale: float, with_peer: bool) -> None:
    for name, host_of in (("100 hosts", lambda n: n % 100), ("a host each", lambda n: n)):
        print(f"Flat cost: small pages, {name}")
        costs = []
        for count in (round(10_000 * scale), round(100_000 * scale)):
            urls, out = write_list(folder / "small.txt", "small", count, host_of), folder / "small"
            run = batchscraper("run", urls, "--out", out, *_FLAT_OUT)
            _report(out, count, all_valid=True)
            shutil.rmtree(out)
            _print_speed(f"{count:,} pages", run, count)
            costs.append((run.seconds / count, run.peak_mb))
        (time_before, memory_before), (time_after, memory_after) = costs
        print(
            f"  time a page {time_after / time_before - 1:+.0%}, "
            f"peak memory {memory_after / memory_before - 1:+.0%}"
        )


def million(folder: Path, scale: float, with_peer: bool) -> None:
    count = round(1_000_000 * scale)
    urls, out = write_list(folder / "many.txt", "small", count, lambda n: n % 100), folder / "many"
    print(f"A long list: {count:,} small pages on 100 hosts, paused once with Ctrl-C")
    command = ("run", urls, "--out", out, *_FLAT_OUT)
    first = batchscraper(*command, interrupt_after=120 * scale)
    second = batchscraper(*command)
    _report(out, count, all_valid=True)
    total = first.seconds + second.seconds
    print(f"  {total:,.0f} s in all, {first.pages + second.pages:,} requests")
    for name, run in (("start", first), ("resume", second)):
        waited = run.first_request_seconds
        print(
            f"  {name}: first request after {waited:.1f} s ({waited / total:.2%} of the run), "
            f"peak {run.peak_mb:.0f} MB with its exports"
        )


def _print_speed(name: str, run: Measured, count: int) -> None:
    print(
        f"  {name}: {run.seconds:.1f} s, {count / run.seconds:.0f} pages/s, "
        f"{1000 * run.cpu_seconds / count:.2f} ms of CPU a page, peak {run.peak_mb:.0f} MB"
    )


def _report(out: Path, count: int, all_valid: bool = False) -> dict:
    report = json.loads((out / "report.json").read_bytes())
    done = report["succeeded"] + (0 if all_valid else report["failed"])
    if done != count or "internal_error" in report["by_reason"]:
        raise SystemExit(f"The run in {out} went wrong: {report['by_reason']}")
    return report
