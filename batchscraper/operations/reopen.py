"""Making a batch's rows pending again, to be fetched or read. Whoever crawls next does that."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from batchscraper.contracts import restore_contract
from batchscraper.contracts.inputs import check_columns
from batchscraper.crawl.opening import change_options
from batchscraper.ledger import Ledger
from batchscraper.ledger.reopening import Selection
from batchscraper.model.batch import Batch
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options, options_with
from batchscraper.model.outcomes import PageError
from batchscraper.model.reasons import REASON_NAMES, Queue
from batchscraper.model.traits import Trait
from batchscraper.model.urls import parse_target


class _NothingToRetryError(Exception):
    """Rolls a reopening back, so that the batch does not finish a second time."""


def options_to_retry(batch: Batch, overrides: Mapping[str, Any]) -> Options:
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


def reopen_if_any(
    ledger: Ledger, find: Callable[[], Batch], selection: Selection, overrides: Mapping[str, Any]
) -> int:
    """For a service to retry. A batch with no such row stays finished, and sends no webhook.

    `find` gives the batch or refuses, in the same transaction.
    """
    with suppress(_NothingToRetryError), ledger.durable_transaction():
        batch = find()
        if rows := reopen_to_retry(ledger, batch, selection, options_to_retry(batch, overrides)):
            return rows
        raise _NothingToRetryError
    return 0


def reopen_to_reprocess(
    ledger: Ledger,
    batch: Batch,
    options: Options,
    contract: str | None,
    accept: Collection[int] | None = None,
) -> None:
    """`contract` is a stored contract to take the place of the batch's own. `accept` has the lines
    whose breach of max_change is a true change; it is empty for all."""
    batch.require_bodies("reprocessed")
    check_columns(restore_contract(contract or batch.contract).input_columns, batch.columns)
    with ledger.transaction():
        if accept is not None:
            ledger.last_good.accept(batch.id, accept, restore_contract(batch.contract).max_changes)
        ledger.reopening.for_reading(batch.id)
        ledger.batches.reopen(batch, batch.stop_reason)
        change_options(ledger, batch, options, contract or batch.contract)


def _rows_behind_gate(ledger: Ledger, batch: Batch) -> int:
    return sum(tally.rows for tally in ledger.tallies.outcomes(batch.id) if tally.reason == "gate")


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
        raise InputError("A host to retry is not a valid host name.") from None
