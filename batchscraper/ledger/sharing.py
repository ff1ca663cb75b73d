"""Storing once what did not change: a page's body, its text and its fields.

Each is compared with what the URL's last batches stored, so nothing is hashed or indexed for it.
"""

from typing import Any, NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import to_json

# Enough for a page that alternates between a few states, or fails for some days.
_EARLIER = """
SELECT r.text, r.fields, iif(r.raw_sha256 = ?2, a.body, NULL) FROM pages own
    CROSS JOIN pages p ON p.hash = own.hash AND p.url IS NOT NULL AND p.id != own.id
    CROSS JOIN page_readings r ON r.page = p.id CROSS JOIN attempts a ON a.id = p.attempt
WHERE own.id = ?1 ORDER BY p.batch DESC LIMIT 8
"""
_AMONG = "id IN (SELECT value FROM json_each(?))"
_COLUMNS = {"texts": ("markdown", "files"), "field_sets": ("data", "sources")}


class Parts(NamedTuple):
    """The ids of a reading's text and fields. None for a part that it does not have."""

    text: int | None
    fields: int | None


class Sharing(Queries):
    """Finds or stores the parts of a reading. The caller holds a transaction."""

    def store(
        self, page_id: int, raw_sha256: str | None, text: tuple[Any, Any], fields: tuple[Any, Any]
    ) -> Parts:
        """`text` and `fields` are the values of their tables' columns."""
        earlier = self._db.execute(_EARLIER, (page_id, raw_sha256)).fetchall()
        if bodies := [body for _, _, body in earlier if body]:
            self._share_body(page_id, bodies)
        return Parts(
            self._find_or_add("texts", text, [each[0] for each in earlier]),
            self._find_or_add("field_sets", fields, [each[1] for each in earlier]),
        )

    def share_batch(self, batch_id: int) -> None:
        """For a batch that was copied in whole: drop the parts that earlier batches have too."""
        page_id = 0
        while found := self._db.execute(
            "SELECT r.page, r.raw_sha256, t.markdown, t.files, f.data, f.sources"
            " FROM page_readings r CROSS JOIN pages p ON p.id = r.page"
            " LEFT JOIN texts t ON t.id = r.text LEFT JOIN field_sets f ON f.id = r.fields"
            " WHERE r.page > ? AND p.batch = ? AND EXISTS (SELECT 1 FROM pages"
            " WHERE hash = p.hash AND url IS NOT NULL AND batch < p.batch) ORDER BY r.page LIMIT 1",
            (page_id, batch_id),
        ).get:
            page_id = found[0]
            parts = self.store(page_id, found[1], found[2:4], found[4:6])
            self._db.execute(
                "UPDATE page_readings SET text = ?, fields = ? WHERE page = ?", (*parts, page_id)
            )

    def _find_or_add(self, table: str, values: tuple[Any, Any], among: list[Any]) -> int | None:
        if values == (None, None):
            return None
        first, second = _COLUMNS[table]
        if among:
            query = f"SELECT min(id) FROM {table} WHERE {_AMONG} AND {first} IS ? AND {second} IS ?"
            if found := self._db.execute(query, (to_json(among), *values)).get:
                return int(found)
        self._db.execute(f"INSERT INTO {table} ({first}, {second}) VALUES (?, ?)", values)
        return self._db.last_insert_rowid()

    def _share_body(self, page_id: int, same_bytes: list[Any]) -> None:
        """Only the reader unpacks a body, and gzip packs the same bytes in many ways."""
        attempt, own, status = self._db.execute(
            "SELECT a.id, b.id, b.http_status FROM pages p JOIN attempts a ON a.id = p.attempt"
            " JOIN bodies b ON b.id = a.body WHERE p.id = ?",
            (page_id,),
        ).get
        query = f"SELECT min(id) FROM bodies WHERE {_AMONG} AND http_status = ?"
        if own not in same_bytes and (
            body := self._db.execute(query, (to_json(same_bytes), status)).get
        ):
            self._db.execute("UPDATE attempts SET body = ? WHERE id = ?", (body, attempt))
            self._db.execute(
                "DELETE FROM bodies WHERE id = ?1"
                " AND NOT EXISTS (SELECT 1 FROM attempts WHERE body = ?1)",
                (own,),
            )
