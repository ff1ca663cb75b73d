"""The dispatcher: it keeps every shard running on some node until its ledger is fetched.

Who runs what is not stored: the nodes are asked, so a command that is run again reattaches.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from batchscraper.crawl.console import say
from batchscraper.crawl.meter import meter
from batchscraper.ledger import LEDGER_NAME, Ledger
from batchscraper.model.errors import CommandError
from batchscraper.model.reasons import Status
from batchscraper.operations.cluster.node import NoAnswerError, Node, NodeError
from batchscraper.operations.cluster.project import POLL_SECONDS, JobStatus, Project

# Whether a node has finished a shard, whether it is running it, and its rows there.
_Claim = tuple[bool, bool, int]
_NO_CLAIM = False, False, 0


@dataclass
class _ShardState:
    """Which node has a shard, and how far it has come."""

    number: int
    folder: Path  # where its ledger is fetched to
    node: Node | None = None
    rows: int = 0
    succeeded: int = 0
    rows_at_restart: int | None = None

    @property
    def is_fetched(self) -> bool:
        return (self.folder / LEDGER_NAME).exists()

    def update_counts(self, status: JobStatus) -> None:
        if status.get("requested"):
            self.rows = status["succeeded"] + status["failed"]
            self.succeeded = status["succeeded"]


class Dispatcher:
    """Assigns shards to nodes, restarts them, and fetches their ledgers.

    `patience` is how many seconds a node may be silent before its shards go to others.
    """

    def __init__(
        self,
        project: Project,
        nodes: list[Node],
        egg: Callable[[], IO[bytes]],
        folder: Path,
        patience: float,
    ) -> None:
        self._project, self._egg, self._patience = project, egg, patience
        self._nodes = list(nodes)
        self._silent_since: dict[Node, float] = {}
        self._causes: list[str] = []
        self._shards = [_ShardState(n, folder / str(n)) for n in range(1, project.shards + 1)]

    def run(self, entries: int) -> list[Path]:
        """Returns the shards' folders. Raises CommandError when no node is left."""
        if not self._project.is_new:
            self._reattach()
        with meter(entries) as update:
            while not all(shard.is_fetched for shard in self._shards):
                for node in list(self._nodes):
                    with self._handling_errors_of(node):
                        self._poll(node)
                self._assign()
                update(
                    sum(shard.rows for shard in self._shards),
                    sum(shard.succeeded for shard in self._shards),
                )
                time.sleep(POLL_SECONDS)
        return [shard.folder for shard in self._shards]

    def _reattach(self) -> None:
        """A shard stays with the node that is running it, or else has most of its rows.

        A silent node is waited for: it may hold hours of work, and still be at it.
        """
        best: dict[int, _Claim] = {}
        for shard in self._shards:
            if shard.is_fetched:
                _count_fetched(shard)
        to_ask = [] if all(shard.is_fetched for shard in self._shards) else list(self._nodes)
        while to_ask:
            for node in to_ask:
                with self._handling_errors_of(node):
                    for shard, status, claim in self._claims_of(node):
                        if claim > best.get(shard.number, _NO_CLAIM):
                            best[shard.number], shard.node = claim, node
                            shard.update_counts(status)
            to_ask = [node for node in self._nodes if node in self._silent_since]
            time.sleep(POLL_SECONDS if to_ask else 0)

    def _claims_of(self, node: Node) -> list[tuple[_ShardState, JobStatus, _Claim]]:
        live, claims = self._project.live_shards(node), []
        for shard in self._shards:
            if not shard.is_fetched:
                status = self._project.status(node, shard.number)
                rows = status.get("requested", 0) - status.get("pending", 0)
                claim = status.get("state") == "finished", shard.number in live, rows
                claims.append((shard, status, claim))
        return claims

    def _poll(self, node: Node) -> None:
        """Fetch the node's finished shards, and restart stopped ones that were making progress."""
        # In this order: a job that is not live has written its last status.
        live = self._project.live_shards(node)
        for shard in self._shards_of(node):
            shard.update_counts(status := self._project.status(node, shard.number))
            if shard.number in live:
                continue
            if status.get("state") == "finished":
                self._project.fetch(node, shard.number, shard.folder)
            elif shard.rows_at_restart is None or shard.rows > shard.rows_at_restart:
                self._project.start(node, shard.number, self._egg)
                shard.rows_at_restart = shard.rows
            else:
                cause = self._project.failure(node, shard.number)
                raise NodeError(f"cannot finish shard {shard.number}: {cause}")

    def _assign(self) -> None:
        for shard in self._shards:
            answering = [node for node in self._nodes if node not in self._silent_since]
            if answering and not shard.node and not shard.is_fetched:
                # Before the request: it may arrive though its answer does not.
                shard.node = node = min(answering, key=lambda node: len(self._shards_of(node)))
                with self._handling_errors_of(node):
                    self._project.start(node, shard.number, self._egg)
        if not self._nodes and not all(shard.is_fetched for shard in self._shards):
            raise CommandError(
                f"No node is left. {' '.join(self._causes)} Nothing is lost: fix that, and run "
                "the same command again."
            )

    def _shards_of(self, node: Node) -> list[_ShardState]:
        return [shard for shard in self._shards if shard.node is node and not shard.is_fetched]

    @contextmanager
    def _handling_errors_of(self, node: Node) -> Iterator[None]:
        try:
            yield
        except NoAnswerError as error:
            since = self._silent_since.setdefault(node, time.monotonic())
            if time.monotonic() - since >= self._patience:
                self._drop(node, error)
        except NodeError as error:
            self._drop(node, error)
        else:
            self._silent_since.pop(node, None)

    def _drop(self, node: Node, error: NodeError) -> None:
        self._nodes.remove(node)
        self._causes.append(f"{node} {error}.")
        shards = self._shards_of(node)
        if self._nodes:
            numbers = ", ".join(str(shard.number) for shard in shards)
            say(self._causes[-1] + (f" Other nodes take over shards {numbers}." if shards else ""))
        for shard in shards:
            self._shards[shard.number - 1] = _ShardState(shard.number, shard.folder)
            # Where it still listens, a site must not get the same shard from two nodes at once.
            if not isinstance(error, NoAnswerError):
                with suppress(NodeError):
                    node.cancel(self._project.name, str(shard.number))


def _count_fetched(shard: _ShardState) -> None:
    with Ledger(shard.folder) as ledger:
        tallies = ledger.tallies.outcomes(ledger.latest_batch().id)
    shard.rows = sum(tally.rows for tally in tallies)
    shard.succeeded = sum(tally.rows for tally in tallies if tally.status == Status.SUCCESS)
