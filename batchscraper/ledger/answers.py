"""A language model's stored answers, so that no question is asked twice."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import from_json, outcome_to_json, to_json
from batchscraper.model.outcomes import Outcome


class LlmPage(NamedTuple):
    """A page that waits for a language model."""

    id: int
    raw_sha256: str
    may_fetch: bool  # False for one that is only being read again


class Answers(Queries):
    """Stores a model's answers, and finds the pages that wait for one."""

    def await_model(self, page_id: int, outcome: Outcome) -> None:
        self._db.execute(
            "UPDATE pages SET state = 'asking', outcome = ? WHERE id = ?",
            (outcome_to_json(outcome), page_id),
        )

    def waiting(self, batch_id: int, count: int, skip: Collection[int]) -> list[LlmPage]:
        found = self._db.execute(
            "SELECT id, raw_sha256, may_fetch FROM pages JOIN readings ON page = id WHERE batch = ?"
            " AND state = 'asking' AND id NOT IN (SELECT value FROM json_each(?)) LIMIT ?",
            (batch_id, to_json(list(skip)), count),
        )
        return [LlmPage(*page) for page in found]

    def give_up(self, batch_id: int, outcome: Outcome, skip: Collection[int]) -> None:
        """End the waiting pages, but for those that are only being read again."""
        waiting = (
            "SELECT id FROM pages WHERE batch = ?1 AND state = 'asking' AND may_fetch"
            " AND id NOT IN (SELECT value FROM json_each(?2))"
        )
        values = (batch_id, to_json(list(skip)))
        with self._db.transaction():
            self._db.execute(f"UPDATE lines SET ready = 1 WHERE page IN ({waiting})", values)
            self._db.execute(
                f"UPDATE pages SET state = 'settled', outcome = ?3 WHERE id IN ({waiting})",
                (*values, outcome_to_json(outcome)),
            )

    def known(self, batch_id: int, raw_sha256: str, model: str) -> dict[str, Any]:
        """The batch's answers about a body. This model's answers to other batches are copied."""
        self._db.execute(
            "INSERT OR IGNORE INTO answers SELECT ?, raw_sha256, question, model, answer"
            " FROM answers WHERE raw_sha256 = ? AND model = ?",
            (batch_id, raw_sha256, model),
        )
        found = self._db.execute(
            "SELECT question, answer FROM answers WHERE raw_sha256 = ? AND batch = ?",
            (raw_sha256, batch_id),
        )
        return {question: from_json(answer) for question, answer in found}

    def store(self, batch_id: int, raw_sha256: str, model: str, answers: Mapping[str, Any]) -> None:
        with self._db.transaction():
            self._db.executemany(
                "INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?)",
                [
                    (batch_id, raw_sha256, key, model, to_json(answer))
                    for key, answer in answers.items()
                ],
            )
