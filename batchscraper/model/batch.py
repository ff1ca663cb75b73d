"""A batch: one list, run once under one contract."""

from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict

from batchscraper.model.errors import InputError

PRUNED = "Its bodies and text were freed by prune --bodies-only; history and diff have its fields."


class StageResult(TypedDict):
    """The counts of one ramp stage, and whether it passed the gate."""

    stage: int
    rows: int
    valid: int
    by_reason: dict[str, int]
    passed: bool
    drift: NotRequired[list[str]]  # the hosts whose drift stopped it


@dataclass(slots=True)
class Ramp:
    """The progress of the stages and the page budget. A retry starts a new round of both."""

    released: int = 0  # stages so far, over all rounds
    released_before_round: int = 0
    pages_before_round: int = 0
    is_skipped: bool = False  # a retry needs no stages unless the gate stopped the batch
    results: list[StageResult] = field(default_factory=list)


@dataclass(slots=True)
class Batch:
    """A batch as the ledger stores it: its list, contract, options and progress."""

    name: str
    source: str  # where the list came from
    list_digest: str
    contract: str  # Contract.stored
    options: dict[str, Any]  # without secrets
    withheld: list[str] = field(default_factory=list)  # the names of the secrets left out
    urgent: bool = False  # goes ahead of other batches
    force: bool = False  # bypasses the cache
    id: int = 0
    uid: str = ""
    total: int = 0
    columns: list[str] = field(default_factory=list)  # of the entries' input
    created_at: float = 0.0
    active_at: float = 0.0
    finished_at: float | None = None
    wall_ms: int = 0
    stop_reason: str | None = None  # a reason of budget_exceeded
    waiting_for: str | None = None  # why it cannot go on just now, as a sentence
    pruned_at: float | None = None  # when its bodies and text were freed
    ramp: Ramp = field(default_factory=Ramp)
    feeds: dict[str, int] = field(default_factory=dict)  # where its rows start in appended feeds
    spider: str | None = None  # the name of the Scrapy spider that made it, if known

    def require_bodies(self, action: str) -> None:
        """Raises InputError if the batch was pruned. `action` completes "It cannot be ..."."""
        if self.pruned_at:
            raise InputError(f"{self.uid} cannot be {action}. {PRUNED}")
