"""Copying the batches of a list's shards into one batch of another ledger.

Records stream from one connection to the other, in one transaction. Columns and references are
read from the schema.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import apsw

from batchscraper.ledger.database import Database, Queries
from batchscraper.ledger.sharing import Sharing
from batchscraper.model.batch import Batch
from batchscraper.model.errors import InputError

if TYPE_CHECKING:
    from batchscraper.ledger import Ledger

_PAGES = "SELECT id FROM pages WHERE batch = :batch"
# A page may pin an attempt that was made for an earlier batch.
_ATTEMPTS = f"page IN ({_PAGES}) OR id IN (SELECT attempt FROM pages WHERE batch = :batch)"
_LAST_SEQ = "SELECT last_seq FROM batches WHERE id = ?"
_WITH_IDS = ("pages", "attempts", "bodies", "texts", "field_sets")
# Numbered like a reference, though the schema declares none: what they name may have been pruned.
_UNDECLARED = {"page": "pages", "plain_attempt": "attempts", "seq": "seq"}


class Merging(Queries):
    """Copies batches from other ledgers into one batch of this one."""

    def join(self, whole: Batch, parts: Iterable[tuple["Ledger", Batch]]) -> None:
        """Copy the parts into `whole`, which the caller's transaction has created empty."""
        for source, part in parts:
            self._copy(source.merging._db, part, whole)
        # An attempt of an earlier batch passes to the page that pins it, to be pruned with it.
        self._db.execute(
            "UPDATE attempts SET page = p.id FROM pages p"
            " WHERE p.batch = ? AND p.cached AND p.attempt = attempts.id",
            (whole.id,),
        )
        Sharing(self._db).share_batch(whole.id)
        whole.columns = self._columns(whole)
        self._db.execute(
            "UPDATE batches SET uid = ?, total = ?, created_at = ?, wall_ms = ?, stop_reason = ?,"
            " admitted_through = NULL WHERE id = ?",
            (whole.uid, whole.total, whole.created_at, whole.wall_ms, whole.stop_reason, whole.id),
        )

    def _copy(self, source: Database, part: Batch, whole: Batch) -> None:
        shifts = {table: self._last_id(table) for table in _WITH_IDS}
        shifts["batches"] = whole.id - part.id
        shifts["seq"] = self._db.execute(_LAST_SEQ, (whole.id,)).get
        for table, condition in records_of_a_batch(source).items():
            targets = _targets(source, table)
            values = [
                f"{column} + {shifts[target]}" if target else column
                for column, target in targets.items()
            ]
            records: Iterable[Any] = source.execute(
                f"SELECT {', '.join(values)} FROM {table} WHERE {condition}", {"batch": part.id}
            )
            # Two shards may have asked a model the same about the same body.
            verb = "INSERT OR IGNORE" if table == "answers" else "INSERT"
            marks = ", ".join("?" * len(targets))
            try:
                self._db.executemany(
                    f"{verb} INTO {table} ({', '.join(targets)}) VALUES ({marks})", records
                )
            except apsw.ConstraintError:
                raise shards_disagree() from None
        self._db.execute(
            "UPDATE batches SET last_seq = last_seq + ? WHERE id = ?",
            (source.execute(_LAST_SEQ, (part.id,)).get, whole.id),
        )

    def _last_id(self, table: str) -> int:
        """The highest id ever used in the table, as a deleted one may still be referred to."""
        last: int = self._db.execute(
            f"SELECT max(coalesce((SELECT max(id) FROM {table}), 0),"
            " coalesce((SELECT seq FROM sqlite_sequence WHERE name = ?), 0))",
            (table,),
        ).get
        return last

    def _columns(self, whole: Batch) -> list[str]:
        """The list's other columns, in the order of first appearance, as after a single run."""
        found: Iterable[Any] = self._db.execute(
            "SELECT key FROM lines, json_each(input) WHERE batch = ? ORDER BY line", (whole.id,)
        )
        return list(dict.fromkeys(name for (name,) in found))


def shards_disagree() -> InputError:
    return InputError(
        "The shards do not add up to the list: they were cut by different public suffix lists. "
        "Install the same tldextract on every machine, and run them again."
    )


def records_of_a_batch(db: Database) -> dict[str, str]:
    """The tables that are copied, each with the condition that finds a batch's records."""
    bodies = " UNION ".join(
        f"SELECT {column} FROM attempts WHERE {_ATTEMPTS}"
        for column, target in _targets(db, "attempts").items()
        if target == "bodies"
    )
    return {
        "lines": "batch = :batch",
        "pages": "batch = :batch",
        "attempts": _ATTEMPTS,
        "bodies": f"id IN ({bodies})",
        "page_readings": f"page IN ({_PAGES})",
        "texts": f"id IN (SELECT text FROM page_readings WHERE page IN ({_PAGES}))",
        "field_sets": f"id IN (SELECT fields FROM page_readings WHERE page IN ({_PAGES}))",
        "answers": "batch = :batch",
    }


def _targets(db: Database, table: str) -> dict[str, str | None]:
    """Each column, with the numbering that its values belong to, if any."""
    references: Iterable[Any] = db.execute(
        'SELECT "from", "table" FROM pragma_foreign_key_list(?)', (table,)
    )
    numbered = {"id": table} | _UNDECLARED | dict(references)
    columns: Iterable[Any] = db.execute("SELECT name FROM pragma_table_info(?)", (table,))
    return {name: numbered.get(name) for (name,) in columns}
