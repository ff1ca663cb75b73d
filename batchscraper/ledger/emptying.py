"""Freeing a batch's bodies and text, while its rows and their fields stay as history."""

import time

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import to_json

_PAGES_PER_SLICE = 100
_GIVEN = "(SELECT value FROM json_each(?1))"
_WHOLE = "CROSS JOIN batches b ON b.id = p.batch AND b.pruned_at IS NULL"
# Those that the pages made or pin, unless a batch that is still whole made or pins them too.
_UNUSED_ATTEMPTS = f"""
SELECT id, body, screenshot FROM attempts a
WHERE (page IN {_GIVEN} OR id IN (SELECT attempt FROM pages WHERE id IN {_GIVEN}))
    AND NOT EXISTS (SELECT 1 FROM pages p {_WHOLE} WHERE p.id = a.page)
    AND NOT EXISTS (SELECT 1 FROM pages p INDEXED BY pages_by_borrowed_attempt {_WHOLE}
        WHERE p.cached AND p.attempt = a.id)
"""
_KEPT = "page, extractor, raw_sha256, markdown_sha256, title, errors, warnings, data, sources"


class Emptying(Queries):
    """The steps of `Pruning.empty`. Each needs a transaction, and returns whether more is left."""

    def begin(self, batch_id: int) -> bool:
        self._db.execute("UPDATE batches SET pruned_at = ? WHERE id = ?", (time.time(), batch_id))
        self._db.execute("INSERT OR IGNORE INTO emptying VALUES (?, 0)", (batch_id,))
        return False

    def step(self) -> bool:
        if not (work := self._db.execute("SELECT batch, through FROM emptying LIMIT 1").get):
            return False
        lines = self._db.execute(
            "SELECT line, page FROM lines WHERE batch = ? AND line > ? ORDER BY line LIMIT ?",
            (*work, _PAGES_PER_SLICE),
        ).fetchall()
        if not lines:
            self._db.execute("DELETE FROM emptying WHERE batch = ?", work[:1])
            return True
        pages = (to_json([page for _, page in lines]),)
        self._free_bodies(pages)
        self._free_texts(pages)
        self._db.execute("UPDATE emptying SET through = ? WHERE batch = ?", (lines[-1][0], work[0]))
        return True

    def _free_bodies(self, pages: tuple[str]) -> None:
        attempts = self._db.execute(_UNUSED_ATTEMPTS, pages).fetchall()
        self._db.execute(
            f"UPDATE attempts SET body = NULL, screenshot = NULL WHERE id IN {_GIVEN}",
            (to_json([attempt[0] for attempt in attempts]),),
        )
        self._db.execute(
            f"DELETE FROM bodies WHERE id IN {_GIVEN}"
            " AND NOT EXISTS (SELECT 1 FROM attempts WHERE body = bodies.id)",
            (to_json([body for attempt in attempts for body in attempt[1:] if body]),),
        )

    def _free_texts(self, pages: tuple[str]) -> None:
        self._db.execute(f"UPDATE page_readings SET text = NULL WHERE page IN {_GIVEN}", pages)
        # Format 1 kept the text in the record. SQLite frees space for a deleted record, but not
        # for one that is made shorter.
        records = self._db.execute(
            f"DELETE FROM page_readings WHERE page IN {_GIVEN}"
            f" AND (markdown IS NOT NULL OR files IS NOT NULL) RETURNING {_KEPT}",
            pages,
        ).fetchall()
        marks = ", ".join("?" * len(_KEPT.split()))
        self._db.executemany(f"INSERT INTO page_readings ({_KEPT}) VALUES ({marks})", records)
