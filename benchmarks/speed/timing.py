"""Runs a command against the benchmark's server, and measures it from the outside (Linux)."""

import json
import resource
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


@dataclass
class Measured:
    seconds: float  # from process start to exit
    cpu_seconds: float  # of it and its children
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


def batchscraper(*arguments: object, interrupt_after: float | None = None) -> Measured:
    return measure([sys.executable, "-m", "batchscraper", *arguments], interrupt_after)


def measure(command: list[object], interrupt_after: float | None = None) -> Measured:
    _server_log()
    cpu_before, started = _cpu_of_children(), time.time()
    process = subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    peaks: dict[int, int] = {}
    expected_code = 0
    while process.returncode is None:
        peaks |= _peak_kilobytes(process.pid)
        if interrupt_after and not expected_code and time.time() - started > interrupt_after:
            process.send_signal(signal.SIGINT)
            expected_code = 130
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
    seconds = time.time() - started
    if process.returncode != expected_code:
        raise SystemExit(f"{command} exited with {process.returncode}")
    log = _server_log()
    return Measured(
        seconds,
        _cpu_of_children() - cpu_before,
        sum(peaks.values()) * 1024 / 10**6,
        log["first_at"] and log["first_at"] - started,
        log["pages"],
        log["body_bytes"],
    )


def _server_log() -> dict:
    connection = HTTPConnection("127.0.0.1", PORT)
    connection.request("GET", "/log")
    log = json.load(connection.getresponse())
    connection.close()
    return log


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
