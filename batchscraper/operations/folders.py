"""Commands on an existing output folder: status, export and prune."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from batchscraper.export.atomic import replacing
from batchscraper.export.claims import claim
from batchscraper.export.folder import write_folder
from batchscraper.export.report import Report, build_counts
from batchscraper.export.summary import summarize
from batchscraper.export.warc import write_warc
from batchscraper.ledger import LEDGER_NAME, Ledger
from batchscraper.ledger.files import LASTING
from batchscraper.ledger.lock import is_busy, lock_folder
from batchscraper.model.batch import Batch
from batchscraper.model.errors import InputError
from batchscraper.model.extras import require
from batchscraper.model.options import Options

FILE_NAMES = {"warc": "results.warc.gz", "parquet": "results.parquet"}


@dataclass(frozen=True)
class FolderStatus:
    """The progress of a folder's latest batch."""

    state: str  # running, paused or finished
    counts: Report
    summary: str


@dataclass(frozen=True)
class Pruned:
    """What a prune dropped, or would drop."""

    dropped: list[Batch]
    kept: int
    freed_bytes: int


def status(folder: Path) -> FolderStatus:
    """The latest batch's progress. It may be asked for while the batch runs."""
    with Ledger(folder) as ledger:
        batch = ledger.latest_batch()
        counts = build_counts(ledger, batch)
        state = "finished" if batch.finished_at else "running" if is_busy(folder) else "paused"
        return FolderStatus(state, counts, summarize(ledger, batch, counts))


def export_folder(folder: Path) -> Report:
    """Write the latest batch's files again from the ledger."""
    with locked_ledger(folder) as ledger:
        return write_folder(ledger, ledger.latest_batch())


def export_file(folder: Path, kind: str, to: Path | None = None) -> tuple[Path, int]:
    """Write the latest batch in a format of FILE_NAMES. Returns the file, and its rows."""
    write = write_warc
    if kind == "parquet":
        require("parquet", "pyarrow")
        from batchscraper.export.parquet import write_parquet

        write = write_parquet
    if to and os.path.lexists(to):
        raise InputError(f"{to} is there already; give another name.")
    if to and not to.parent.is_dir():
        raise InputError(f"There is no folder {to.parent}.")
    with locked_ledger(folder) as ledger:
        batch, path = ledger.latest_batch(), to or folder / FILE_NAMES[kind]
        if not to:
            claim(ledger, [path.name], LASTING)
        ledger.admission.admit_all(batch.id, Options.parse(batch.options).is_staged)
        with replacing(path) as file:
            write(file, ledger, batch)
        return path, batch.total


def prune(folder: Path, keep: int, older_than_days: float = 0, dry_run: bool = False) -> Pruned:
    """Drop the batches that are neither among the `keep` newest nor were active lately."""
    if keep < 1:
        raise InputError("Keep at least 1 batch; to be rid of all, delete the folder.")
    if not older_than_days >= 0:
        raise InputError("The age must be 0 days or more.")
    with locked_ledger(folder) as ledger:
        batches, limit = ledger.batches.all(), time.time() - older_than_days * 86400
        # Counted apart, so that a service's batches never push out the one that the files show.
        submissions = ledger.submissions
        submitted = {batch.id for batch in batches if submissions.of(batch.id) is not None}
        by_command = [batch for batch in batches if batch.id not in submitted]
        kept = {batch.id for batch in batches[-keep:] + by_command[-keep:]}
        # A batch that the service has accepted must still get its rows.
        kept |= {batch.id for batch in batches if not batch.finished_at} & submitted
        dropped = [batch for batch in batches if batch.id not in kept and batch.active_at <= limit]
        size = _ledger_bytes(folder)
        if not dry_run:
            ledger.pruning.drop([batch.id for batch in dropped], shared=False)
        return Pruned(dropped, len(batches) - len(dropped), max(0, size - _ledger_bytes(folder)))


def _ledger_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob(f"{LEDGER_NAME}*"))


@contextmanager
def locked_ledger(folder: Path) -> Iterator[Ledger]:
    """The folder's ledger, under its lock. Raises InputError if it has none, or is busy."""
    with Ledger(folder) as ledger, lock_folder(folder):
        yield ledger
