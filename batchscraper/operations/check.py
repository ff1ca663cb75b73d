"""What a run would do with each entry of a list, found without fetching a page."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple, Self

from batchscraper.ledger.admission import ParsedEntry
from batchscraper.ledger.duplicates import duplicate_key, duplicate_of
from batchscraper.lists.source import UrlList, open_list
from batchscraper.model.entry import Entry
from batchscraper.model.headers import check_header_hosts
from batchscraper.model.options import Options
from batchscraper.model.urls import Target, mask_passwords, origin_of, shown_normalized
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.client import Client
from batchscraper.operations.compact_map import CompactMap
from batchscraper.operations.entries import is_forbidden_address, parse_listed
from batchscraper.operations.robots_survey import RobotsSurvey

_ID_DIGITS = 16


class ManifestRow(NamedTuple):
    """What a run would do with one entry."""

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
    """A list's counts. Each entry is in exactly one, from `to_fetch` to `robots_unreachable`."""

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

    def add(self, row: ManifestRow) -> None:
        self.entries += 1
        if row.duplicate_of:
            self.duplicates += 1
        elif row.reason == "not_eligible":
            self.not_eligible += 1
        elif row.reason in ("invalid_url", "sitemap_unreadable"):
            self.invalid += 1
        elif row.reason == "private_address":
            self.private += 1
        elif row.robots_decision == "disallowed":
            self.robots_disallowed += 1
        elif row.robots_decision == "unreachable":
            self.robots_unreachable += 1
        else:
            self.to_fetch += 1


class Manifest:
    """A checked list: iterate it for the rows, then close it.

    `totals` is complete after the last row.
    """

    def __init__(self, urls: UrlList, options: Options, robots: bool = False) -> None:
        self._delay = options.delay
        self._list, self.layout = urls, urls.layout
        self._guard = AddressGuard(options.allow_private, self._list.granted)
        self._is_private = lru_cache(maxsize=1024)(partial(is_forbidden_address, guard=self._guard))
        self.totals = Totals()
        try:
            self.input_columns = list({name: 0 for e in self._list for name in e.input or ()})
            self._robots = self._survey(options) if robots else None
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[ManifestRow]:
        self.totals = Totals()
        first_lines, origins, urls, requests = (CompactMap(self._list.count) for _ in range(4))
        for entry in self._list:
            row, target = self._check_entry(entry, first_lines)
            self.totals.add(row)
            if target and not row.reason and not row.duplicate_of:
                is_new_origin = origins.setdefault(origin_of(target.url), entry.line) == entry.line
                # The first URL of an origin costs a request for robots.txt too.
                host, cost = target.host, 2 if is_new_origin else 1
                self._count_host(host, urls.add(host, 1), requests.add(host, cost))
            yield row

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._list.close()

    def _survey(self, options: Options) -> RobotsSurvey:
        check_header_hosts(options.headers, self._list.has_several_hosts)
        targets = (parse_listed(entry).target for entry in self._list if entry.eligible)
        return RobotsSurvey(filter(None, targets), Client(options, self._guard), options)

    def _check_entry(
        self, entry: Entry, first_lines: CompactMap
    ) -> tuple[ManifestRow, Target | None]:
        line, target, refusal = parsed = parse_listed(entry)
        key = duplicate_key(target, refusal)
        reason, decision = self._verdict(parsed)
        row = ManifestRow(
            line,
            _masked(entry.custom_id or "") or (target.hash[:_ID_DIGITS] if target else None),
            mask_passwords(entry.url),
            shown_normalized(target.normalized, target.url) if target else None,
            target.host if target else None,
            duplicate_of(line, first_lines.setdefault(key, line)) if key else None,
            entry.eligible,
            reason,
            decision,
            {name: _masked(cell) for name, cell in (entry.input or {}).items()},
        )
        return row, target

    def _verdict(self, entry: ParsedEntry) -> tuple[str | None, str | None]:
        """The reason not to fetch, and the robots.txt decision."""
        _, target, refusal = entry
        if refusal:
            return refusal.reason, None
        assert target
        if self._is_private(target.host):
            return "private_address", None
        return self._robots.verdict(target) if self._robots else (None, None)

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
    """Open a list for checking, or raise InputError. With `robots`, read each robots.txt first."""
    return Manifest(open_list(options), options, robots)


def _masked(cell: str) -> str:
    return mask_passwords(cell) if "://" in cell else cell
