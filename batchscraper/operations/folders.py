"""Commands on an existing output folder: status, export and prune."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from batchscraper.export.atomic import replacing
from batchscraper.export.claims import claim
from batchscraper.export.folder import write_folder
from batchscraper.export.report import Report, build_counts
from batchscraper.export.summary import summarize
from batchscraper.export.warc import write_warc
from batchscraper.ledger import LEDGER_NAME, Ledger
from batchscraper.ledger.files import LASTING
from batchscraper.ledger.left_over import admit_left_over
from batchscraper.ledger.lock import FolderBusyError, is_busy, is_served, lock_export, lock_folder
from batchscraper.model.batch import Batch
from batchscraper.model.errors import InputError
from batchscraper.model.extras import require

FILE_NAMES = {"xlsx": "results.xlsx", "warc": "results.warc.gz", "parquet": "results.parquet"}


@dataclass(frozen=True)
class FolderStatus:
    """The progress of a batch."""

    state: str  # running, paused or finished
    counts: Report
    summary: str


@dataclass(frozen=True)
class Pruned:
    """What a prune dropped, or would drop."""

    dropped: list[Batch]
    kept: int
    freed_bytes: int


class Exported(NamedTuple):
    """A file that was written, and the limits of its format that were met."""

    path: Path
    rows: int
    notes: list[str]


def status(folder: Path, uid: str | None = None) -> FolderStatus:
    """A batch's progress, by default the latest's. It may be asked for while the batch runs."""
    with Ledger(folder, to_read=True) as ledger:
        batch = ledger.batch(uid)
        counts = build_counts(ledger, batch)
        return FolderStatus(_state(ledger, batch), counts, summarize(ledger, batch, counts))


def all_statuses(folder: Path) -> list[Report]:
    """Each batch's state and counts, oldest first."""
    with Ledger(folder, to_read=True) as ledger:
        batches = ledger.batches.all()
        return [
            {"state": _state(ledger, each), "pruned": bool(each.pruned_at)}
            | build_counts(ledger, each)
            for each in batches
        ]


def _state(ledger: Ledger, batch: Batch) -> str:
    if batch.finished_at:
        return "finished"
    if not is_busy(ledger.folder):
        return "paused"
    # A service works on every unfinished batch, and a command on the one that it touched last.
    is_active = is_served(ledger.folder) or batch.id == ledger.batches.last_active()
    return "running" if is_active else "paused"


def export_folder(folder: Path, uid: str | None = None) -> Report:
    """Write the folder's files again from the ledger, by default for the latest batch."""
    with Ledger(folder) as ledger, _lock_files(folder):
        (batch := ledger.batch(uid)).require_bodies("exported")
        return write_folder(ledger, batch)


def export_file(
    folder: Path, kind: str, to: Path | None = None, uid: str | None = None
) -> Exported:
    """Write a batch in a format of FILE_NAMES."""
    write = _writer(kind)
    with ExitStack() as stack:
        ledger = stack.enter_context(Ledger(folder, to_read=bool(to)))
        batch, path = ledger.batch(uid), to or folder / FILE_NAMES[kind]
        if kind != "xlsx":
            batch.require_bodies("exported")
        admit_left_over(ledger, batch)
        if to:
            check_new_file(to)
        else:
            stack.enter_context(_lock_files(folder))
            claim(ledger, [path.name], LASTING)
        with ledger.snapshot(), replacing(path) as file:
            return Exported(path, batch.total, write(file, ledger, batch) or [])


def _writer(kind: str) -> Callable[[IO[bytes], Ledger, Batch], list[str] | None]:
    """Imported late, as their libraries are slow to load."""
    if kind == "xlsx":
        from batchscraper.export.workbook import write_workbook

        return write_workbook
    if kind == "parquet":
        require("parquet", "pyarrow")
        from batchscraper.export.parquet import write_parquet

        return write_parquet
    return write_warc


def check_new_file(path: Path) -> None:
    """Raises InputError unless a file can be made there."""
    if os.path.lexists(path):
        raise InputError(f"{path} is there already; give another name.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")


def prune(
    folder: Path,
    keep: int,
    older_than_days: float = 0,
    dry_run: bool = False,
    bodies_only: bool = False,
) -> Pruned:
    """Drop the batches that are neither among the `keep` newest nor were active lately.

    With `bodies_only`, they keep their rows and fields. An unfinished one needs its bodies.
    """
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
        if bodies_only:
            dropped = [batch for batch in dropped if batch.finished_at and not batch.pruned_at]
        size = _ledger_bytes(folder)
        if bodies_only and not dry_run:
            ledger.pruning.empty(batch.id for batch in dropped)
        elif not dry_run:
            ledger.pruning.drop([batch.id for batch in dropped], shared=False)
        return Pruned(dropped, len(batches) - len(dropped), max(0, size - _ledger_bytes(folder)))


def _ledger_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob(f"{LEDGER_NAME}*"))


@contextmanager
def locked_ledger(folder: Path) -> Iterator[Ledger]:
    """The folder's ledger, under its lock. Raises InputError if it has none, or is busy."""
    with Ledger(folder) as ledger, lock_folder(folder):
        yield ledger


@contextmanager
def _lock_files(folder: Path) -> Iterator[None]:
    with lock_or_share(folder) as is_shared, lock_export(folder) if is_shared else nullcontext():
        yield


@contextmanager
def lock_or_share(folder: Path) -> Iterator[bool]:
    """Take the folder's lock, unless a service has it. Yields whether that is so."""
    with ExitStack() as stack:
        is_shared = False
        try:
            stack.enter_context(lock_folder(folder))
        except FolderBusyError:
            if not (is_shared := is_served(folder)):
                raise
        yield is_shared
