"""Recover rows of a batch: fetch them again (retry), or read them again (reprocess)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from batchscraper.contracts import load_contract, restore_contract
from batchscraper.crawl.console import say
from batchscraper.crawl.opening import change_options, check_can_fetch
from batchscraper.crawl.process import crawl
from batchscraper.crawl.run import Run
from batchscraper.ledger import Ledger
from batchscraper.ledger.reopening import Selection
from batchscraper.model.batch import Batch
from batchscraper.model.errors import ExitCode, InputError
from batchscraper.model.headers import check_header_hosts
from batchscraper.model.options import Options
from batchscraper.model.outcomes import REASONS, PageError, Queue
from batchscraper.model.secrets import require_secrets
from batchscraper.model.urls import parse_target
from batchscraper.operations.folders import locked_ledger

__all__ = ["Recovery", "Selection", "reopen_to_reprocess", "reopen_to_retry", "reprocess", "retry"]

_ADDED_TO = ("header", "allow_private")
_KNOWN_REASONS = sorted({reason for reasons in REASONS.values() for reason in reasons if reason})


@dataclass(frozen=True)
class Recovery:
    exit_code: ExitCode
    recovered: int  # rows that are successes now and were not
    lost: int  # rows that were successes and are not now


def retry(
    folder: Path, selection: Selection, overrides: Mapping[str, Any], settings: Mapping[str, Any]
) -> Recovery:
    with locked_ledger(folder) as ledger:
        batch = ledger.latest_batch()
        options = _options_to_retry(batch, overrides)
        require_secrets(batch.withheld, options)
        ledger.admission.admit_all(batch.id, Options.parse(batch.options).is_staged)
        check_header_hosts(options.headers, ledger.pages.has_several_hosts(batch.id))
        check_can_fetch(options, restore_contract(batch.contract))
        rows = reopen_to_retry(ledger, batch, selection, options, "ramp" in overrides)
        say(f"Fetching {rows:,} of the {batch.total:,} rows in {folder} again.")
        run = Run(ledger, options, ledger.batches.granted(batch))
        run.exported = run.add(batch)
        return _recover(run, batch, settings)


def reprocess(folder: Path, overrides: Mapping[str, Any], settings: Mapping[str, Any]) -> Recovery:
    with locked_ledger(folder) as ledger:
        batch = ledger.latest_batch()
        options = Options.parse(batch.options | dict(overrides))
        contract = load_contract(options.contract).stored if "contract" in overrides else None
        reopen_to_reprocess(ledger, batch, options, contract)
        say(f"Reading the stored pages in {folder} again, with no request.")
        run = Run(ledger, options)
        run.exported = run.add(batch, read_only=True)
        return _recover(run, batch, settings)


def _options_to_retry(batch: Batch, overrides: Mapping[str, Any]) -> Options:
    """The batch's own, overridden. Headers and private networks add to those it has."""
    stored, given = Options.parse(batch.options), Options.parse(overrides)
    added = {name: getattr(stored, name) + getattr(given, name) for name in _ADDED_TO}
    unique = {name: list(dict.fromkeys(values)) for name, values in added.items()}
    return Options.parse(batch.options | dict(overrides) | unique)


def reopen_to_retry(
    ledger: Ledger, batch: Batch, selection: Selection, options: Options, new_ramp: bool = False
) -> int:
    """Returns the number of rows that will be fetched again."""
    selection = _checked(selection)
    with ledger.transaction():
        rows = ledger.reopening.for_fetching(batch.id, selection, held=options.is_staged)
        if batch.finished_at or batch.stop_reason or new_ramp:
            batch.ramp.is_skipped = not new_ramp and batch.stop_reason != "gate"
            batch.ramp.released_before_round = batch.ramp.released
        ledger.batches.reopen(batch)
        change_options(ledger, batch, options, batch.contract)
        batch.ramp.pages_before_round = ledger.pages.count_taken(batch.id)
        ledger.batches.save_settings(batch)
    return rows


def reopen_to_reprocess(
    ledger: Ledger, batch: Batch, options: Options, contract: str | None
) -> None:
    """`contract` is a stored contract to take the place of the batch's own."""
    with ledger.transaction():
        ledger.reopening.for_reading(batch.id)
        ledger.batches.reopen(batch, batch.stop_reason)
        change_options(ledger, batch, options, contract or batch.contract)


def _recover(run: Run, batch: Batch, settings: Mapping[str, Any]) -> Recovery:
    exit_code = crawl({"run": run}, settings)
    return Recovery(exit_code, *run.ledger.reopening.changes(batch.id))


def _checked(selection: Selection) -> Selection:
    for kind, given, known in (
        ("queue", selection.queues, [queue.value for queue in Queue]),
        ("reason", selection.reasons, _KNOWN_REASONS),
    ):
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"Unknown {kind} {unknown[0]}; choose from {', '.join(known)}.")
    try:
        urls = [host if "://" in host else f"https://{host}" for host in selection.hosts]
        return replace(selection, hosts=[parse_target(url).host for url in urls])
    except PageError:
        raise InputError("A host to retry is no valid host name.") from None
