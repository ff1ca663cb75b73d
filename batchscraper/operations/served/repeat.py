"""Running a batch's list again."""

from dataclasses import replace

from batchscraper.contracts import restore_contract
from batchscraper.crawl.daemon.compatibility import why_incompatible
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch
from batchscraper.operations.served.batches import find
from batchscraper.operations.served.errors import ConflictError
from batchscraper.operations.served.items import MAX_ITEMS, Item
from batchscraper.operations.served.policy import Policy
from batchscraper.operations.served.request import SubmitRequest
from batchscraper.operations.served.submit import submit


def run_again(ledger: Ledger, policy: Policy, uid: str) -> Batch:
    """A new batch with the same entries, contract and options. Every page is fetched anew."""
    batch = find(ledger, uid)
    why = why_incompatible(ledger, batch, policy.options)
    if batch.total > MAX_ITEMS:
        why = f"It has over {MAX_ITEMS:,} entries; stop the service, and use its command."
    if why:
        raise ConflictError("batch_not_runnable", f"This service cannot run {uid} again. {why}")
    contract = restore_contract(batch.contract)
    items = list(map(Item, ledger.browsing.entries(batch.id)))
    request = SubmitRequest(items, contract.name, batch.options, batch.name, force=True)
    return submit(ledger, replace(policy, contracts={contract.name: contract}), request).batch
