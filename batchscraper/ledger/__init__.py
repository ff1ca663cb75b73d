"""The SQLite file that holds all state."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from batchscraper.ledger.admission import Admission
from batchscraper.ledger.attempts import Attempts
from batchscraper.ledger.batches import Batches
from batchscraper.ledger.database import Database
from batchscraper.ledger.files import Files
from batchscraper.ledger.pages import Pages
from batchscraper.ledger.readings import Readings
from batchscraper.ledger.reopening import Reopening
from batchscraper.ledger.rows import Rows
from batchscraper.ledger.tallies import Tallies
from batchscraper.model.batch import Batch
from batchscraper.model.errors import InputError

LEDGER_NAME = "ledger.sqlite"


class Ledger:
    def __init__(self, folder: Path, create: bool = False) -> None:
        path = folder / LEDGER_NAME
        if not path.exists():
            if not create:
                raise InputError(f"{folder} is not an output folder: it has no {LEDGER_NAME}.")
            # It holds pages read with the user's credentials, and passwords written in URLs.
            path.touch(mode=0o600)
        self.folder = folder
        self.database = db = Database(path)
        self.batches = Batches(db)
        self.admission = Admission(db)
        self.pages = Pages(db)
        self.attempts = Attempts(db)
        self.readings = Readings(db)
        self.rows = Rows(db)
        self.reopening = Reopening(db)
        self.tallies = Tallies(db)
        self.files = Files(db)

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction()

    def latest_batch(self) -> Batch:
        if batch := self.batches.latest():
            return batch
        raise InputError(f"{self.folder} holds no batch yet.")

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
