"""Submitting a batch: every item is parsed and on disk before the caller has a receipt."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from typing_extensions import TypedDict

from batchscraper.contracts.inputs import check_columns
from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.cache import lookup
from batchscraper.crawl.daemon.values import leave_actions
from batchscraper.ledger import Ledger
from batchscraper.ledger.admission import ParsedEntry
from batchscraper.ledger.submissions import KeyUse
from batchscraper.model.actions import SECRET_LABEL
from batchscraper.model.batch import Batch
from batchscraper.model.cache_key import cache_key
from batchscraper.model.errors import InputError
from batchscraper.model.outcomes import PageError, rejected
from batchscraper.model.secrets import storable
from batchscraper.model.urls import mask_passwords, parse_target, without_credentials
from batchscraper.net.addresses import grants_for
from batchscraper.operations.entries import parse_listed
from batchscraper.operations.served.errors import RefusedError
from batchscraper.operations.served.items import Item
from batchscraper.operations.served.policy import Policy
from batchscraper.operations.served.request import SubmitRequest

# Items for one transaction: the crawler and other callers write in between.
_SLICE = 250


class ItemReceipt(TypedDict):
    """What became of one submitted item."""

    index: int
    url: str
    url_hash: str | None
    state: Literal["accepted", "cached", "rejected"]
    reason: str | None
    detail: str | None


@dataclass(frozen=True)
class Receipt:
    """A submitted batch, with an entry for each item."""

    batch: Batch
    items: list[ItemReceipt]

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(item["state"] for item in self.items)
        return {state: counts[state] for state in ("accepted", "cached", "rejected")}


def submit(ledger: Ledger, policy: Policy, request: SubmitRequest) -> Receipt:
    submissions, key = ledger.submissions, request.idempotency_key
    fingerprint = request.fingerprint() if key else ""
    if key and (earlier := _earlier_receipt(ledger, key, fingerprint)):
        return earlier
    if request.submission.webhook is not None:
        _check_webhook(policy, request.submission.webhook)
    draft = _Draft(ledger, policy, request)
    *early, last = (request.items[at : at + _SLICE] for at in range(0, len(request.items), _SLICE))
    for items in early:
        parsed = draft.parse(items)
        with ledger.transaction():
            draft.add(items, parsed, is_last=False)
    parsed = draft.parse(last)
    with ledger.durable_transaction():
        # The same request may have been sent twice at once. Retention drops the loser's draft.
        if key and (earlier := _earlier_receipt(ledger, key, fingerprint)):
            return earlier
        draft.add(last, parsed, is_last=True)
        draft.leave_secrets()
        ledger.batches.publish(draft.batch, draft.granted)
        submissions.add(draft.batch.id, request.submission)
        if key:
            submissions.keep_receipt(key, KeyUse(draft.batch.id, fingerprint, draft.receipts))
    return Receipt(draft.batch, draft.receipts)


class _Draft:
    """A batch that is being written, and that the crawler cannot see yet."""

    def __init__(self, ledger: Ledger, policy: Policy, request: SubmitRequest) -> None:
        self._ledger, self._policy = ledger, policy
        self._options = policy.batch_options(request.params)
        contract = policy.contract(request.contract)
        columns = {name: None for item in request.items for name in item.entry.input or ()}
        check_columns(contract.input_columns, columns)
        self.batch = Batch(
            request.name or "submitted list",
            "service",
            "",
            contract.stored,
            *storable(self._options),
            urgent=request.urgent,
            force=request.force,
        )
        self.receipts: list[ItemReceipt] = []
        self.granted: set[str] = set()  # a crawler that may not reach these must not take it on
        self._cache_key = cache_key(policy.options) if self._options.max_age else None
        self._cached: set[str] = set()

    def parse(self, items: Sequence[Item]) -> list[ParsedEntry]:
        parsed = [self._parse(item) for item in items]
        for host in {each.target.host for each in parsed if each.target and not each.refusal}:
            self.granted.update(filter(self._policy.guard.allows, grants_for(host)))
        return parsed

    def add(self, items: Sequence[Item], parsed: list[ParsedEntry], is_last: bool) -> None:
        ledger, batch = self._ledger, self.batch
        if not batch.id:
            ledger.batches.draft(batch)
        ledger.batches.add_entries(batch, (item.entry for item in items))
        ledger.admission.enter(batch.id, parsed, self._options.is_staged, is_last)
        self._reuse(parsed)
        for item, (_, target, refusal) in zip(items, parsed, strict=True):
            url_hash = target.hash if target else None
            taken: Literal["cached", "accepted"] = (
                "cached" if url_hash in self._cached else "accepted"
            )
            self.receipts.append(
                ItemReceipt(
                    index=len(self.receipts),
                    url=mask_passwords(item.entry.url),
                    url_hash=url_hash,
                    state="rejected" if refusal else taken,
                    reason=refusal.reason if refusal else None,
                    detail=refusal.detail if refusal else None,
                )
            )

    def leave_secrets(self) -> None:
        if SECRET_LABEL in self.batch.withheld:
            leave_actions(self._ledger.folder, self.batch, self._options.actions)

    def _parse(self, item: Item) -> ParsedEntry:
        if item.fault:
            refusal = rejected("invalid_url", f"The item {item.fault}.")
            return ParsedEntry(item.entry.line, None, refusal)
        parsed = parse_listed(item.entry)
        if parsed.target and not parsed.refusal and self._policy.forbids(parsed.target.host):
            detail = _is_private(parsed.target.host)
            return parsed._replace(refusal=rejected("private_address", detail))
        return parsed

    def _reuse(self, parsed: list[ParsedEntry]) -> None:
        """Look the pages up in the cache now, so that the receipt stays true while it waits."""
        if not self._cache_key:
            return
        ledger, batch = self._ledger, ActiveBatch(self.batch)
        if "actions" in batch.contract.definition:
            return
        targets = (each.target for each in parsed if each.target and not each.refusal)
        hashes = [each.hash for each in targets if without_credentials(each.url) == each.url]
        for page_id, url_hash in ledger.admission.known_elsewhere(batch.id, hashes):
            earlier = ledger.attempts.earlier(bytes.fromhex(url_hash), batch.id, self._cache_key)
            # A page that is still being read says nothing yet against the success before it.
            with_rows = [each for each in earlier if each.status]
            if reusable := lookup(batch, with_rows, self._options.fetch_lane):
                ledger.attempts.reuse(page_id, reusable.attempt_id)
                self._cached.add(url_hash)


def _earlier_receipt(ledger: Ledger, key: str, fingerprint: str) -> Receipt | None:
    use = ledger.submissions.use_of(key)
    batch = ledger.batches.get(use.batch_id) if use else None
    if not use or not batch:
        return None
    if use.fingerprint != fingerprint:
        raise RefusedError(
            "idempotency_key_reuse",
            f"This idempotency key was used for another request ({batch.uid}); choose a new one.",
        )
    return Receipt(batch, use.receipt)


def _check_webhook(policy: Policy, url: str) -> None:
    try:
        target = parse_target(url)
    except PageError:
        target = None
    if not target or target.scheme_guessed:
        raise InputError("webhook: it must be an http or https URL.")
    if policy.forbids(target.host):
        raise RefusedError("private_address", f"webhook: {_is_private(target.host)}")


def _is_private(host: str) -> str:
    return f"The address {host} is private; the service's operator may allow it: --allow-private."
