"""Runs a command against the benchmark's server, and measures it from the outside (Linux)."""

import json
import os
import resource
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.speed.server import PORT

FLAT_OUT = ("--delay", 0, "--lane", "http")


@dataclass
class Measured:
    seconds: float  # from process start to exit
    cpu_seconds: float  # of it and its children
    own_cpu_seconds: float  # without its children
    peak_mb: float  # the sum of each process's highest resident size
    first_request_seconds: float | None
    pages: int  # as the server counted them
    body_bytes: int


def write_list(path: Path, kind: str, count: int, host_of: Callable[[int], int]) -> Path:
    with path.open("w") as file:
        for number in range(count):
            high, low = divmod(host_of(number), 250)
            address = f"127.{1 + high // 250}.{high % 250}.{1 + low}"
            file.write(f"http://{address}:{PORT}/{kind}/{number}\n")
    return path


def batchscraper(*arguments: object, kill_after_pages: int = 0) -> Measured:
    return measure([sys.executable, "-m", "batchscraper", *arguments], kill_after_pages)


def measure(command: list[object], kill_after_pages: int = 0) -> Measured:
    _ask_server("/reset")
    cpu_before, started = _cpu_of_children(), time.time()
    process = subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    peaks: dict[int, int] = {}
    # Unlike wait(), this tells of the exit at once, and leaves the process's own times to be read.
    with os.fdopen(os.pidfd_open(process.pid)) as exit_notice:
        while not select.select([exit_notice], [], [], 0.1)[0]:
            peaks |= _peak_kilobytes(process.pid)
            if kill_after_pages and _ask_server("/log")["pages"] >= kill_after_pages:
                process.kill()
    seconds, own_cpu_seconds = time.time() - started, _own_cpu(process.pid)
    if process.wait() != (-signal.SIGKILL if kill_after_pages else 0):
        raise SystemExit(f"{command} exited with {process.returncode}")
    log = _ask_server("/log")
    return Measured(
        seconds,
        _cpu_of_children() - cpu_before,
        own_cpu_seconds,
        sum(peaks.values()) * 1024 / 10**6,
        log["first_at"] and log["first_at"] - started,
        log["pages"],
        log["body_bytes"],
    )


def checked_report(out: Path, count: int, all_valid: bool = False) -> dict:
    report = json.loads((out / "report.json").read_bytes())
    done = report["succeeded"] + (0 if all_valid else report["failed"])
    if done != count or "internal_error" in report["by_reason"]:
        raise SystemExit(f"The run in {out} went wrong: {report['by_reason']}")
    return report


def print_speed(name: str, run: Measured, count: int) -> None:
    print(
        f"  {name}: {run.seconds:.1f} s, {count / run.seconds:.0f} pages/s, "
        f"{1000 * run.cpu_seconds / count:.2f} ms of CPU a page, peak {run.peak_mb:.0f} MB"
    )


def _ask_server(path: str) -> dict:
    connection = HTTPConnection("127.0.0.1", PORT)
    connection.request("GET", path)
    log = json.load(connection.getresponse())
    connection.close()
    return log


def _own_cpu(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _peak_kilobytes(pid: int) -> dict[int, int]:
    peaks = {}
    with suppress(OSError, IndexError):
        status = Path(f"/proc/{pid}/status").read_text()
        peaks[pid] = int(status.partition("VmHWM:")[2].split()[0])
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            peaks |= _peak_kilobytes(int(child))
    return peaks
