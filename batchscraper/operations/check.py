"""What a run would do with each entry of a list, found without fetching a page."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address
from mmap import mmap
from typing import NamedTuple, Self

from batchscraper.lists.source import open_list
from batchscraper.model.entry import Entry
from batchscraper.model.headers import check_header_hosts
from batchscraper.model.options import Options
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import Target, mask_passwords, origin_of, parse_target
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.client import Client
from batchscraper.operations.robots_survey import RobotsSurvey

_ID_DIGITS = 16


class ManifestRow(NamedTuple):
    line: int
    id: str | None
    url: str
    normalized_url: str | None
    host: str | None
    duplicate_of: int | None
    eligible: bool
    reason: str | None  # why a run would not fetch it
    robots_decision: str | None
    input: dict[str, str]


@dataclass
class Totals:
    """entries = to_fetch + duplicates + invalid + not_eligible + private + the two of robots."""

    entries: int = 0
    to_fetch: int = 0
    duplicates: int = 0
    invalid: int = 0
    not_eligible: int = 0
    private: int = 0
    robots_disallowed: int = 0
    robots_unreachable: int = 0
    hosts: int = 0  # with something to fetch
    busiest_host: str | None = None
    busiest_host_urls: int = 0
    slowest_host: str | None = None  # the one that sets least_seconds
    least_seconds: float = 0


class Manifest:
    """Iterate it for the rows; `totals` is complete after the last. Close it afterwards."""

    def __init__(self, options: Options, robots: bool) -> None:
        self._delay = options.delay
        self._list = open_list(options)
        self._guard = AddressGuard(options.allow_private, self._list.granted)
        self._is_private = lru_cache(maxsize=1024)(self._is_private_literal)
        self.totals = Totals()
        try:
            self.input_columns = list({name: 0 for e in self._list for name in e.input or ()})
            self._robots = self._survey(options) if robots else None
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[ManifestRow]:
        self.totals = Totals()
        first_lines, origins, urls, requests = (_Numbers(self._list.count) for _ in range(4))
        for entry in self._list:
            target = _target_of(entry)
            duplicate_of = None
            if target and entry.eligible:
                duplicate_of = first_lines.add_once(target.normalized, entry.line) or None
            reason, decision = self._verdict(entry, target)
            self._count(reason, decision, bool(duplicate_of))
            if target and not reason and not duplicate_of:
                robots_requests = 0 if origins.add_once(origin_of(target.url), 1) else 1
                host = target.host
                self._count_host(host, urls.add(host, 1), requests.add(host, 1 + robots_requests))
            yield ManifestRow(
                entry.line,
                _masked(entry.custom_id or "") or (target.hash[:_ID_DIGITS] if target else None),
                mask_passwords(entry.url),
                target.normalized if target else None,
                target.host if target else None,
                duplicate_of,
                entry.eligible,
                reason,
                decision,
                {name: _masked(cell) for name, cell in (entry.input or {}).items()},
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._list.close()

    def _survey(self, options: Options) -> RobotsSurvey:
        check_header_hosts(options.headers, self._list.has_several_hosts)
        targets = (_target_of(entry) for entry in self._list if entry.eligible)
        return RobotsSurvey(filter(None, targets), Client(options, self._guard), options)

    def _verdict(self, entry: Entry, target: Target | None) -> tuple[str | None, str | None]:
        """The reason not to fetch, and the robots.txt decision."""
        if not entry.eligible:
            return "not_eligible", None
        if not target:
            return "invalid_url", None
        if self._is_private(target.host):
            return "private_address", None
        return self._robots.verdict(target) if self._robots else (None, None)

    def _is_private_literal(self, host: str) -> bool:
        """Names are not looked up: that would be a request."""
        address = "127.0.0.1" if host == "localhost" else host
        if ":" not in address and not address[-1].isdigit():
            return False
        try:
            return not self._guard.allows(str(ip_address(address)))
        except ValueError:
            return False

    def _count(self, reason: str | None, decision: str | None, is_duplicate: bool) -> None:
        totals = self.totals
        totals.entries += 1
        if is_duplicate:
            totals.duplicates += 1
        elif reason == "not_eligible":
            totals.not_eligible += 1
        elif reason == "invalid_url":
            totals.invalid += 1
        elif reason == "private_address":
            totals.private += 1
        elif decision == "disallowed":
            totals.robots_disallowed += 1
        elif decision == "unreachable":
            totals.robots_unreachable += 1
        else:
            totals.to_fetch += 1

    def _count_host(self, host: str, urls: int, requests: int) -> None:
        totals = self.totals
        totals.hosts += urls == 1
        if urls > totals.busiest_host_urls:
            totals.busiest_host, totals.busiest_host_urls = host, urls
        # Hosts run side by side, so the slowest sets the time. Its first request waits for none.
        gap = max(self._delay, self._robots.crawl_delay(host) if self._robots else 0)
        if (seconds := (requests - 1) * gap) > totals.least_seconds:
            totals.slowest_host, totals.least_seconds = host, seconds


def check(options: Options, robots: bool = False) -> Manifest:
    """Raises InputError. With `robots`, every robots.txt has been read when it returns."""
    return Manifest(options, robots)


def _masked(cell: str) -> str:
    return mask_passwords(cell) if "://" in cell else cell


def _target_of(entry: Entry) -> Target | None:
    try:
        return parse_target(entry.url)
    except PageError:
        return None


class _Numbers:
    """A number per text, in 16 bytes, a fraction of a dict's. Texts are told by a 64-bit hash."""

    def __init__(self, capacity: int) -> None:
        self._size = capacity * 4 // 3 + 1
        # Anonymous maps take memory only for the pages that are written to.
        self._hashes = memoryview(mmap(-1, self._size * 8)).cast("q")
        self._numbers = memoryview(mmap(-1, self._size * 4)).cast("I")

    def add(self, text: str, amount: int) -> int:
        """Returns the sum so far."""
        slot = self._slot(text)
        self._numbers[slot] += amount
        return self._numbers[slot]

    def add_once(self, text: str, number: int) -> int:
        """Returns the number that the text had before, or 0 if it is new."""
        slot = self._slot(text)
        earlier = self._numbers[slot]
        self._numbers[slot] = earlier or number
        return earlier

    def _slot(self, text: str) -> int:
        key = hash(text) or 1
        slot = key % self._size
        while self._hashes[slot] not in (key, 0):
            slot = (slot + 1) % self._size
        self._hashes[slot] = key
        return slot
