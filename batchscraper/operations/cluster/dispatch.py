"""Keeps every shard running on some node, until its ledger has been fetched.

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
from batchscraper.model.outcomes import Status
from batchscraper.operations.cluster.node import NoAnswerError, Node, NodeError
from batchscraper.operations.cluster.project import POLL_SECONDS, JobStatus, Project

# Whether a node has finished a shard, whether it is running it, and its rows there.
_Claim = tuple[bool, bool, int]
_NO_CLAIM = False, False, 0


@dataclass
class _Share:
    number: int
    folder: Path  # where its ledger is fetched to
    node: Node | None = None
    rows: int = 0
    succeeded: int = 0
    rows_at_restart: int | None = None

    @property
    def is_fetched(self) -> bool:
        return (self.folder / LEDGER_NAME).exists()

    def note(self, status: JobStatus) -> None:
        if status.get("requested"):
            self.rows = status["succeeded"] + status["failed"]
            self.succeeded = status["succeeded"]


class Dispatcher:
    """`patience` is how many seconds a node may be silent before its shards go to others."""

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
        self._shares = [_Share(n, folder / str(n)) for n in range(1, project.shards + 1)]

    def run(self, entries: int) -> list[Path]:
        """Returns the shards' folders. Raises CommandError when no node is left."""
        if not self._project.is_new:
            self._reattach()
        with meter(entries) as update:
            while not all(share.is_fetched for share in self._shares):
                for node in list(self._nodes):
                    with self._talking_to(node):
                        self._tend(node)
                self._assign()
                update(
                    sum(share.rows for share in self._shares),
                    sum(share.succeeded for share in self._shares),
                )
                time.sleep(POLL_SECONDS)
        return [share.folder for share in self._shares]

    def _reattach(self) -> None:
        """A shard stays with the node that is running it, or else has most of its rows.

        A silent node is waited for: it may hold hours of work, and still be at it.
        """
        best: dict[int, _Claim] = {}
        for share in self._shares:
            if share.is_fetched:
                _count_fetched(share)
        unasked = [] if all(share.is_fetched for share in self._shares) else list(self._nodes)
        while unasked:
            for node in unasked:
                with self._talking_to(node):
                    for share, status, claim in self._claims_of(node):
                        if claim > best.get(share.number, _NO_CLAIM):
                            best[share.number], share.node = claim, node
                            share.note(status)
            unasked = [node for node in self._nodes if node in self._silent_since]
            time.sleep(POLL_SECONDS if unasked else 0)

    def _claims_of(self, node: Node) -> list[tuple[_Share, JobStatus, _Claim]]:
        live, claims = self._project.live_shards(node), []
        for share in self._shares:
            if not share.is_fetched:
                status = self._project.status(node, share.number)
                rows = status.get("requested", 0) - status.get("pending", 0)
                claim = status.get("state") == "finished", share.number in live, rows
                claims.append((share, status, claim))
        return claims

    def _tend(self, node: Node) -> None:
        # In this order: a job that is not live has written its last status.
        live = self._project.live_shards(node)
        for share in self._shares_of(node):
            share.note(status := self._project.status(node, share.number))
            if share.number in live:
                continue
            if status.get("state") == "finished":
                self._project.fetch(node, share.number, share.folder)
            elif share.rows_at_restart is None or share.rows > share.rows_at_restart:
                self._project.start(node, share.number, self._egg)
                share.rows_at_restart = share.rows
            else:
                cause = self._project.failure(node, share.number)
                raise NodeError(f"cannot finish shard {share.number}: {cause}")

    def _assign(self) -> None:
        for share in self._shares:
            answering = [node for node in self._nodes if node not in self._silent_since]
            if answering and not share.node and not share.is_fetched:
                # Before the request: it may arrive though its answer does not.
                share.node = node = min(answering, key=lambda node: len(self._shares_of(node)))
                with self._talking_to(node):
                    self._project.start(node, share.number, self._egg)
        if not self._nodes and not all(share.is_fetched for share in self._shares):
            raise CommandError(
                f"No node is left. {' '.join(self._causes)} Nothing is lost: fix that, and run "
                "the same command again."
            )

    def _shares_of(self, node: Node) -> list[_Share]:
        return [share for share in self._shares if share.node is node and not share.is_fetched]

    @contextmanager
    def _talking_to(self, node: Node) -> Iterator[None]:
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
        shares = self._shares_of(node)
        if self._nodes:
            numbers = ", ".join(str(share.number) for share in shares)
            say(self._causes[-1] + (f" Other nodes take over shards {numbers}." if shares else ""))
        for share in shares:
            self._shares[share.number - 1] = _Share(share.number, share.folder)
            # Where it still listens, a site must not get the same shard from two nodes at once.
            if not isinstance(error, NoAnswerError):
                with suppress(NodeError):
                    node.cancel(self._project.name, str(share.number))


def _count_fetched(share: _Share) -> None:
    with Ledger(share.folder) as ledger:
        tallies = ledger.tallies.outcomes(ledger.latest_batch().id)
    share.rows = sum(tally.rows for tally in tallies)
    share.succeeded = sum(tally.rows for tally in tallies if tally.status == Status.SUCCESS)
