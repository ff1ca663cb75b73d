"""The last good values of a page, which the rule `max_change` compares with.

Each page keeps those that it was compared with, so they outlive the batches that `prune` drops.
"""

from collections.abc import Collection, Mapping
from itertools import islice

from batchscraper.contracts import restore_contract
from batchscraper.contracts.max_change import CODE, breaches, watched
from batchscraper.ledger.database import Queries
from batchscraper.ledger.rows import Rows
from batchscraper.ledger.values import from_json, to_json, to_json_or_null
from batchscraper.model.batch import Batch
from batchscraper.model.errors import InputError
from batchscraper.model.reasons import Status

_EARLIER = """
SELECT o.last_good, o.accepted, l.line IS NOT NULL, l.errors, r.data FROM pages p
    CROSS JOIN pages o ON o.hash = p.hash AND o.batch < p.batch AND o.url IS NOT NULL
    LEFT JOIN lines l ON l.batch = o.batch
        AND l.line = (SELECT min(line) FROM lines WHERE page = o.id AND status = 'success')
    LEFT JOIN readings r ON r.page = o.id
WHERE p.id = ? ORDER BY o.batch DESC
"""
_BREACHES = f"""
FROM lines l WHERE l.batch = ? AND l.errors IS NOT NULL
    AND EXISTS (SELECT 1 FROM json_each(l.errors) WHERE value ->> 'code' = '{CODE}')
"""
# A category page meets new items every day; those not seen for longest are forgotten.
_MAX_VALUES = 2_000

Values = dict[str, float]


class LastGood(Queries):
    """Finds what a page's numbers were when it was last a success, or what the user accepted."""

    def of(self, batch_id: int, line: int, limits: Mapping[str, str]) -> Values:
        page_id, kept, accepted = self._db.execute(
            "SELECT id, last_good, accepted FROM pages"
            " WHERE id = (SELECT page FROM lines WHERE batch = ? AND line = ?)",
            (batch_id, line),
        ).get
        values = _first_of(self._earlier(page_id, limits), from_json(kept, {}))
        if (text := to_json_or_null(dict(islice(values.items(), _MAX_VALUES)))) != kept:
            self._db.execute("UPDATE pages SET last_good = ? WHERE id = ?", (text, page_id))
        return _first_of(from_json(accepted, {}), values)

    def check_merged(self, batch: Batch) -> None:
        """Apply the rule to rows that were made without this ledger's earlier batches."""
        contract = restore_contract(batch.contract)
        for row, *_ in Rows(self._db).in_list_order(batch) if contract.max_changes else ():
            last_good = self.of(batch.id, row["line"], contract.max_changes)
            data = row["data"] or {}
            if row["status"] != Status.SUCCESS or not breaches(
                contract.max_changes, data, last_good
            ):
                continue
            # As of time 0, so that max_age stays as it was judged.
            outcome, notes = contract.validate(data, 0, row["input"], last_good)
            errors = row["errors"] + [note for note in notes if note not in row["errors"]]
            self._db.execute(
                "UPDATE lines SET (status, reason, detail, queue, errors) = (?1, ?2, ?3, ?4, ?5),"
                " once_failed = once_failed OR ?4 IS NOT NULL WHERE batch = ?6 AND line = ?7",
                (outcome.status, outcome.reason, outcome.detail, outcome.queue, to_json(errors),
                 batch.id, row["line"]),
            )  # fmt: skip

    def count_breaches(self, batch_id: int, queue: str | None = None) -> int:
        """The rows that break the rule, or those of them that are in this queue."""
        query = f"SELECT count(*) {_BREACHES} AND (?2 IS NULL OR l.queue = ?2)"
        return int(self._db.execute(query, (batch_id, queue)).get)

    def accept(self, batch_id: int, lines: Collection[int], limits: Mapping[str, str]) -> None:
        """Take the values of these lines, or of all, as good. Raises InputError."""
        pages = dict(self._db.execute(f"SELECT l.line, l.page {_BREACHES}", (batch_id,)))
        if other := [line for line in lines if line not in pages]:
            raise InputError(f"Line {other[0]} does not break max_change; nothing was accepted.")
        for page_id in {pages[line] for line in lines or pages}:
            data = self._db.execute("SELECT data FROM readings WHERE page = ?", (page_id,)).get
            values = {each.key: each.value for each in watched(limits, from_json(data, {}))}
            query = "UPDATE pages SET accepted = ? WHERE id = ?"
            self._db.execute(query, (to_json(values), page_id))

    def _earlier(self, page_id: int, limits: Mapping[str, str]) -> Values:
        """A value that was null on a good day, as a sold-out price is, is sought further back."""
        values: Values = {}
        found = self._db.execute(_EARLIER, (page_id,))
        for kept, accepted, is_success, errors, data in found:
            bad = {note["path"] for note in from_json(errors, [])}
            numbers = watched(limits, from_json(data, {})) if is_success else ()
            good = {each.key: each.value for each in numbers if each.path not in bad}
            values = _first_of(values, good, from_json(accepted, {}), from_json(kept, {}))
            if kept:
                found.close()
                break
        return values


def _first_of(*sources: Values) -> Values:
    values: Values = {}
    for source in sources:
        for key, value in source.items():
            values.setdefault(key, value)
    return values
