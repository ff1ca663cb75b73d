"""One run of a list as the nodes know it: a Scrapyd project of its own, with a job per shard."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from batchscraper.crawl.console import say
from batchscraper.crawl.scrapyd.bundle import PARTS, SHARD_SPIDER, SWEEP_SPIDER
from batchscraper.ledger import LEDGER_NAME
from batchscraper.operations.cluster.node import Node, NodeError

JobStatus = dict[str, Any]

POLL_SECONDS = 0.5
_REMOVAL_SECONDS = 60


class Project:
    """The Scrapyd project of one run: starts its jobs, reads their status, and removes it."""

    def __init__(self, name: str, shards: int, is_new: bool = True) -> None:
        self.name, self.shards, self.is_new = name, shards, is_new
        # Scrapyd would write over an egg of the same version, under the jobs that run from it.
        self._version = str(time.time_ns())
        self._has_egg: set[Node] = set()

    def live_shards(self, node: Node) -> set[int]:
        return {int(job) for job in node.live_jobs(self.name) if job.isdecimal()}

    def status(self, node: Node, number: int) -> JobStatus:
        """What the shard's job there last said; empty if it never started."""
        return node.read_json(f"items/{self.name}/{PARTS}/{number}.json") or {}

    def failure(self, node: Node, number: int) -> str:
        cause = node.last_error(f"logs/{self.name}/{SHARD_SPIDER}/{number}.log")
        return (cause or "its job was stopped").removesuffix(".")

    def start(self, node: Node, number: int, egg: Callable[[], IO[bytes]]) -> None:
        if node not in self._has_egg:
            node.upload(self.name, self._version, egg())
            self._has_egg.add(node)
        shard = f"{number}/{self.shards}"
        node.schedule(self.name, SHARD_SPIDER, str(number), shard=shard, _version=self._version)

    def fetch(self, node: Node, number: int, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        node.download(f"items/{self.name}/{PARTS}/{number}/{LEDGER_NAME}", folder / LEDGER_NAME)

    def remove(self, nodes: Iterable[Node]) -> None:
        """Stop its jobs, and take its folders and its eggs, with their secrets, off the nodes."""
        nodes = list(nodes)
        removals = {node: self._removal(node) for node in nodes}
        deadline = time.monotonic() + _REMOVAL_SECONDS
        while removals and time.monotonic() < deadline:
            for node, steps in list(removals.items()):
                with suppress(NodeError):
                    if next(steps, False):
                        continue
                    nodes.remove(node)
                del removals[node]
            time.sleep(POLL_SECONDS if removals else 0)
        for node in nodes:
            say(f"Warning: {node} may still hold the project {self.name}; remove it there.")

    def _removal(self, node: Node) -> Iterator[bool]:
        """Yields while it waits for the node, so that all nodes go side by side."""
        if not node.has(self.name):
            return
        for job in node.live_jobs(self.name):
            node.cancel(self.name, job)
        while node.live_jobs(self.name):
            yield True
        # An egg that cannot start has written nothing, and must still be deleted.
        with suppress(NodeError):
            node.schedule(self.name, SWEEP_SPIDER, SWEEP_SPIDER)
        while node.live_jobs(self.name):
            yield True
        node.delete(self.name)
