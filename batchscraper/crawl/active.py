"""A batch that the crawler is working on."""

import asyncio
import time
from collections import Counter
from typing import Any

from batchscraper.contracts import restore_contract
from batchscraper.model.batch import Batch
from batchscraper.model.options import Options
from batchscraper.model.reading import ReadSpec


class ActiveBatch:
    """Its own options say what to make of pages; the run's say how requests are sent."""

    def __init__(self, stored: Batch, read_only: bool = False) -> None:
        self.stored = stored
        self.id = stored.id
        self.options = options = Options.parse(stored.options)
        self.contract = restore_contract(stored.contract)
        self.read_spec = ReadSpec(stored.contract, options.formats, options.main_content)
        self.read_only = read_only
        self.wants_files = False  # a command began it, and the service is to write its folder
        self.started = time.monotonic()
        self.started_at = time.time()
        self.visits: set[asyncio.Task[Any]] = set()
        self.counts: Counter[str] = Counter()  # committed rows by status
        self.admitted = False
        self.has_room = True  # False while reading lags too far behind fetching
        # Hints that spare a stage from asking the ledger about every batch.
        self.may_have_unread = True
        self.may_have_rows = True
        self.changed = True

    @property
    def may_fetch(self) -> bool:
        return not self.read_only and self.stored.stop_reason is None
