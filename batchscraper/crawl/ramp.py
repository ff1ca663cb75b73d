"""The ramp: held pages are released in steps, within the page budget and the valid-row gate."""

import time
from collections import Counter

from batchscraper.compare.drift import find_drift
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.console import say
from batchscraper.export.report import sum_by
from batchscraper.ledger import Ledger
from batchscraper.ledger.tallies import Tally
from batchscraper.model.batch import StageResult
from batchscraper.model.reasons import Status


def advance(ledger: Ledger, batch: ActiveBatch) -> bool:
    """Call when all released pages are read. Returns whether the batch has more to do."""
    ramp = batch.stored.ramp
    sizes = () if ramp.is_skipped else batch.options.ramp
    done = ramp.released - ramp.released_before_round
    with ledger.transaction():
        passed = _check_stage(ledger, batch) if 0 < done <= len(sizes) else True
        if not ledger.pages.count(batch.id, "held", at_most=1):
            return False
        allowance = _allowance(ledger, batch)
        if not passed or allowance == 0:
            ledger.batches.stop(batch.stored, "pages" if passed else "gate")
            return True
        limits = [limit for limit in (allowance, *sizes[done : done + 1]) if limit]
        ramp.released += 1
        ledger.pages.release(batch.id, ramp.released, min(limits, default=None), done < len(sizes))
        ledger.batches.save_settings(batch.stored)
    return True


def shortfall(ledger: Ledger, batch: ActiveBatch) -> str | None:
    """What to tell the user if the finished batch is below min_valid_rate."""
    required = batch.options.required_valid_rate
    if required is None:
        return None
    if batch.stored.stop_reason == "gate":
        if any("drift" in last for last in batch.stored.ramp.results[-1:]):
            return "A stage gave much less than last time, so the batch was stopped."
        return f"A stage was below the valid-row rate of {required:.0%}, so the batch was stopped."
    by_status = sum_by(ledger.tallies.gated(batch.id), "status")
    valid, rows = by_status.get(Status.SUCCESS, 0), sum(by_status.values())
    if rows and valid / rows < required:
        return f"{valid:,} of {rows:,} rows are valid: {valid / rows:.1%}, below {required:.0%}."
    return None


def _allowance(ledger: Ledger, batch: ActiveBatch) -> int | None:
    if batch.options.max_pages is None:
        return None
    taken = ledger.pages.count_taken(batch.id) - batch.stored.ramp.pages_before_round
    return max(0, batch.options.max_pages - taken)


def _doubtful(ledger: Ledger, batch: ActiveBatch) -> list[Tally]:
    """The stage's pages that wait for their host's later ones, as the rows that they would be."""
    outcomes: Counter[tuple[str, str | None, str | None]] = Counter()
    for outcome, data in ledger.lookalikes.of_stage(batch.id, batch.stored.ramp.released):
        if outcome.status == Status.SUCCESS:
            outcome = batch.contract.validate(data, time.time())[0]
        outcomes[outcome.status.value, outcome.reason, outcome.queue] += 1
    return [Tally(*outcome, rows) for outcome, rows in outcomes.most_common()]


def _check_stage(ledger: Ledger, batch: ActiveBatch) -> bool:
    ramp = batch.stored.ramp
    if ramp.results and ramp.results[-1]["stage"] == ramp.released:
        return ramp.results[-1]["passed"]
    tallies = [t for t in ledger.tallies.gated(batch.id, ramp.released) if t.status != "pending"]
    tallies += _doubtful(ledger, batch)
    rows, valid = sum(tally.rows for tally in tallies), sum_by(tallies, "status").get("success", 0)
    rate = valid / rows if rows else 1.0
    result = StageResult(
        stage=ramp.released,
        rows=rows,
        valid=valid,
        by_reason=sum_by(tallies, "reason"),
        passed=rate >= (batch.options.required_valid_rate or 0),
    )
    # A host stops a batch once, so that `retry` can carry on where the site does have less.
    known = {host for earlier in ramp.results for host in earlier.get("drift", ())}
    if hosts := [d["host"] for d in find_drift(ledger, batch.stored) if d["host"] not in known]:
        result["drift"], result["passed"] = hosts, False
    ramp.results.append(result)
    ledger.batches.save_settings(batch.stored)
    reasons = "".join(f", {n / rows:.0%} {reason}" for reason, n in result["by_reason"].items())
    drift = ", but they give much less than last time" if hosts else ""
    say(f"Stage {ramp.released}: {valid:,} of {rows:,} rows valid ({rate:.0%}){reasons}{drift}.")
    return result["passed"]
