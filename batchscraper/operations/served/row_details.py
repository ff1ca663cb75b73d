"""All that the ledger knows of one row: its text, its fields' sources, attempts and history."""

from dataclasses import dataclass

from batchscraper.ledger import Ledger
from batchscraper.ledger.browsing import PastAttempt
from batchscraper.ledger.rows import StoredRow
from batchscraper.model.batch import Batch
from batchscraper.model.formats import FORMATS
from batchscraper.model.row import Row
from batchscraper.operations.history import History, HistoryFilter, HistoryLine
from batchscraper.operations.served.batches import find
from batchscraper.operations.served.errors import NotFoundError
from batchscraper.operations.served.results import as_served


@dataclass(frozen=True)
class RowDetails:
    """A row, with what led to it."""

    batch: Batch
    row: Row
    text: str | None  # the content, or the evidence of a failure
    sources: dict[str, str]
    attempts: list[PastAttempt]
    history: list[HistoryLine]  # of its URL, in all batches
    neighbours: tuple[int | None, int | None]


def details(ledger: Ledger, uid: str, line: int) -> RowDetails:
    with ledger.snapshot():
        batch = find(ledger, uid)
        stored, browsing = stored_row(ledger, uid, line), ledger.browsing
        row = as_served(stored.row)
        url_hash = row["url_hash"]
        return RowDetails(
            batch,
            row,
            stored.text,
            browsing.sources(stored.page_id),
            browsing.attempts(stored.page_id),
            list(History(ledger, HistoryFilter([url_hash])).lines()) if url_hash else [],
            browsing.neighbours(batch.id, line),
        )


def stored_row(ledger: Ledger, uid: str, line: int) -> StoredRow:
    if stored := ledger.rows.at_line(find(ledger, uid), line):
        return stored
    raise NotFoundError("result_not_found", f"The list has no entry on line {line}.")


def screenshot(ledger: Ledger, uid: str, line: int) -> bytes:
    files = ledger.readings.files(stored_row(ledger, uid, line).page_id)
    if png := files.get(FORMATS["screenshot"].file_ending()):
        return png
    raise NotFoundError("result_not_found", f"Line {line} has no screenshot.")
