"""Webhook events. A trigger adds one in the commit that finishes its batch."""

from collections.abc import Collection
from typing import NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import to_json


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

    def due(self, now: float, skip: Collection[int], count: int) -> list[Event]:
        found = self._db.execute(
            f"{_SELECT} WHERE due_at <= ? AND id NOT IN (SELECT value FROM json_each(?))"
            " ORDER BY due_at, id LIMIT ?",
            (now, to_json(list(skip)), count),
        )
        return [Event(*event) for event in found]

    def latest(self, batch_id: int) -> Event | None:
        query = f"{_SELECT} WHERE batch = ? ORDER BY id DESC LIMIT 1"
        found = self._db.execute(query, (batch_id,)).get
        return Event(*found) if found else None

    def note_attempt(self, event: Event, error: str | None, next_at: float | None) -> None:
        self._db.execute(
            "UPDATE outbox SET attempts = attempts + 1, error = ?, due_at = ? WHERE id = ?",
            (error, next_at, event.id),
        )
