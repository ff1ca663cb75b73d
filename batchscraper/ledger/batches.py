"""Batches, and their entries as they were written."""

import secrets
import sys
import time
from collections.abc import Iterable
from typing import Any

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import from_json, to_json
from batchscraper.model.batch import Batch, Ramp
from batchscraper.model.entry import Entry

_BATCH_COLUMNS = (
    "id", "uid", "name", "source", "list_digest", "total", "urgent", "force", "created_at",
    "active_at", "finished_at", "wall_ms", "stop_reason", "waiting_for", "pruned_at",
)  # fmt: skip
_TEXT_SETTINGS = ("contract", "spider")
_JSON_SETTINGS = ("options", "withheld", "columns", "ramp", "feeds")
_SETTINGS = _TEXT_SETTINGS + _JSON_SETTINGS
_COLUMNS = _BATCH_COLUMNS + _SETTINGS
_SETTING_MARKS = ", ".join("?" * len(_SETTINGS))
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM batches JOIN batch_settings ON batch = id"
_CHARACTERS_PER_INSERT = 2**18


class Batches(Queries):
    """Creates, finds and updates batches."""

    def create(self, batch: Batch, entries: Iterable[Entry], granted: Iterable[str] = ()) -> None:
        """Store a new batch with all its entries, or nothing; fills in its id and totals."""
        with self._db.transaction():
            self.draft(batch)
            self.add_entries(batch, entries)
            self.publish(batch, granted)

    def draft(self, batch: Batch) -> None:
        """Begin a batch. Until it is published it has no settings, and no query finds it."""
        batch.uid = f"{'scrape' if batch.urgent else 'batch'}_{secrets.token_hex(8)}"
        batch.created_at = batch.active_at = time.time()
        batch.id = self._db.execute(
            "INSERT INTO batches (uid, name, source, list_digest, urgent, force, created_at,"
            " active_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7) RETURNING id",
            (batch.uid, batch.name, batch.source, batch.list_digest, batch.urgent, batch.force,
             batch.created_at),
        ).get  # fmt: skip

    def add_entries(self, batch: Batch, entries: Iterable[Entry]) -> None:
        columns = dict.fromkeys(batch.columns, "")
        arrays: list[str] = []
        size = 0
        for entry in entries:
            columns.update(entry.input or ())
            arrays.append(to_json(tuple(entry)))
            size += len(arrays[-1])
            if size > _CHARACTERS_PER_INSERT:
                self.add_json(batch, f"[{','.join(arrays)}]")
                arrays, size = [], 0
        self.add_json(batch, f"[{','.join(arrays)}]")
        batch.columns = list(columns)

    def add_json(self, batch: Batch, entries: str) -> None:
        """From a JSON array of entries, each an array. The caller sets `batch.columns`."""
        self._db.execute(
            "INSERT INTO lines (batch, line, url, custom_id, eligible, input)"
            " SELECT ?, value ->> 0, value ->> 1, value ->> 2, value ->> 3,"
            " nullif(value ->> 4, '{}') FROM jsonb_each(?)",
            (batch.id, entries),
        )
        batch.total += self._db.changes()

    def publish(self, batch: Batch, granted: Iterable[str] = ()) -> None:
        batch.active_at = time.time()
        self._db.execute(
            "UPDATE batches SET total = ?, active_at = ? WHERE id = ?",
            (batch.total, batch.active_at, batch.id),
        )
        self._db.execute(
            f"INSERT INTO batch_settings (batch, granted, {', '.join(_SETTINGS)})"
            f" VALUES (?, ?, {_SETTING_MARKS})",
            (batch.id, to_json(sorted(granted)), *_setting_values(batch)),
        )

    def save_settings(self, batch: Batch) -> None:
        self._db.execute(
            f"UPDATE batch_settings SET ({', '.join(_SETTINGS)}) = ({_SETTING_MARKS})"
            " WHERE batch = ?",
            (*_setting_values(batch), batch.id),
        )

    def get(self, batch_id: int) -> Batch | None:
        return next(iter(self._where("id = ?", batch_id)), None)

    def named(self, uid: str) -> Batch | None:
        return next(iter(self._where("uid = ?", uid)), None) if uid.isascii() else None

    def latest(self) -> Batch | None:
        """The batch that commands work on and the folder's files show.

        A service's batches come second, so that they never keep a command from resuming its own,
        and its single scrapes last.
        """
        chosen = (
            "SELECT id FROM batches JOIN batch_settings ON batch = id"
            " ORDER BY id IN (SELECT batch FROM submissions), urgent, id DESC LIMIT 1"
        )
        return next(iter(self._where(f"id = ({chosen})")), None)

    def newest(self, before_id: int | None, count: int) -> list[Batch]:
        """Newest first, without single scrapes."""
        ids = (
            "SELECT id FROM batches JOIN batch_settings ON batch = id"
            " WHERE id < ? AND NOT urgent ORDER BY id DESC LIMIT ?"
        )
        return self._where(f"id IN ({ids})", before_id or sys.maxsize, count)[::-1]

    def unfinished(self) -> dict[int, str | None]:
        """The id of each unfinished batch, with its stop reason."""
        found = self._db.execute(
            "SELECT id, stop_reason FROM batches INDEXED BY batches_unfinished"
            " CROSS JOIN batch_settings ON batch = id WHERE finished_at IS NULL"
        )
        return dict(found)

    def last_active(self) -> int | None:
        """The id of the unfinished batch that was worked on last."""
        query = "SELECT id FROM batches WHERE finished_at IS NULL ORDER BY active_at DESC LIMIT 1"
        batch_id: int | None = self._db.execute(query).get
        return batch_id

    def all(self) -> list[Batch]:
        """Oldest first."""
        return self._where("true")

    def granted(self, batch: Batch) -> list[str]:
        """The private addresses that its list names."""
        query = "SELECT granted FROM batch_settings WHERE batch = ?"
        return list(from_json(self._db.execute(query, (batch.id,)).get))

    def note_activity(self, batch: Batch, milliseconds: int) -> None:
        batch.active_at = time.time()
        batch.wall_ms += milliseconds
        self._db.execute(
            "UPDATE batches SET active_at = ?, wall_ms = wall_ms + ? WHERE id = ?",
            (batch.active_at, milliseconds, batch.id),
        )

    def set_waiting(self, batch: Batch, why: str | None) -> None:
        if why != batch.waiting_for:
            batch.waiting_for = why
            self._db.execute("UPDATE batches SET waiting_for = ? WHERE id = ?", (why, batch.id))

    def stop(self, batch: Batch, reason: str) -> None:
        """Nothing more is fetched; the crawler gives the pages left over this reason."""
        batch.stop_reason = reason
        self._db.execute("UPDATE batches SET stop_reason = ? WHERE id = ?", (reason, batch.id))

    def has_all_rows(self, batch: Batch) -> bool:
        query = "SELECT count(*) FROM lines WHERE batch = ? AND seq IS NOT NULL"
        return bool(self._db.execute(query, (batch.id,)).get == batch.total)

    def finish(self, batch: Batch) -> None:
        batch.finished_at = batch.finished_at or time.time()
        batch.waiting_for = None
        # A retry of other rows leaves a cancelled batch cancelled.
        batch.stop_reason = self._db.execute(
            "UPDATE batches SET finished_at = ?1, waiting_for = NULL, stop_reason = coalesce("
            "stop_reason, (SELECT reason FROM lines WHERE batch = ?2 AND reason = 'cancelled'))"
            " WHERE id = ?2 RETURNING stop_reason",
            (batch.finished_at, batch.id),
        ).get

    def reopen(self, batch: Batch, stop_reason: str | None = None) -> None:
        batch.finished_at, batch.stop_reason, batch.active_at = None, stop_reason, time.time()
        self._db.execute(
            "UPDATE batches SET finished_at = NULL, stop_reason = ?, active_at = ? WHERE id = ?",
            (stop_reason, batch.active_at, batch.id),
        )

    def _where(self, condition: str, *values: Any) -> list[Batch]:
        found = self._db.execute(f"{_SELECT} WHERE {condition} ORDER BY id", values)
        return [_batch(dict(zip(_COLUMNS, record, strict=True))) for record in found]


def _setting_values(batch: Batch) -> list[str | None]:
    texts = [getattr(batch, name) for name in _TEXT_SETTINGS]
    return texts + [to_json(getattr(batch, name)) for name in _JSON_SETTINGS]


def _batch(values: dict[str, Any]) -> Batch:
    values.update({name: from_json(values[name]) for name in _JSON_SETTINGS})
    values["ramp"] = Ramp(**values["ramp"])
    return Batch(**values)
