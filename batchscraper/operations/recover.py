"""Recover rows of a batch: fetch them again (retry), or read them again (reprocess)."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from batchscraper.contracts import load_contract, restore_contract
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.console import say
from batchscraper.crawl.llm.endpoint import require_model
from batchscraper.crawl.opening import check_can_fetch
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
from batchscraper.model.errors import ExitCode
from batchscraper.model.headers import check_header_hosts
from batchscraper.model.options import Options, options_with
from batchscraper.model.secrets import require_secrets
from batchscraper.model.traits import Trait
from batchscraper.operations.folders import lock_or_share
from batchscraper.operations.handover import await_service, check_handover
from batchscraper.operations.reopen import (
    options_to_retry,
    reopen_if_any,
    reopen_to_reprocess,
    reopen_to_retry,
)
from batchscraper.operations.trial import changed_contract_file

__all__ = ["Recovery", "Selection", "reprocess", "retry"]


@dataclass(frozen=True)
class Recovery:
    """The result of a retry or a reprocess."""

    exit_code: ExitCode
    recovered: int  # rows that are successes now and were not
    lost: int  # rows that were successes and are not now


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
        options = options_to_retry(batch, overrides)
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
    folder: Path,
    overrides: Mapping[str, Any],
    settings: Mapping[str, Any],
    uid: str | None = None,
    accept: Collection[int] | None = None,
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
            reopen_to_reprocess(ledger, batch, options, contract.stored, accept)
            return _recovery(ledger, await_service(ledger, batch))
        if asks_model := "model_url" in overrides:
            require_model(options, contract)
        reopen_to_reprocess(ledger, batch, options, contract.stored, accept)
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
    def checked() -> Batch:
        now = ledger.batch(batch.uid)
        check_handover(ledger, now, restore_contract(now.contract), overrides, settings)
        return now

    rows = reopen_if_any(ledger, checked, selection, overrides)
    say(_retry_message(ledger, batch, rows, selection))
    if not rows:
        return Recovery(ExitCode.FINISHED, 0, 0)
    return _recovery(ledger, await_service(ledger, batch))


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
