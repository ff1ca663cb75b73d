"""What the service stores about a submitted batch, besides its entries and options."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import compress, decompress, from_json, to_json


class Submission(NamedTuple):
    """A submit's webhook, metadata and link filter."""

    webhook: str | None = None
    metadata: dict[str, str] | None = None
    link_filter: dict[str, list[str]] | None = None  # globs, under "include" and "exclude"


class KeyUse(NamedTuple):
    """The submit that used an idempotency key, and its receipt."""

    batch_id: int
    fingerprint: str
    receipt: list[Any]


class Submissions(Queries):
    """Stores submissions and idempotency keys, and finds the expired ones."""

    def add(self, batch_id: int, submission: Submission) -> None:
        webhook, metadata, link_filter = submission
        self._db.execute(
            "INSERT INTO submissions (batch, webhook, metadata, link_filter) VALUES (?, ?, ?, ?)",
            (batch_id, webhook, to_json(metadata), to_json(link_filter)),
        )

    def of(self, batch_id: int) -> Submission | None:
        """The batch's submission, or None if a command began it."""
        query = "SELECT webhook, metadata, link_filter FROM submissions WHERE batch = ?"
        found = self._db.execute(query, (batch_id,)).get
        return Submission(found[0], *map(from_json, found[1:])) if found else None

    def keep_receipt(self, key: str, use: KeyUse) -> None:
        self._db.execute(
            "UPDATE submissions SET idempotency_key = ?, fingerprint = ?, receipt = ?"
            " WHERE batch = ?",
            (key, use.fingerprint, compress(to_json(use.receipt)), use.batch_id),
        )

    def use_of(self, key: str) -> KeyUse | None:
        query = "SELECT batch, fingerprint, receipt FROM submissions WHERE idempotency_key = ?"
        found = self._db.execute(query, (key,)).get
        return KeyUse(found[0], found[1], from_json(decompress(found[2]))) if found else None

    def each_finished_before(self, moment: float) -> Iterator[int]:
        """Submitted batches that finished before then, and have no webhook left to send.

        Each is looked up when it is asked for, so one that was retried meanwhile is spared.
        """
        batch_id = 0
        while batch_id := self._db.execute(
            "SELECT id FROM batches b JOIN submissions s ON s.batch = b.id"
            " WHERE id > ? AND finished_at < ? AND NOT EXISTS"
            " (SELECT 1 FROM outbox WHERE batch = b.id AND due_at IS NOT NULL) ORDER BY id LIMIT 1",
            (batch_id, moment),
        ).get:
            yield batch_id

    def drafts_before(self, moment: float) -> list[int]:
        """Batches whose submit was cut short: nobody has a receipt for them."""
        found = self._db.execute(
            "SELECT id FROM batches WHERE finished_at IS NULL AND created_at < ?"
            " AND id NOT IN (SELECT batch FROM batch_settings)",
            (moment,),
        )
        return [batch_id for (batch_id,) in found]
