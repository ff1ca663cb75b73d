"""Judging entries: each line gets its page, which its duplicates share.

This is done a slice at a time, so that a long list is being fetched long before it is all judged.
"""

from typing import Any

from batchscraper.ledger.database import Table
from batchscraper.ledger.values import outcome_to_json
from batchscraper.model.outcomes import Outcome, PageError, rejected
from batchscraper.model.urls import Target, parse_target

_NOT_ELIGIBLE = rejected("not_eligible", "The list marks this entry as not eligible.")


class Admission(Table):
    def is_complete(self, batch_id: int) -> bool:
        return self._admitted_through(batch_id) is None

    def admit(self, batch_id: int, count: int, held: bool) -> set[str]:
        """Judge the next lines, and return their hosts. Held pages wait for a stage to begin."""
        hosts = set()
        with self._db.transaction():
            lines: list[Any] = self._db.execute(
                "SELECT line, url, eligible FROM lines WHERE batch = ? AND line > ?"
                " ORDER BY line LIMIT ?",
                (batch_id, self._admitted_through(batch_id), count),
            ).fetchall()
            links = []
            for line, url, eligible in lines:
                target, refusal = _judge(url, eligible)
                if target and not refusal:
                    hosts.add(target.host)
                    page, settled = self._page_for(batch_id, line, target, held)
                else:
                    page, settled = self._rejected_page(batch_id, line, target, refusal), True
                links.append((page, settled, batch_id, line))
            self._db.executemany(
                "UPDATE lines SET page = ?, ready = ? WHERE batch = ? AND line = ?", links
            )
            through = lines[-1][0] if len(lines) == count else None
            self._db.execute(
                "UPDATE batches SET admitted_through = ? WHERE id = ?", (through, batch_id)
            )
        return hosts

    def admit_all(self, batch_id: int, held: bool) -> None:
        while not self.is_complete(batch_id):
            self.admit(batch_id, 20_000, held)

    def _admitted_through(self, batch_id: int) -> int | None:
        query = "SELECT admitted_through FROM batches WHERE id = ?"
        line: int | None = self._db.execute(query, (batch_id,)).get
        return line

    def _page_for(self, batch_id: int, line: int, target: Target, held: bool) -> tuple[int, bool]:
        # One line written with https keeps the page from falling back to http for all.
        page, state = self._db.execute(
            "INSERT INTO pages (batch, first_line, url, scheme_guessed, host, normalized_url, hash,"
            " state) VALUES (?, ?, ?, ?, ?, ?, unhex(?), ?)"
            " ON CONFLICT DO UPDATE SET scheme_guessed = scheme_guessed AND excluded.scheme_guessed"
            " RETURNING id, state",
            (batch_id, line, target.url, target.scheme_guessed, target.host, target.normalized,
             target.hash, "held" if held else "queued"),
        ).get  # fmt: skip
        return page, state == "settled"

    def _rejected_page(
        self, batch_id: int, line: int, target: Target | None, refusal: Outcome | None
    ) -> int:
        assert refusal
        key = (target.host, target.normalized, target.hash) if target else (None, None, None)
        self._db.execute(
            "INSERT INTO pages (batch, first_line, scheme_guessed, host, normalized_url, hash,"
            " state, outcome) VALUES (?, ?, 0, ?, ?, unhex(?), 'settled', ?)",
            (batch_id, line, *key, outcome_to_json(refusal)),
        )
        return self._db.last_insert_rowid()


def _judge(url: str, eligible: bool) -> tuple[Target | None, Outcome | None]:
    try:
        return parse_target(url), None if eligible else _NOT_ELIGIBLE
    except PageError as error:
        return None, error.outcome if eligible else _NOT_ELIGIBLE
