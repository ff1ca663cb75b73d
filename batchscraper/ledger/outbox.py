"""Webhook events. A trigger adds one in the commit that finishes its batch."""

from collections.abc import Iterator
from typing import NamedTuple

from batchscraper.ledger.database import Queries


class Event(NamedTuple):
    """A webhook event, and the state of its delivery."""

    id: int
    batch: int
    event: str
    finished_at: float
    stop_reason: str | None
    succeeded: int
    attempts: int
    due_at: float | None
    error: str | None


_SELECT = f"SELECT {', '.join(Event._fields)} FROM outbox"


class Outbox(Queries):
    """Finds the webhook events to send, and records each attempt."""

    def due(self, now: float) -> Iterator[tuple[Event, str]]:
        """The events that are due, oldest first, each with its webhook's URL."""
        found = self._db.execute(
            f"SELECT {', '.join(Event._fields)}, webhook FROM outbox JOIN submissions USING (batch)"
            " WHERE due_at <= ? ORDER BY due_at, id",
            (now,),
        )
        return ((Event(*event), url) for *event, url in found)

    def latest(self, batch_id: int) -> Event | None:
        query = f"{_SELECT} WHERE batch = ? ORDER BY id DESC LIMIT 1"
        found = self._db.execute(query, (batch_id,)).get
        return Event(*found) if found else None

    def note_attempt(self, event: Event, error: str | None, next_at: float | None) -> None:
        self._db.execute(
            "UPDATE outbox SET attempts = attempts + 1, error = ?, due_at = ? WHERE id = ?",
            (error, next_at, event.id),
        )
