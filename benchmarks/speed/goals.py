"""Measurements on small pages. Each prints its figures, and checks that the run did its work."""

import shutil
from itertools import product
from pathlib import Path

from benchmarks.speed.timing import FLAT_OUT, batchscraper, checked_report, print_speed, write_list


def scrapy_process(folder: Path, scale: float) -> None:
    """The difference between a long run and a short one leaves start-up out."""
    few, many = 200, 200 + round(10_000 * scale)
    seconds = []
    for count in (few, many):
        urls = write_list(folder / "small.txt", "small", count, lambda n: n % 100)
        run = batchscraper("run", urls, "--out", folder / str(count), *FLAT_OUT)
        checked_report(folder / str(count), count, all_valid=True)
        seconds.append(run.own_cpu_seconds)
    each = (seconds[1] - seconds[0]) / (many - few)
    print("The process that runs Scrapy: small pages on 100 hosts")
    print_speed(f"{many:,} pages, all processes", run, many)
    print(f"  that process: {1000 * each:.2f} ms of CPU a page, a cap of {1 / each:,.0f} pages/s")


def politeness(folder: Path, scale: float) -> None:
    urls, out = write_list(folder / "slow.txt", "slow", 1000, lambda n: n // 50), folder / "slow"
    # After robots.txt, 50 starts 0.25 s apart, and the last answer's mean latency.
    limit = 50 * 0.25 + 0.19
    run = batchscraper("run", urls, "--out", out)
    checked_report(out, 1000, all_valid=True)
    print("Politeness: 1,000 URLs sorted by host over 20 hosts, 80-300 ms latency, default limits")
    print(f"  {run.seconds:.1f} s, {run.seconds / limit:.2f} times the limit of {limit:.1f} s")
    print(f"  first request after {run.first_request_seconds:.2f} s")


def flat_cost(folder: Path, scale: float) -> None:
    for name, host_of in (("100 hosts", lambda n: n % 100), ("a host each", lambda n: n)):
        print(f"Flat cost: small pages, {name}")
        costs = []
        for count in (round(3_000 * scale), round(30_000 * scale)):
            urls, out = write_list(folder / "small.txt", "small", count, host_of), folder / "small"
            run = batchscraper("run", urls, "--out", out, *FLAT_OUT)
            checked_report(out, count, all_valid=True)
            shutil.rmtree(out)
            print_speed(f"{count:,} pages", run, count)
            costs.append((run.seconds / count, run.peak_mb))
        (time_before, memory_before), (time_after, memory_after) = costs
        print(
            f"  time a page {time_after / time_before - 1:+.0%}, "
            f"peak memory {memory_after / memory_before - 1:+.0%}"
        )


def million(folder: Path, scale: float) -> None:
    count = round(1_000_000 * scale)
    text = write_list(folder / "many.txt", "small", count, lambda n: n % 100)
    table = text.with_suffix(".csv")
    with text.open() as urls, table.open("w") as rows:
        rows.write("url,sku,name\n")
        rows.writelines(f"{url.strip()},K-{n},Enamel kettle {n}\n" for n, url in enumerate(urls))
    print(f"A long list: {count:,} small pages on 100 hosts, killed after each {count // 500:,}")
    for (kind, path), step in product((("text", text), ("CSV", table)), ("start", "resume")):
        out = folder / kind
        run = batchscraper("run", path, "--out", out, *FLAT_OUT, kill_after_pages=count // 500)
        waited = run.first_request_seconds
        print(f"  {kind}, {step}: first request after {waited:.1f} s, peak {run.peak_mb:.0f} MB")
