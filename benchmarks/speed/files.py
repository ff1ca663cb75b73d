"""What exports cost, and the inputs for sizing a cluster."""

import time
from pathlib import Path

from batchscraper.lists.source import open_list
from batchscraper.model.options import Options
from benchmarks.speed.timing import FLAT_OUT, batchscraper, checked_report, write_list


def exports(folder: Path, scale: float) -> None:
    count = round(10_000 * scale)
    urls, out = write_list(folder / "small.txt", "small", count, lambda n: n % 100), folder / "out"
    batchscraper("run", urls, "--out", out, *FLAT_OUT)
    checked_report(out, count, all_valid=True)
    for path in out.glob("pages/*"):
        path.unlink()  # an export leaves a file alone that has the right text
    print(f"Exports: {count:,} rows of small pages, start-up included")
    for name in ("folder", "parquet", "xlsx", "warc"):
        run = batchscraper("export", out, *(() if name == "folder" else ("--format", name)))
        print(f"  {name}: {run.cpu_seconds:.1f} s of CPU, peak {run.peak_mb:.0f} MB")


def cluster(folder: Path, scale: float) -> None:
    count = round(2_000 * scale)
    urls, out = write_list(folder / "real.txt", "real", count, lambda n: n % 100), folder / "whole"
    parts = {f"{number}/2": folder / f"part-{number}" for number in (1, 2)}
    downloaded = sum(
        batchscraper("run", urls, "--out", part, "--shard", shard, *FLAT_OUT).body_bytes
        for shard, part in parts.items()
    )
    merge = batchscraper("merge", out, *parts.values())
    checked_report(out, count)
    ledger, everything = _size(out, "ledger.sqlite*"), _size(out, "*")
    print(f"Sizing a cluster: {count:,} URLs of real pages in two shards, merged")
    sizes = {"download": downloaded, "ledger": ledger, "exports": everything - ledger}
    for name, size in sizes.items():
        print(f"  {name}: {size / count / 1000:.0f} kB a page")
    print(f"  merge and export: {1000 * merge.cpu_seconds / count:.2f} ms of CPU a page")
    _pick_share(folder / "named.txt", round(1_000_000 * scale))


def _pick_share(path: Path, count: int) -> None:
    """Nothing is fetched, so the hosts can have names, as in a real list."""
    path.write_text("".join(f"https://www.shop{n % 10_000}.com/p/{n}\n" for n in range(count)))
    started = time.process_time()
    with open_list(Options.parse({"urls": str(path), "shard": "1/160"})) as urls:
        share = sum(1 for _ in urls)
    each = 10**6 * (time.process_time() - started) / count
    print(f"  picking a share of {share:,} from {count:,} entries: {each:.1f} µs of CPU an entry")


def _size(folder: Path, pattern: str) -> int:
    return sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file())
