"""The plan: what a command has opened for the crawler to work on."""

import os
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field

from batchscraper.crawl.active import ActiveBatch
from batchscraper.ledger import Ledger
from batchscraper.model.options import Options


@dataclass(frozen=True)
class Plan:
    """What a run starts from. Whoever makes a plan holds the lock on the ledger's folder."""

    ledger: Ledger
    options: Options  # how requests are sent; each batch has its own for reading pages
    batch: ActiveBatch | None  # None in the daemon, which waits for batches to be submitted
    granted: Collection[str] = ()  # private addresses that the list itself names
    exports: bool = True  # whether the folder's files and the feeds show the batch
    resources: ExitStack = field(default_factory=ExitStack)  # closed when the run ends

    def __post_init__(self) -> None:
        if self.batch:  # never a service's, whose callers must not spend its owner's secrets
            self.batch.take_values(os.environ)
        if self.batch and self.options.actions:
            self.batch.actions = self.options.actions  # with the values that are not stored
