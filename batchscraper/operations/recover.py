"""Recover rows of a batch: fetch them again (retry), or read them again (reprocess)."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from batchscraper.contracts import load_contract, restore_contract
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.console import say
from batchscraper.crawl.llm.endpoint import require_model
from batchscraper.crawl.opening import change_options, check_can_fetch
from batchscraper.crawl.plan import Plan
from batchscraper.crawl.process import crawl_plan
from batchscraper.crawl.project import Project, current_project
from batchscraper.crawl.ramp import shortfall
from batchscraper.crawl.setting_options import with_default_headers
from batchscraper.export.report import build_counts
from batchscraper.export.summary import summarize
from batchscraper.ledger import Ledger
from batchscraper.ledger.reopening import Selection
from batchscraper.model.batch import Batch
from batchscraper.model.errors import ExitCode, InputError
from batchscraper.model.headers import check_header_hosts
from batchscraper.model.options import Options, options_with
from batchscraper.model.outcomes import PageError
from batchscraper.model.reasons import REASON_NAMES, Queue
from batchscraper.model.secrets import require_secrets
from batchscraper.model.traits import Trait
from batchscraper.model.urls import parse_target
from batchscraper.operations.folders import lock_or_share
from batchscraper.operations.handover import await_service, check_handover
from batchscraper.operations.trial import changed_contract_file

__all__ = ["Recovery", "Selection", "reopen_to_reprocess", "reopen_to_retry", "reprocess", "retry"]


@dataclass(frozen=True)
class Recovery:
    """The result of a retry or a reprocess."""

    exit_code: ExitCode
    recovered: int  # rows that are successes now and were not
    lost: int  # rows that were successes and are not now


class NothingToRetryError(Exception):
    """Rolls a reopening back, so that the batch does not finish a second time."""


def retry(
    folder: Path,
    selection: Selection,
    overrides: Mapping[str, Any],
    settings: Mapping[str, Any],
    uid: str | None = None,
) -> Recovery:
    with Ledger(folder) as ledger, lock_or_share(folder) as is_served:
        batch = ledger.batch(uid)
        if is_served:
            return _retry_in_service(ledger, batch, selection, overrides, settings)
        project = current_project(batch.spider)
        options = _options_to_retry(batch, overrides)
        options = with_default_headers(options, project.crawl_settings(settings))
        require_secrets(batch.withheld, options)
        ledger.admission.admit_all(batch.id, Options.parse(batch.options).is_staged)
        check_header_hosts(options.headers, ledger.pages.has_several_hosts(batch.id))
        check_can_fetch(options, restore_contract(batch.contract))
        own, withheld = batch.options, batch.withheld
        with ledger.transaction():
            rows = reopen_to_retry(ledger, batch, selection, options, "ramp" in overrides)
            plan = Plan(ledger, options, ActiveBatch(batch), ledger.batches.granted(batch))
            # The run has taken its options; the batch goes back to its own.
            lasting = options.model_dump(
                mode="json", include={*options_with(Trait.LASTING)} & {*overrides}
            )
            batch.options, batch.withheld = own | lasting, withheld
            ledger.batches.save_settings(batch)
        say(_retry_message(ledger, batch, rows, selection))
        _warn_of_changed_contract(folder, batch)
        return _recover(plan, batch, settings, project)


def reprocess(
    folder: Path, overrides: Mapping[str, Any], settings: Mapping[str, Any], uid: str | None = None
) -> Recovery:
    with Ledger(folder) as ledger, lock_or_share(folder) as is_served:
        batch = ledger.batch(uid)
        project = current_project(batch.spider)
        options = Options.parse(batch.options | dict(overrides))
        if "contract" in overrides:
            contract = load_contract(options.contract)
        else:
            contract = restore_contract(batch.contract)
            _warn_of_changed_contract(folder, batch)
        if is_served:
            check_handover(ledger, batch, contract, overrides, settings)
            reopen_to_reprocess(ledger, batch, options, contract.stored)
            return _recovery(ledger, await_service(ledger, batch))
        if asks_model := "model_url" in overrides:
            require_model(options, contract)
        reopen_to_reprocess(ledger, batch, options, contract.stored)
        but = " but to the model" if asks_model else ""
        say(f"Reading the stored pages in {folder} again, with no request{but}.")
        if not asks_model:
            # The batch's own endpoint would be a request that this command did not name.
            options = options.model_copy(update={"model_url": None})
        plan = Plan(ledger, options, ActiveBatch(batch, read_only=True))
        return _recover(plan, batch, settings, project)


def _retry_in_service(
    ledger: Ledger,
    batch: Batch,
    selection: Selection,
    overrides: Mapping[str, Any],
    settings: Mapping[str, Any],
) -> Recovery:
    check_handover(ledger, batch, restore_contract(batch.contract), overrides, settings)
    rows = reopen_if_any(ledger, batch.uid, selection, _options_to_retry(batch, overrides))
    say(_retry_message(ledger, batch, rows, selection))
    return (
        _recovery(ledger, await_service(ledger, batch))
        if rows
        else Recovery(ExitCode.FINISHED, 0, 0)
    )


def _retry_message(ledger: Ledger, batch: Batch, rows: int, selection: Selection) -> str:
    if rows:
        return f"Fetching {rows:,} of the {batch.total:,} rows in {ledger.folder} again."
    if not ledger.batches.has_all_rows(batch):
        return f"Carrying on the unfinished batch in {ledger.folder}."
    if selection.queues or selection.reasons:
        return f"No failed row in {ledger.folder} matches, so nothing is fetched."
    of_hosts = " of these hosts" if selection.hosts else ""
    return (
        f"No row{of_hosts} is in the delivery queue or left over, so nothing is fetched. "
        "--queue and --reason choose others."
    )


def _warn_of_changed_contract(folder: Path, batch: Batch) -> None:
    if changed := changed_contract_file(batch):
        command = shlex.join(["batchscraper", "reprocess", str(folder), "--contract", changed])
        say(f"{changed} has changed; the batch keeps its stored copy until you run: {command}")


def _options_to_retry(batch: Batch, overrides: Mapping[str, Any]) -> Options:
    """The batch's own, overridden. Headers and private networks add to those it has."""
    stored, given = Options.parse(batch.options), Options.parse(overrides)
    added = {
        name: getattr(stored, name) + getattr(given, name) for name in options_with(Trait.ADDITIVE)
    }
    unique = {name: list(dict.fromkeys(values)) for name, values in added.items()}
    return Options.parse(batch.options | dict(overrides) | unique)


def reopen_to_retry(
    ledger: Ledger, batch: Batch, selection: Selection, options: Options, new_ramp: bool = False
) -> int:
    """Returns the number of rows that will be fetched again."""
    batch.require_bodies("retried")
    selection = _checked(selection)
    with ledger.transaction():
        gated = _rows_behind_gate(ledger, batch)
        rows = ledger.reopening.for_fetching(batch.id, selection, held=options.is_staged)
        if batch.finished_at or batch.stop_reason or new_ramp:
            # Rows that a gate held back go through the stages, whatever was retried meanwhile.
            batch.ramp.is_skipped = not new_ramp and _rows_behind_gate(ledger, batch) == gated
            batch.ramp.released_before_round = batch.ramp.released
        ledger.batches.reopen(batch)
        change_options(ledger, batch, options, batch.contract)
        batch.ramp.pages_before_round = ledger.pages.count_taken(batch.id)
        ledger.batches.save_settings(batch)
    return rows


def reopen_if_any(ledger: Ledger, uid: str, selection: Selection, options: Options) -> int:
    """As reopen_to_retry, but a batch with no such row stays finished, and sends no webhook."""
    with suppress(NothingToRetryError), ledger.transaction():
        if rows := reopen_to_retry(ledger, ledger.batch(uid), selection, options):
            return rows
        raise NothingToRetryError
    return 0


def reopen_to_reprocess(
    ledger: Ledger, batch: Batch, options: Options, contract: str | None
) -> None:
    """`contract` is a stored contract to take the place of the batch's own."""
    batch.require_bodies("reprocessed")
    with ledger.transaction():
        ledger.reopening.for_reading(batch.id)
        ledger.batches.reopen(batch, batch.stop_reason)
        change_options(ledger, batch, options, contract or batch.contract)


def _rows_behind_gate(ledger: Ledger, batch: Batch) -> int:
    return sum(tally.rows for tally in ledger.tallies.outcomes(batch.id) if tally.reason == "gate")


def _recover(plan: Plan, batch: Batch, settings: Mapping[str, Any], project: Project) -> Recovery:
    ledger = plan.ledger
    if batch.id == ledger.latest_batch().id:
        return Recovery(crawl_plan(plan, settings, project), *ledger.reopening.changes(batch.id))
    # The folder's files go on showing the latest batch.
    exit_code = crawl_plan(replace(plan, exports=False), settings, project)
    active = ActiveBatch(batch := ledger.batch(batch.uid))
    fetches = bool(plan.batch and not plan.batch.read_only)
    is_left = not batch.finished_at and (fetches or ledger.pages.count(batch.id, "fetched", 1))
    if not exit_code and is_left:
        say("Paused: the same command carries on.")
        exit_code = ExitCode.INTERRUPTED
    elif not exit_code and fetches and (below := shortfall(ledger, active)):
        say(below)
        exit_code = ExitCode.BELOW_VALID_RATE
    return _recovery(ledger, batch, exit_code)


def _recovery(ledger: Ledger, batch: Batch, exit_code: ExitCode = ExitCode.FINISHED) -> Recovery:
    """The end of a retry or reprocess that wrote no files, and so has printed no summary."""
    say(summarize(ledger, batch, build_counts(ledger, batch)))
    return Recovery(exit_code, *ledger.reopening.changes(batch.id))


def _checked(selection: Selection) -> Selection:
    for kind, given, known in (
        ("queue", selection.queues, [queue.value for queue in Queue]),
        ("reason", selection.reasons, REASON_NAMES),
    ):
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"Unknown {kind} {unknown[0]}; choose from {', '.join(known)}.")
    try:
        urls = [host if "://" in host else f"https://{host}" for host in selection.hosts]
        return replace(selection, hosts=[parse_target(url).host for url in urls])
    except PageError:
        raise InputError("A host to retry is no valid host name.") from None
