"""report.json: a batch's counts and rates."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

import orjson

from batchscraper.compare.drift import find_drift
from batchscraper.contracts import restore_contract
from batchscraper.ledger import Ledger
from batchscraper.ledger.tallies import Tally
from batchscraper.model.batch import Batch
from batchscraper.model.capture import iso_time
from batchscraper.model.reasons import Status

Report = dict[str, Any]


def build_counts(ledger: Ledger, batch: Batch) -> Report:
    """The part of the report that is quick to get while the batch runs."""
    tallies = ledger.tallies.outcomes(batch.id)
    by_status = sum_by(tallies, "status")
    succeeded, pending = by_status.get(Status.SUCCESS, 0), by_status.get(Status.PENDING, 0)
    contract = restore_contract(batch.contract)
    return {
        "batch": batch.uid,
        "list": batch.name,
        "contract": contract.name,
        "schema_version": contract.schema_version,
        "created_at": iso_time(batch.created_at),
        "finished_at": batch.finished_at and iso_time(batch.finished_at),
        "stopped_by": batch.stop_reason,
        "waiting_for": batch.waiting_for,
        "wall_ms": batch.wall_ms,
        "requested": batch.total,
        "succeeded": succeeded,
        "failed": sum(by_status.values()) - succeeded - pending,
        "pending": pending,
        "by_status": by_status,
        "by_reason": sum_by(tallies, "reason"),
        "by_queue": sum_by(tallies, "queue"),
        "valid_row_rate": _rate(succeeded, batch.total),
    }


def build_report(ledger: Ledger, batch: Batch) -> Report:
    """The whole report except by_host, which can have millions of keys: see hosts()."""
    # The warnings go first: every count can look good beside them.
    return {"warnings": find_drift(ledger, batch)} | build_rates(ledger, batch)


def build_rates(ledger: Ledger, batch: Batch) -> Report:
    """The report without its warnings, which take much longer to find."""
    contract = restore_contract(batch.contract)
    parsed, filled = ledger.tallies.fields_filled(batch.id, contract.fields)
    once_failed, recovered = ledger.tallies.recovery(batch.id)
    return build_counts(ledger, batch) | {
        "required_field_completion": _required_completion(ledger, batch, parsed, filled),
        "duplicate_rate": _rate(ledger.duplicates.count(batch.id), batch.total),
        "recovery_rate": _rate(recovered, once_failed),
        "by_field": {field: _rate(count, parsed) for field, count in filled.items()},
        "stages": batch.ramp.results,
    }


def hosts(ledger: Ledger, batch: Batch) -> Iterator[tuple[str, dict[str, int]]]:
    """Each host with its rows by status."""
    for host, counts in groupby(ledger.tallies.by_host(batch.id), key=itemgetter(0)):
        yield host, {status: rows for _, status, rows in counts}


def write_report(
    file: IO[bytes], report: Report, by_host: Iterable[tuple[str, dict[str, int]]]
) -> None:
    file.write(orjson.dumps(report, option=orjson.OPT_INDENT_2).removesuffix(b"\n}"))
    file.write(b',\n  "by_host": {')
    for index, (host, counts) in enumerate(by_host):
        separator = b"," if index else b""
        file.write(b"%b\n    %b: %b" % (separator, orjson.dumps(host), orjson.dumps(counts)))
    file.write(b"\n  }\n}\n")


def sum_by(tallies: Iterable[Tally], key: str) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for tally in tallies:
        if name := getattr(tally, key):
            counts[name] += tally.rows
    return dict(counts.most_common())


def _required_completion(
    ledger: Ledger, batch: Batch, parsed: int, filled: dict[str, int]
) -> float | None:
    contract = restore_contract(batch.contract)
    wanted = parsed * len(contract.required)
    if all(filled.get(field) == parsed for field in contract.required):
        return _rate(parsed, parsed)
    # Only the contract knows which rows may go without a field, such as a range without a price.
    missing = sum(len(contract.missing(data)) for data in ledger.tallies.parsed_data(batch.id))
    return _rate(wanted - missing, wanted)


def _rate(part: int, whole: int) -> float | None:
    return part / whole if whole else None
