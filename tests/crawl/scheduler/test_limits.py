"""The limits over all hosts: requests in flight, starts in one cycle, and hosts in memory."""

from types import SimpleNamespace

import pytest

from batchscraper.crawl.scheduler import host_scan
from batchscraper.crawl.scheduler.capacity import Capacity
from batchscraper.crawl.scheduler.host_queue import HostQueue
from batchscraper.crawl.scheduler.host_scan import HostScan


class Batch:
    def __init__(self, urgent=False, has_room=True):
        self.id, self.has_room, self.stored = 1, has_room, SimpleNamespace(urgent=urgent)


def fill(capacity, batch):
    """How many requests of the batch may start."""
    before = capacity.in_flight
    while capacity.allows(batch):
        capacity.count_start(batch)
        capacity.in_flight += 1
    return capacity.in_flight - before


def test_only_urgent_requests_go_beyond_concurrency():
    capacity = Capacity(50)
    assert fill(capacity, Batch(urgent=True, has_room=False)) == 0
    assert [fill(capacity, Batch()), fill(capacity, Batch(urgent=True))] == [50, 16]


@pytest.mark.parametrize(("has_urgent", "starts"), [(False, 8), (True, 1)])
def test_a_service_starts_few_bulk_requests_in_a_cycle(has_urgent, starts):
    capacity = Capacity(50)
    for _ in range(2):
        capacity.begin_short_cycle(has_urgent)
        assert fill(capacity, Batch()) == starts
    assert capacity.allows(Batch(urgent=True))


@pytest.fixture
def scanning(monkeypatch):
    monkeypatch.setattr(host_scan, "_HOSTS_AT_ONCE", 2)
    queue, names = HostQueue(1, 0, {}), list("bcde")

    def next_host(batch_id, after):
        return min((name for name in names if name > after), default=None)

    return HostScan(queue, next_host, lambda batch: True), queue, names


def test_more_hosts_than_the_limit_are_opened_only_when_none_is_due(scanning):
    scan, queue, _ = scanning
    scan.add(Batch(), None, 0)
    while scan.advance(0, is_idle=False):
        pass
    assert list(queue.hosts) == ["b", "c"]
    assert scan.advance(0, is_idle=True)
    assert list(queue.hosts) == ["b", "c", "d"]


def test_a_host_that_gets_pages_behind_the_cursor_is_not_missed(scanning):
    (scan, queue, names), batch = scanning, Batch()
    scan.add(batch, names, 0)
    scan.advance(0, is_idle=True)
    names.append("a")
    scan.add(batch, ["a"], 0)
    while scan.advance(0, is_idle=True):
        pass
    assert sorted(queue.hosts) == list("abcde")
