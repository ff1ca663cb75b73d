"""Admitting the entries that a killed run left, for commands that only mean to read."""

import os
from contextlib import nullcontext

from batchscraper.ledger import Ledger
from batchscraper.ledger.lock import lock_folder
from batchscraper.model.batch import Batch
from batchscraper.model.options import Options


def admit_left_over(ledger: Ledger, batch: Batch) -> None:
    """Raises FolderBusyError while a run is still admitting them itself."""
    if not ledger.admission.is_complete(batch.id):
        # Of a read-only folder, this ledger is a private copy.
        with lock_folder(ledger.folder) if os.access(ledger.folder, os.W_OK) else nullcontext():
            ledger.admission.admit_all(batch.id, Options.parse(batch.options).is_staged)
