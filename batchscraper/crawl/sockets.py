"""How many connections a crawl may hold, given the system's limit on open files."""

import sys
from contextlib import suppress
from typing import NamedTuple

_MAX_IDLE = 512
# For the ledger, the readers, the feeds, name look-ups and the browser's driver.
_OTHER_FILES = 64
# A host's second address is tried while its first is still connecting.
_SOCKETS_PER_REQUEST = 2
# A tab's connections pass through our proxy, where each has two ends. This allows for 32.
_SOCKETS_PER_TAB = 64
# Scrapy needs the selector loop on Windows, and Python's select() takes no more there.
_WINDOWS_SOCKETS = 512


class SocketBudget(NamedTuple):
    """The most requests in flight, idle connections and browser tabs."""

    requests: int
    idle: int
    tabs: int


def socket_budget(concurrency: int) -> SocketBudget:
    """Raises this process's limit as far as `concurrency` needs and the system allows."""
    wanted = (_SOCKETS_PER_REQUEST + 1) * concurrency + 2 * _MAX_IDLE
    sockets = _allow_open_files(2 * wanted) - _OTHER_FILES
    tabs = max(1, sockets // 2 // _SOCKETS_PER_TAB)
    sockets -= tabs * _SOCKETS_PER_TAB
    requests = max(1, min(concurrency, sockets // (_SOCKETS_PER_REQUEST + 1)))
    idle = max(1, min(_MAX_IDLE, sockets - _SOCKETS_PER_REQUEST * requests))
    return SocketBudget(requests, idle, tabs)


def _allow_open_files(wanted: int) -> int:
    """Returns how many may be open."""
    if sys.platform == "win32":
        return _WINDOWS_SOCKETS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return sys.maxsize
    most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    with suppress(ValueError, OSError):  # macOS has a limit below the hard one
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]
