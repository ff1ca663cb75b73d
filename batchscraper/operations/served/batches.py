"""Operations on submitted batches: status, list, cancel, retry and reprocess."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from batchscraper.contracts import restore_contract
from batchscraper.crawl.daemon.compatibility import why_incompatible
from batchscraper.export.report import Report, build_counts
from batchscraper.ledger import Ledger
from batchscraper.ledger.outbox import Event
from batchscraper.ledger.reopening import Selection
from batchscraper.ledger.submissions import Submission
from batchscraper.model.batch import Batch
from batchscraper.model.options import Options
from batchscraper.operations.reopen import reopen_if_any, reopen_to_reprocess
from batchscraper.operations.served.errors import ConflictError, NotFoundError
from batchscraper.operations.served.policy import ContractChoice, Policy

__all__ = ["BatchStatus", "Selection", "cancel", "find", "newest", "reprocess", "retry", "status"]

_MAX_ASK_AGAIN_SECONDS = 30
# A crawler notes its activity on a batch every few seconds.
_UNATTENDED_SECONDS = 15
_MAX_REMEMBERED = 1000
# Counting reads every line, and a dashboard asks every second. A finished batch does not change.
_counts_of_finished: dict[tuple[str, float], tuple[Report, int]] = {}


@dataclass(frozen=True)
class BatchStatus:
    """A batch with its counts and, while it is unfinished, the reason why it waits."""

    batch: Batch
    counts: Report  # as in report.json
    retried: int  # pages that took more than one attempt
    submission: Submission
    event: Event | None  # the last one for its webhook
    waiting_for: str | None = None
    ask_again_seconds: int | None = None


def find(ledger: Ledger, uid: str) -> Batch:
    if uid.isascii() and (batch := ledger.batches.named(uid)):
        return batch
    raise NotFoundError(
        "batch_not_found", f"There is no batch {uid[:80]!a}; it may be past its retention."
    )


def is_finished(ledger: Ledger, uid: str) -> bool:
    return find(ledger, uid).finished_at is not None


def status(ledger: Ledger, uid: str) -> BatchStatus:
    with ledger.snapshot():
        return _status(ledger, find(ledger, uid))


def newest(ledger: Ledger, cursor: int | None, limit: int) -> tuple[list[BatchStatus], int | None]:
    """Batches, newest first, and the cursor for older ones if there are any."""
    with ledger.snapshot():
        found = ledger.batches.newest(cursor, limit + 1)
        following = found[limit - 1].id if len(found) > limit else None
        return [_status(ledger, batch) for batch in found[:limit]], following


def newest_stored(ledger: Ledger, cursor: int | None, limit: int) -> list[Batch]:
    """Batches without their counts, which take long for a long list."""
    return ledger.batches.newest(cursor, limit)


def cancel(ledger: Ledger, uid: str) -> BatchStatus:
    """Rows that are done stay. The crawler ends the rest as budget_exceeded, cancelled."""
    with ledger.durable_transaction():
        batch = find(ledger, uid)
        if not batch.finished_at:
            ledger.batches.stop(batch, "cancelled")
    return status(ledger, uid)


def retry(
    ledger: Ledger, policy: Policy, uid: str, selection: Selection, lane: str | None = None
) -> int:
    """Returns the number of rows that will be fetched again. `lane` becomes the batch's own."""
    overrides = {"lane": policy.batch_options({"lane": lane}).lane} if lane else {}
    return reopen_if_any(ledger, lambda: _to_reopen(ledger, policy, uid), selection, overrides)


def reprocess(
    ledger: Ledger,
    policy: Policy,
    uid: str,
    choice: ContractChoice,
    params: Mapping[str, Any],
    accept: Collection[int] | None = None,
) -> None:
    """Read the stored pages again, under the batch's contract or another. Nothing is fetched."""
    contract = None if choice is None else policy.contract(choice).stored
    given = {name: value for name, value in params.items() if value is not None}
    with ledger.durable_transaction():
        batch = _to_reopen(ledger, policy, uid)
        if restore_contract(contract or batch.contract).model_fields:
            batch.stop_reason = None  # a stopped batch asks no model; it has nothing left to fetch
        reopen_to_reprocess(ledger, batch, Options.parse(batch.options | given), contract, accept)


def _to_reopen(ledger: Ledger, policy: Policy, uid: str) -> Batch:
    batch = find(ledger, uid)
    # The crawler is working on an unfinished batch, and would overwrite any change to it.
    if not batch.finished_at:
        raise ConflictError(
            "batch_in_progress", f"{uid} is not finished; wait for it, or cancel it first."
        )
    if why := why_incompatible(ledger, batch, policy.options):
        raise ConflictError("batch_not_runnable", f"This service cannot reopen {uid}. {why}")
    return batch


def _status(ledger: Ledger, batch: Batch) -> BatchStatus:
    counts, retried = _counts(ledger, batch)
    submission = ledger.submissions.of(batch.id) or Submission()
    if batch.finished_at:
        event = ledger.outbox.latest(batch.id)
        return BatchStatus(batch, counts, retried, submission, event)
    why, seconds = _wait(ledger, batch, counts["pending"])
    seconds = min(max(seconds, 1), _MAX_ASK_AGAIN_SECONDS)
    return BatchStatus(batch, counts, retried, submission, None, why, round(seconds))


def _counts(ledger: Ledger, batch: Batch) -> tuple[Report, int]:
    key = (batch.uid, batch.finished_at or 0.0)
    if known := _counts_of_finished.get(key):
        return known
    counted = build_counts(ledger, batch), ledger.lookups.count_retried(batch.id)
    if batch.finished_at:
        if len(_counts_of_finished) >= _MAX_REMEMBERED:
            _counts_of_finished.clear()
        _counts_of_finished[key] = counted
    return counted


def _wait(ledger: Ledger, batch: Batch, pending: int) -> tuple[str, float]:
    """Why the batch is not finished, and a guess at the seconds until it is."""
    now, done = time.time(), batch.total - pending
    if batch.waiting_for and not batch.stop_reason:
        return batch.waiting_for, _MAX_ASK_AGAIN_SECONDS
    if now - batch.active_at > _UNATTENDED_SECONDS:
        return "No crawler is on it yet: one is starting, or a command has locked the folder.", 5
    if batch.stop_reason:
        return f"It was stopped ({batch.stop_reason}), and its last rows are being written.", 1
    seconds = pending * batch.wall_ms / 1000 / done if done else pending / 4
    left = f"Rows still to come: {pending:,} of {batch.total:,}."
    if postponed := ledger.lookups.next_retry(batch.id, now):
        pause, cause = postponed.until - now, (postponed.outcome.detail or "").partition(";")[0]
        again = f"{postponed.host} is asked again in {pause:.0f} s: {cause.rstrip('.')}."
        return f"{left} {again}", max(seconds, pause)
    if asking := ledger.pages.count(batch.id, "asking"):
        return f"{left} Pages that wait for the model's answer: {asking:,}.", seconds
    return f"{left} Requests to each host are rate-limited.", seconds
