"""Readings: the text and fields that the reader made of each page's response."""

from collections.abc import Collection
from typing import NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.renders import OWN_TRIES
from batchscraper.ledger.sharing import Sharing
from batchscraper.ledger.values import (
    compress,
    decompress,
    from_json,
    outcome_to_json,
    to_json,
    to_json_or_null,
)
from batchscraper.model.formats import FORMATS
from batchscraper.model.reading import OwnReading, Reading
from batchscraper.model.urls import mask_passwords


class UnreadPage(NamedTuple):
    """A page whose response waits for the reader."""

    id: int
    host: str
    tries: int
    may_fetch: bool
    is_rendered: bool  # in the auto lane


class Readings(Queries):
    """Stores readings, and finds the pages that need one."""

    def unread(self, batch_id: int, count: int, skip: Collection[int]) -> list[UnreadPage]:
        found = self._db.execute(
            f"SELECT id, host, {OWN_TRIES}, may_fetch, next_lane IS 'browser'"
            " FROM pages WHERE batch = ? AND state = 'fetched'"
            " AND id NOT IN (SELECT value FROM json_each(?)) ORDER BY id LIMIT ?",
            (batch_id, to_json(list(skip)), count),
        )
        return [UnreadPage(*page) for page in found]

    def store(self, page_id: int, reading: Reading) -> None:
        data, observed_at = reading.data, None
        if data and isinstance(data.get("observed_at"), str):
            data, observed_at = data | {"observed_at": None}, data["observed_at"]
        text = compress(reading.markdown), compress(to_json_or_null(reading.files))
        fields = None if data is None else to_json(data), to_json_or_null(reading.sources)
        with self._db.transaction():
            self._db.execute("DELETE FROM page_readings WHERE page = ?", (page_id,))
            self._store_own(page_id, reading.by_line)
            parts = Sharing(self._db).store(page_id, reading.raw_sha256, text, fields)
            self._db.execute(
                "INSERT INTO page_readings (page, extractor, raw_sha256, markdown_sha256, title,"
                " errors, warnings, observed_at, text, fields)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (page_id, reading.extractor, reading.raw_sha256, reading.markdown_sha256,
                 reading.title, to_json_or_null(reading.errors), to_json_or_null(reading.warnings),
                 observed_at, *parts),
            )  # fmt: skip

    def inputs(self, page_id: int) -> dict[int, dict[str, str]]:
        """The input of each of the page's lines, as their rows show it."""
        query = "SELECT line, input FROM lines WHERE page = ? ORDER BY line"
        return {
            line: {name: mask_passwords(value) for name, value in from_json(other, {}).items()}
            for line, other in self._db.execute(query, (page_id,))
        }

    def _store_own(self, page_id: int, by_line: dict[int, OwnReading]) -> None:
        self._db.execute(
            "UPDATE lines SET own_reading = NULL WHERE page = ? AND own_reading IS NOT NULL",
            (page_id,),
        )
        for line, own in by_line.items():
            stored = [outcome_to_json(own.outcome), own.data, own.errors, own.warnings]
            query = "UPDATE lines SET own_reading = ? WHERE page = ? AND line = ?"
            self._db.execute(query, (to_json(stored), page_id, line))

    def files(self, page_id: int) -> dict[str, bytes]:
        """The page's other formats, by the end of their file name."""
        packed, screenshot = self._db.execute(
            "SELECT r.files, b.data FROM readings r JOIN pages p ON p.id = r.page"
            " JOIN attempts a ON a.id = p.attempt LEFT JOIN bodies b ON b.id = a.screenshot"
            " WHERE r.page = ?",
            (page_id,),
        ).get or (None, None)
        # The byte-order mark is what makes Excel read a CSV file as UTF-8.
        files = {
            ending: text.removeprefix("\ufeff").encode(
                "utf-8-sig" if ending.endswith(".csv") else "utf-8"
            )
            for ending, text in from_json(decompress(packed), {}).items()
        }
        return files | {FORMATS["screenshot"].file_ending(): screenshot} if screenshot else files
