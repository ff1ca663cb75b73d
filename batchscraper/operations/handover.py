"""A retry or reprocess in a folder that is being served: the service's crawler does the work."""

import time
from collections.abc import Mapping
from typing import Any

from batchscraper.contracts import Contract
from batchscraper.crawl.console import say
from batchscraper.ledger import Ledger
from batchscraper.ledger.lock import is_served
from batchscraper.model.batch import Batch
from batchscraper.model.errors import CommandError, InputError
from batchscraper.model.options import options_with
from batchscraper.model.traits import Trait

_POLL_SECONDS = 0.1


def check_handover(
    ledger: Ledger,
    batch: Batch,
    contract: Contract,
    overrides: Mapping[str, Any],
    settings: Mapping[str, Any],
) -> None:
    """Raises InputError unless the service can do just what the command asks."""
    served = f"{ledger.folder} is being served"
    # The service sends requests under its own options; only these belong to a batch.
    allowed = {*options_with(Trait.CALLER), "contract", "formats"}
    flags = [f"--{name.replace('_', '-')}" for name in overrides if name not in allowed]
    if flags := flags + ["-s"] * bool(settings):
        raise InputError(
            f"{served}, and the service works under its own options. Leave out "
            f"{', '.join(flags)}, or stop the service first."
        )
    if not batch.finished_at:
        raise InputError(f"{served}, and {batch.uid} is not finished; wait for it, or cancel it.")
    is_own = ledger.submissions.of(batch.id) is not None
    if not is_own and (batch.withheld or contract.model_fields):
        raise InputError(
            f"{served}, and {batch.uid} needs its command's secrets or model; stop the service."
        )


def await_service(ledger: Ledger, batch: Batch) -> Batch:
    """Wait until the service has finished the reopened batch, and return it as it is then."""
    say("The service is doing it; Ctrl-C only stops the waiting.")
    told = None
    while not (batch := ledger.batch(batch.uid)).finished_at:
        if not is_served(ledger.folder):
            raise CommandError("The service has stopped; the same command carries on.")
        if batch.waiting_for not in (None, told):
            if not ledger.submissions.of(batch.id):
                raise CommandError(f"{batch.waiting_for} Or stop it, and run this command again.")
            say(told := batch.waiting_for or "")
        time.sleep(_POLL_SECONDS)
    return batch
