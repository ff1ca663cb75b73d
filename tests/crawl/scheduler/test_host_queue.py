"""Host clocks and the order of turns, on a simulated clock."""

from itertools import pairwise
from math import inf
from types import SimpleNamespace

import pytest

from batchscraper.crawl.scheduler import hosts
from batchscraper.crawl.scheduler.host_queue import HostQueue


class Batch:
    def __init__(self, urgent=False):
        self.stored = SimpleNamespace(urgent=urgent)


class Simulation:
    """Drives a HostQueue as the scheduler does. A request is its label."""

    def __init__(self, per_host=100, delay=0.0, slots=None):
        self.queue = HostQueue(per_host, delay, slots or {})
        self.batch, self.now = Batch(), 100.0

    def add(self, name, *labels, batch=None):
        host = self.queue.host(name)
        host.work_of(batch or self.batch).waiting.extend(labels)
        self.queue.reschedule(host, self.now)
        return host

    def send_due(self, may_go=lambda batch: True, crawl_delay=0.0):
        sent = []
        while turn := self.queue.next_turn(self.now, may_go):
            host, work = turn
            sent.append(work.waiting.popleft())
            host.start(work, self.now, crawl_delay)
            self.queue.reschedule(host, self.now)
        return "".join(sent)

    def end(self, host):
        host.end()
        self.queue.reschedule(host, self.now)

    def gaps(self, host, statuses, is_retry=False, crawl_delay=0.0):
        """The seconds between requests that are answered at once with these statuses."""
        self.add(host.name, *"x" * (len(statuses) + 1))
        starts = []
        for status in [*statuses, 200]:
            while not (turn := self.queue.next_turn(self.now, lambda batch: True)):
                assert self.queue.next_time < inf
                self.now = self.queue.next_time
            starts.append(self.now)
            turn[1].waiting.popleft()
            host.start(turn[1], self.now, crawl_delay)
            host.note_status(status, is_retry)
            self.end(host)
        return pytest.approx([after - before for before, after in pairwise(starts)])


def test_hosts_take_turns_however_the_list_is_sorted():
    sim = Simulation()
    sim.add("a", *"aaaa")
    sim.add("b", *"bb")
    sim.add("c", "c")
    assert sim.send_due() == "abcabaa"


def test_batches_take_turns_however_many_hosts_they_have():
    sim = Simulation()
    for name in "abcd":
        sim.add(name, name)
    sim.add("z", *"zzz", batch=Batch())
    assert sim.send_due() == "azbzczd"


def test_batches_take_turns_at_a_shared_host():
    sim = Simulation()
    sim.add("h", *"aaa")
    sim.add("h", *"bbb", batch=Batch())
    assert sim.send_due() == "ababab"


def test_an_urgent_batch_goes_first():
    sim = Simulation()
    sim.add("a", *"aa")
    sim.add("u", *"UU", batch=Batch(urgent=True))
    assert sim.send_due() == "UUaa"


def test_urgent_work_leaves_every_fifth_turn_at_a_shared_host():
    sim = Simulation()
    sim.add("h", *"aa")
    sim.add("h", *"U" * 9, batch=Batch(urgent=True))
    assert sim.send_due() == "UUUUaUUUUaU"


def test_a_batch_that_may_not_go_keeps_its_turn_and_holds_up_no_other():
    sim = Simulation()
    sim.add("a", "a")
    sim.add("b", "b", batch=Batch())
    assert sim.send_due(lambda batch: batch is not sim.batch) == "b"
    assert sim.queue.is_due(sim.batch)
    assert sim.send_due() == "a"


def test_the_limit_counts_all_batches_and_frees_one_slot_at_a_time():
    sim = Simulation(per_host=2)
    host = sim.add("h", *"aa")
    sim.add("h", *"bb", batch=Batch())
    assert (sim.send_due(), sim.queue.next_time) == ("ab", inf)
    sim.end(host)
    assert sim.send_due() == "a"


def test_a_delay_holds_for_its_own_host_alone():
    sim = Simulation(delay=2)
    sim.add("a", *"aa")
    sim.add("b", "b")
    assert (sim.send_due(), sim.queue.next_time) == ("ab", 102)
    sim.now = 101.99
    assert sim.send_due() == ""
    sim.now = 102
    assert sim.send_due() == "a"


def test_a_download_slot_replaces_the_limit_or_the_delay_of_its_host():
    sim = Simulation(per_host=2, slots={"a": {"concurrency": 3}, "b": {"delay": 5}})
    for name in "abc":
        sim.add(name, *name * 4)
    assert (sorted(sim.send_due()), sim.queue.next_time) == (list("aaabcc"), 105)


@pytest.mark.parametrize(("delay", "crawl_delay"), [(3, 1), (1, 3)])
def test_the_longer_of_the_delay_and_crawl_delay_holds(delay, crawl_delay):
    sim = Simulation(delay=delay)
    assert sim.gaps(sim.queue.host("h"), [200, 200], crawl_delay=crawl_delay) == [3, 3]


def test_a_host_is_forgotten_only_when_its_delay_has_passed():
    sim = Simulation(delay=2)
    host = sim.add("h", "a")
    sim.send_due()
    sim.end(host)
    sim.add("h", "b")
    assert sim.send_due() == ""
    sim.now += 2
    assert sim.send_due() == "b"
    sim.end(host)
    sim.now += 2
    assert (sim.send_due(), sim.queue.hosts, sim.queue.next_time) == ("", {}, inf)


def test_a_pause_stops_a_turn_that_was_already_due(monkeypatch):
    sim = Simulation()
    monkeypatch.setattr(hosts, "time", SimpleNamespace(monotonic=lambda: sim.now))
    sim.add("h", "a").pause(30)
    assert (sim.send_due(), sim.queue.next_time) == ("", 130)


@pytest.mark.parametrize(
    ("statuses", "gaps"),
    [
        ([429] * 7, [0.25, 0.5, 1, 2, 4, 8, 8]),
        ([429, 200, 200, 200], [0.25, 0.25, 0.225, 0.2025]),
        ([503, 503, 503, 200, 200], [0, 0, 0.25, 0.25, 0.125]),
        ([503, 503, 200, 503, 503], [0, 0, 0, 0, 0]),
    ],
)
def test_a_host_that_throttles_is_slowed_and_recovers(statuses, gaps):
    sim = Simulation()
    assert sim.gaps(sim.queue.host("h"), statuses) == gaps


def test_retries_of_a_page_that_answers_503_do_not_slow_its_host():
    sim = Simulation()
    assert sim.gaps(sim.queue.host("h"), [503] * 4, is_retry=True) == [0] * 4


def test_only_urgent_pages_are_taken_while_many_wait_for_robots_txt():
    host = Simulation().queue.host("h")
    bulk = host.work_of(Batch())
    bulk.pages_at = 7
    assert host.next_work(0) == (7, bulk)
    host.parked = 4
    assert host.next_work(0) == (inf, None)
    urgent = host.work_of(Batch(urgent=True))
    urgent.pages_at = 9
    assert host.next_work(0) == (9, urgent)
