"""The summary that a command prints: what failed, and what to do next."""

import re
import shlex

from batchscraper.compare.drift import find_drift
from batchscraper.contracts import restore_contract
from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.export.report import Report
from batchscraper.ledger import Ledger
from batchscraper.ledger.lock import is_served
from batchscraper.model.batch import Batch
from batchscraper.model.options import Options
from batchscraper.model.reasons import Queue, Status
from batchscraper.model.terminal import without_controls

_ALLOW_PRIVATE = re.compile(r"--allow-private ([0-9a-f.:/,]+?)\.?$")
_MAX_ADDRESSES = 100
_MAX_WARNINGS = 3
# Without a full report, as for `status`, drift is sought only where that takes about a second.
_MAX_ROWS_TO_COMPARE = 20_000


def summarize(ledger: Ledger, batch: Batch, report: Report) -> str:
    total = report["requested"]
    warnings = report.get("warnings")
    if warnings is None:
        is_quick = batch.finished_at and batch.total <= _MAX_ROWS_TO_COMPARE
        warnings = find_drift(ledger, batch) if is_quick else []
    lines = [f"Warning: {warning['message']}" for warning in warnings[:_MAX_WARNINGS]]
    if more := warnings[_MAX_WARNINGS:]:
        lines.append(f"Warning: and {len(more):,} more, in report.json.")
    lines += [
        f"{total:,} {'row' if total == 1 else 'rows'}: {report['succeeded']:,} succeeded, "
        f"{report['failed']:,} failed, {report['pending']:,} pending, "
        f"in {report['wall_ms'] / 1000:,.1f} s."
    ]
    failures = [tally for tally in ledger.tallies.outcomes(batch.id) if tally.reason]
    width = max((len(f"{tally.rows:,}") for tally in failures), default=0)
    for tally in failures:
        queue = f" ({tally.queue} queue)" if tally.queue else ""
        lines.append(f"  {tally.rows:>{width},} {tally.status}: {tally.reason}{queue}")
    if report["pending"] and batch.waiting_for:
        lines.append(batch.waiting_for)
    if not is_served(ledger.folder):
        folder = shlex.quote(str(ledger.folder))
        lines.append(f"To see every row in a browser: batchscraper serve {folder}")
    if steps := _next_steps(ledger, batch, report):
        lines += ["Next:", *(f"  {step}" for step in steps)]
    return "\n".join(without_controls(line) for line in lines)


def _next_steps(ledger: Ledger, batch: Batch, report: Report) -> list[str]:
    folder, by_queue = ledger.folder, report["by_queue"]
    is_shown = not ledger.submissions.of(batch.id) and batch.id == ledger.latest_batch().id
    out = shlex.quote(str(folder)) + ("" if is_shown else f" --batch {batch.uid}")
    faults = report["by_reason"].get("internal_error", 0)
    private = report["by_reason"].get("private_address", 0)
    to_fix = by_queue.get(Queue.PARSING, 0) + by_queue.get(Queue.QUALITY, 0) - faults
    to_retry = by_queue.get(Queue.DELIVERY, 0) + report["by_status"].get(Status.BUDGET_EXCEEDED, 0)
    steps = []
    if restore_contract(batch.contract).max_changes and (
        moved := ledger.last_good.count_breaches(batch.id)
    ):
        steps.append(
            f"{moved:,} moved by more than max_change; if the site is right: "
            f"batchscraper reprocess {out} --accept all"
        )
        to_fix -= ledger.last_good.count_breaches(batch.id, Queue.QUALITY)
    if conflicts := report["by_reason"].get("price_conflict", 0):
        steps.append(
            f"{conflicts:,} with a price in doubt; look at the pages in "
            f"{folder / 'queues' / 'quality.csv' if is_shown else 'the quality queue'}, "
            "and correct the URL or give the price a selector."
        )
        to_fix -= conflicts
    if lists := report["by_reason"].get("not_a_product", 0):
        steps.append(f"{lists:,} with a list of products: --contract listing reads their items.")
    if to_fix:
        steps.append(
            f"{to_fix:,} to read again, with no fetch, once the contract is fixed: "
            f"batchscraper reprocess {out} --contract {_contract_argument(batch)}"
        )
    if faults:
        steps.append(
            f"{faults:,} met a fault in the program: batchscraper retry {out} "
            "--reason internal_error"
        )
    if to_retry:
        steps.append(f"{to_retry:,} to fetch again: batchscraper retry {out}")
    if private:
        addresses = _private_addresses(ledger, batch)
        # Only that advice names a whole network.
        condition = "you use a fake-IP VPN" if "/" in addresses else "those are yours"
        steps.append(
            f"{private:,} at private addresses; if {condition}: batchscraper retry {out} "
            f"--reason private_address --allow-private {addresses}"
        )
    if batch.withheld and (to_retry or private or faults):
        steps.append(f"A retry needs the secrets again: {', '.join(batch.withheld)}.")
    if is_shown and (to_review := by_queue.get(Queue.COLLECTION)):
        steps.append(f"{to_review:,} to review in the list: {folder / 'queues' / 'collection.csv'}")
    return steps


def _contract_argument(batch: Batch) -> str:
    contract = Options.parse(batch.options).contract
    return "CONTRACT" if contract in BUILT_IN else shlex.quote(contract)


def _private_addresses(ledger: Ledger, batch: Batch) -> str:
    addresses: set[str] = set()
    for detail in ledger.tallies.details(batch.id, "private_address"):
        for advised in _ALLOW_PRIVATE.findall(detail):
            addresses.update(advised.split(","))
        if len(addresses) >= _MAX_ADDRESSES:
            break
    return ",".join(sorted(addresses))
