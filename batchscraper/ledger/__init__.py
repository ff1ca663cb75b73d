"""The ledger: the SQLite file that holds all state, and every query on it."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from batchscraper.ledger.admission import Admission
from batchscraper.ledger.answers import Answers
from batchscraper.ledger.attempts import Attempts
from batchscraper.ledger.batches import Batches
from batchscraper.ledger.browsing import Browsing
from batchscraper.ledger.database import Database
from batchscraper.ledger.duplicates import Duplicates
from batchscraper.ledger.failures import Failures
from batchscraper.ledger.files import Files
from batchscraper.ledger.history import History
from batchscraper.ledger.known import KnownPages
from batchscraper.ledger.last_good import LastGood
from batchscraper.ledger.lookalikes import Lookalikes
from batchscraper.ledger.lookups import Lookups
from batchscraper.ledger.merging import Merging
from batchscraper.ledger.observations import Observations
from batchscraper.ledger.outbox import Outbox
from batchscraper.ledger.pages import Pages
from batchscraper.ledger.pairs import Pairs
from batchscraper.ledger.pruning import Pruning
from batchscraper.ledger.read_only import open_to_read
from batchscraper.ledger.readings import Readings
from batchscraper.ledger.renders import Renders
from batchscraper.ledger.reopening import Reopening
from batchscraper.ledger.rows import Rows
from batchscraper.ledger.submissions import Submissions
from batchscraper.ledger.tallies import Tallies
from batchscraper.model.batch import Batch
from batchscraper.model.errors import InputError

LEDGER_NAME = "ledger.sqlite"


class Ledger:
    """An output folder's open ledger. Each attribute holds the queries on one subject.

    The connection is private, so all SQL is in this package. A new subject is a subclass of
    `Queries`, added here.
    """

    def __init__(self, folder: Path, create: bool = False, to_read: bool = False) -> None:
        """With `to_read`, the folder may be read-only."""
        path = folder / LEDGER_NAME
        if not path.exists():
            if not create:
                raise InputError(f"{folder} is not an output folder: it has no {LEDGER_NAME}.")
            # It holds pages read with the user's credentials, and passwords written in URLs.
            path.touch(mode=0o600)
        self.folder = folder
        self._db = db = open_to_read(path) if to_read else Database(path)

        # The crawl, in the order that a page meets them.
        self.batches = Batches(db)
        self.admission = Admission(db)
        self.pages = Pages(db)
        self.attempts = Attempts(db)
        self.readings = Readings(db)
        self.known = KnownPages(db)
        self.renders = Renders(db)
        self.answers = Answers(db)
        self.lookalikes = Lookalikes(db)
        self.last_good = LastGood(db)
        self.rows = Rows(db)

        # Exports and reports.
        self.duplicates = Duplicates(db)
        self.tallies = Tallies(db)
        self.failures = Failures(db)
        self.observations = Observations(db)
        self.pairs = Pairs(db)
        self.history = History(db)
        self.files = Files(db)

        # Commands on a stored batch.
        self.reopening = Reopening(db)
        self.merging = Merging(db)
        self.pruning = Pruning(db)

        # The service.
        self.submissions = Submissions(db)
        self.lookups = Lookups(db)
        self.outbox = Outbox(db)
        self.browsing = Browsing(db)

    def transaction(self) -> AbstractContextManager[None]:
        """Writes that are all stored, or none. One inside another is part of the outer one."""
        return self._db.transaction()

    def durable_transaction(self) -> AbstractContextManager[None]:
        """A transaction that survives a power cut once it has ended."""
        return self._db.durable_transaction()

    def long_transaction(self) -> AbstractContextManager[None]:
        """A transaction that may write very much. It ends before SQLite has tidied up after it."""
        return self._db.long_transaction()

    def snapshot(self) -> AbstractContextManager[None]:
        """Reads that all see the same moment. It holds up no writer."""
        return self._db.snapshot()

    def outside_version(self) -> int:
        """A number that changes whenever another connection commits."""
        version: int = self._db.pragma("data_version")
        return version

    def latest_batch(self) -> Batch:
        if batch := self.batches.latest():
            return batch
        raise InputError(f"{self.folder} holds no batch yet.")

    def batch(self, uid: str | None) -> Batch:
        """The batch with this id, or the latest. Raises InputError."""
        if uid is None:
            return self.latest_batch()
        if batch := self.batches.named(uid.strip()):
            return batch
        raise InputError(
            f"{self.folder} has no batch {uid[:80]!a}; status --all lists its batches."
        )

    def interrupt(self) -> None:
        """From another thread: end the query that is running, with a LedgerError."""
        self._db.interrupt()

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
