"""Starts reader processes. It imports little, so that a command can start one before all else."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from batchscraper.child import Child

_ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# glibc would hand each page's memory back to the system, and fault it in again for the next.
_KEEP_MEMORY = dict.fromkeys(["MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"], str(32 * 2**20))

_started_early: list[tuple[Child, socket.socket]] = []


@contextmanager
def early_reader() -> Iterator[None]:
    """Have the first reader load on another core while this process loads Scrapy."""
    _started_early.append(_start())
    try:
        yield
    finally:
        if _started_early:  # no pool took it
            child, channel = _started_early.pop()
            channel.close()
            child.stop()


def start_reader() -> tuple[Child, socket.socket]:
    """The process, and our end of its socket."""
    return _started_early.pop() if _started_early else _start()


def _start() -> tuple[Child, socket.socket]:
    ours, theirs = socket.socketpair()
    for end in (ours, theirs):
        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**21)
    with theirs:
        request, env = {"socket": theirs.fileno()}, _ONE_THREAD | _KEEP_MEMORY
        return Child("batchscraper.extract.worker", request, env=env, shared=theirs), ours
