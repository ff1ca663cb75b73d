"""Working on an output folder that exists."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from batchscraper.export.folder import write_folder
from batchscraper.export.report import Report, build_counts
from batchscraper.export.summary import summarize
from batchscraper.ledger import Ledger
from batchscraper.ledger.lock import is_busy, lock_folder


@dataclass(frozen=True)
class FolderStatus:
    state: str  # running, paused or finished
    counts: Report
    summary: str


def status(folder: Path) -> FolderStatus:
    """Of the latest batch. Safe while it runs."""
    with Ledger(folder) as ledger:
        batch = ledger.latest_batch()
        counts = build_counts(ledger, batch)
        state = "finished" if batch.finished_at else "running" if is_busy(folder) else "paused"
        return FolderStatus(state, counts, summarize(ledger, batch, counts))


def export_folder(folder: Path) -> Report:
    """Write the latest batch's files again from the ledger."""
    with locked_ledger(folder) as ledger:
        return write_folder(ledger, ledger.latest_batch())


@contextmanager
def locked_ledger(folder: Path) -> Iterator[Ledger]:
    """Raises InputError if the folder has no ledger, or is busy."""
    with Ledger(folder) as ledger, lock_folder(folder):
        yield ledger
