"""Deleting batches, and the attempts and bodies that no other batch uses."""

import time
from collections.abc import Callable, Iterable
from functools import partial

from batchscraper.ledger.database import Queries
from batchscraper.ledger.emptying import Emptying
from batchscraper.ledger.values import to_json

_ROWS_PER_SLICE = 500
_PAGES_PER_SLICE = 100
_BLOCKS_PER_SLICE = 100
_GIVEN = "(SELECT value FROM json_each(?))"
_BORROWERS = "pages INDEXED BY pages_by_borrowed_attempt WHERE cached AND attempt = attempts.id"


class Pruning(Queries):
    """Deletes batches in short transactions, so that other writers can go on."""

    def drop(self, batch_ids: Iterable[int], shared: bool = True) -> None:
        """Hide the batches at once, then delete their rows a slice at a time.

        The next call completes a drop that was interrupted. If the ledger is `shared`, other
        writers get half of the time.
        """
        for batch_id in batch_ids:
            self._repeat(partial(self._hide, batch_id), shared)
        for (batch_id,) in list(self._db.execute("SELECT batch FROM dropping")):
            for step in (self._delete_rows, self._delete_pages, self._delete_batch):
                self._repeat(partial(step, batch_id), shared)
        self._shrink(shared)

    def empty(self, batch_ids: Iterable[int]) -> None:
        """Free the batches' bodies and text. The next call completes one that was interrupted."""
        emptying = Emptying(self._db)
        for batch_id in batch_ids:
            self._repeat(partial(emptying.begin, batch_id), shared=False)
        self._repeat(emptying.step, shared=False)
        self._shrink(shared=False)

    def _shrink(self, shared: bool) -> None:
        self._repeat(self._free_space, shared)
        # The file shrinks only when the log is copied into it.
        self._db.execute(f"PRAGMA wal_checkpoint({'PASSIVE' if shared else 'TRUNCATE'})").fetchall()

    def _repeat(self, step: Callable[[], bool], shared: bool) -> None:
        """Run the step, a transaction at a time, until it returns False."""
        # People prune when the disk is full, so the log must stay small.
        usual = self._db.pragma("wal_autocheckpoint")
        self._db.pragma("wal_autocheckpoint", _BLOCKS_PER_SLICE)
        try:
            more = True
            while more:
                with self._db.transaction():
                    started = time.monotonic()
                    more = step()
                if shared:
                    # SQLite keeps no queue of writers: a waiting one must find the lock free.
                    time.sleep(time.monotonic() - started)
        finally:
            self._db.pragma("wal_autocheckpoint", usual)

    def _hide(self, batch_id: int) -> bool:
        self._db.execute("INSERT OR IGNORE INTO dropping VALUES (?)", (batch_id,))
        self._delete_rows(batch_id)
        return False

    def _delete_rows(self, batch_id: int) -> bool:
        """Delete a slice of each table that refers to the batch, except its pages."""
        deleted = 0
        for table, column in self._references("batches"):
            if table != "pages":
                key = self._primary_key(table)
                # In two steps: SQLite would scan the table for a key of several columns IN (...).
                query = f'SELECT {key} FROM "{table}" WHERE "{column}" = ? LIMIT ?'
                if rows := self._db.execute(query, (batch_id, _ROWS_PER_SLICE)).fetchall():
                    marks = ", ".join("?" * len(rows[0]))
                    self._db.executemany(f'DELETE FROM "{table}" WHERE ({key}) = ({marks})', rows)
                    deleted += len(rows)
        return deleted > 0

    def _delete_pages(self, batch_id: int) -> bool:
        query = "SELECT id FROM pages WHERE batch = ? LIMIT ?"
        ids = [page for (page,) in self._db.execute(query, (batch_id, _PAGES_PER_SLICE))]
        pages = (to_json(ids),)
        for table, column in self._references("pages"):
            self._db.execute(f'DELETE FROM "{table}" WHERE "{column}" IN {_GIVEN}', pages)
        self._db.execute(f"DELETE FROM pages WHERE id IN {_GIVEN}", pages)
        # An attempt that another page pins passes to that page, and is deleted with it.
        self._db.execute(
            f"UPDATE attempts SET page = (SELECT id FROM {_BORROWERS} LIMIT 1)"
            f" WHERE page IN {_GIVEN} AND EXISTS (SELECT 1 FROM {_BORROWERS})",
            pages,
        )
        columns = [column for table, column in self._references("bodies") if table == "attempts"]
        deleted = self._db.execute(
            f"DELETE FROM attempts WHERE page IN {_GIVEN} RETURNING {', '.join(columns)}", pages
        )
        bodies = [body for attempt in deleted for body in attempt if body is not None]
        # A screenshot belongs to one attempt; only a body is shared.
        self._db.execute(
            f"DELETE FROM bodies WHERE id IN {_GIVEN}"
            " AND NOT EXISTS (SELECT 1 FROM attempts WHERE body = bodies.id)",
            (to_json(bodies),),
        )
        return bool(ids)

    def _delete_batch(self, batch_id: int) -> bool:
        self._db.execute("DELETE FROM batches WHERE id = ?", (batch_id,))
        self._db.execute("DELETE FROM dropping WHERE batch = ?", (batch_id,))
        return False

    def _free_space(self) -> bool:
        free = self._db.pragma("freelist_count")
        self._db.execute(f"PRAGMA incremental_vacuum({_BLOCKS_PER_SLICE})").fetchall()
        return bool(0 < self._db.pragma("freelist_count") < free)

    def _primary_key(self, table: str) -> str:
        query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
        return ", ".join(f'"{name}"' for (name,) in self._db.execute(query, (table,))) or "rowid"

    def _references(self, parent: str) -> list[tuple[str, str]]:
        """The tables and columns with a foreign key to this table."""
        return list(
            self._db.execute(
                'SELECT s.name, k."from" FROM sqlite_schema s, pragma_foreign_key_list(s.name) k'
                " WHERE s.type = 'table' AND k.\"table\" = ?",
                (parent,),
            )
        )
