"""What rendering costs, on loopback sites. Linux only.

python -m benchmarks.browser          the lane browser against stock scrapy-playwright, on shells
python -m benchmarks.browser lanes    auto against browser, on a list with 10% shells
python -m benchmarks.browser memory   the memory of all processes over 2,000 rendered pages
"""

import argparse
import ctypes
import json
import os
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from batchscraper.crawl.browser.discovery import find_browser
from batchscraper.demo.pages import page, product

PR_SET_CHILD_SUBREAPER = 36
HOSTS = 7
LEAST_RATIO = 4
LEAST_RATIO_TO_STOCK = 1.3
TABS = 4
WINDOW = 250  # pages

SHELL = page("Practice Shop", '<div id="app">Loading…</div>', '<script src="/app.js"></script>')
APP = """fetch("/api" + location.pathname).then(answer => answer.json())
    .then(data => { document.documentElement.innerHTML = data.html })"""


class Shop(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    rendered = 0

    def do_GET(self) -> None:
        kind, _, number = self.path.rpartition("/")
        html = product(f"Kettle {number}", f"1{number}.50", "Holds two litres, on any hob.")
        media_type, text = {
            "/static": ("text/html", html),
            "/shell": ("text/html", SHELL),
            "/api/shell": ("application/json", json.dumps({"html": html})),
        }.get(kind, ("text/javascript", APP) if number == "app.js" else ("text/plain", ""))
        Shop.rendered += kind == "/api/shell"
        body = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        if number == "app.js":
            self.send_header("Cache-Control", "max-age=3600")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def listed_shops(pages: int, shell_every: int) -> Iterator[Path]:
    with ExitStack() as stack:
        origins = []
        for host in range(1, HOSTS + 1):
            server = stack.enter_context(ThreadingHTTPServer((f"127.0.0.{host}", 0), Shop))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
            origins.append(f"http://127.0.0.{host}:{server.server_port}")
        urls = (
            f"{origins[n % HOSTS]}/{'static' if n % shell_every else 'shell'}/{n}\n"
            for n in range(pages)
        )
        file = Path(stack.enter_context(TemporaryDirectory()), "list.txt")
        file.write_text("".join(urls))
        yield file


def start(urls: Path, lane: str) -> subprocess.Popen[bytes]:
    options = ["--lane", lane, "--contract", "product", "--delay", "0", "--out", lane]
    options += ["-s", f"BATCHSCRAPER_TABS={TABS}"]
    command = [sys.executable, "-m", "batchscraper", "run", str(urls), *options]
    return subprocess.Popen(command, cwd=urls.parent, stderr=subprocess.DEVNULL)


def valid_rows(urls: Path, lane: str) -> list[tuple[object, ...]]:
    rows = map(json.loads, (urls.parent / lane / "valid.jsonl").read_bytes().splitlines())
    return [(row["url"], row["markdown"], row["data"] | {"observed_at": None}) for row in rows]


def compare_lanes(pages: int) -> bool:
    seconds, rows = {}, {}
    with listed_shops(pages, shell_every=10) as urls:
        for lane in ("auto", "browser"):
            began = time.monotonic()
            start(urls, lane).wait()
            seconds[lane], rows[lane] = time.monotonic() - began, valid_rows(urls, lane)
            print(
                f"{lane}: {len(rows[lane])} of {pages} valid in {seconds[lane]:.1f} s "
                f"(load {os.getloadavg()[0]:.1f})"
            )
    ratio, alike = seconds["browser"] / seconds["auto"], rows["auto"] == rows["browser"]
    print(f"auto is {ratio:.1f} times as fast; the valid rows {'match' if alike else 'DIFFER'}")
    return alike and len(rows["auto"]) == pages and ratio >= LEAST_RATIO


def compare_with_stock(pages: int) -> bool:
    """Whole commands, one after the other. CPU time is that of all their processes."""
    # Chromium's helpers outlive it by a moment; as their reaper, we get their CPU time too.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    seconds, good = {}, {}
    with listed_shops(pages, shell_every=1) as urls:
        items = urls.with_name("stock.jsonl")
        peer = [sys.executable, "-m", "benchmarks.stock_playwright", str(urls), str(items)]
        for name in ("stock", "batchscraper"):
            began, cpu_before = time.monotonic(), children_cpu_seconds()
            if name == "stock":
                subprocess.run([*peer, find_browser() or "", str(TABS)], check=True)
            else:
                start(urls, "browser").wait()
            seconds[name], cpu = time.monotonic() - began, children_cpu_seconds() - cpu_before
            is_stock = name == "stock"
            good[name] = (
                items.read_text().count('"Kettle ')
                if is_stock
                else len(valid_rows(urls, "browser"))
            )
            print(
                f"{name}: {good[name]} of {pages} pages, {pages / seconds[name]:.1f} a second, "
                f"{cpu:.1f} s of CPU (load {os.getloadavg()[0]:.1f})"
            )
    ratio = seconds["stock"] / seconds["batchscraper"]
    print(f"batchscraper is {ratio:.2f} times as fast as stock scrapy-playwright")
    return set(good.values()) == {pages} and ratio >= LEAST_RATIO_TO_STOCK


def children_cpu_seconds() -> float:
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return os.times().children_user + os.times().children_system


def megabytes_of(process: int) -> float:
    """Of a process and all below it. A page that several share counts once (PSS)."""
    children = defaultdict(list)
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has just ended
            parent = (folder / "stat").read_text().rpartition(")")[2].split()[1]
            children[parent].append(folder.name)
    total, family = 0.0, [str(process)]
    for member in family:
        family += children[member]
        with suppress(OSError, IndexError):
            usage = Path("/proc", member, "smaps_rollup").read_text()
            total += int(usage.split("Pss:")[1].split()[0]) * 1024 / 10**6
    return total


def watch_memory(pages: int) -> bool:
    with listed_shops(pages, shell_every=1) as urls:
        process, samples, done = start(urls, "browser"), [], 0
        while process.poll() is None:
            samples.append(megabytes_of(process.pid))
            if Shop.rendered >= done + WINDOW:
                done += WINDOW
                print(
                    f"up to page {done}: median {median(samples):.0f} MB, peak {max(samples):.0f} "
                    f"MB (load {os.getloadavg()[0]:.1f})",
                    flush=True,
                )
                samples = []
            time.sleep(2)
        valid = len(valid_rows(urls, "browser"))
    print(f"{valid} of {pages} valid")
    return valid == pages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", nargs="?", default="stock", choices=["stock", "lanes", "memory"])
    parser.add_argument("--pages", type=int, help="Default: 100, 300 for lanes, 2000 for memory.")
    arguments = parser.parse_args()
    if arguments.what == "stock":
        sys.exit(not compare_with_stock(arguments.pages or 100))
    if arguments.what == "lanes":
        sys.exit(not compare_lanes(arguments.pages or 300))
    sys.exit(not watch_memory(arguments.pages or 2000))


if __name__ == "__main__":
    main()
