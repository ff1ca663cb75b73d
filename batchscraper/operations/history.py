"""A folder's history: one line for each entry and batch, oldest first."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypedDict

import orjson

from batchscraper.compare.changes import (
    changed_fields,
    check_fields,
    comparable,
    masked_input,
    same_text,
)
from batchscraper.contracts import Contract, restore_contract
from batchscraper.ledger import Ledger
from batchscraper.ledger.history import HistoryEntry
from batchscraper.model.batch import Batch
from batchscraper.model.capture import iso_time
from batchscraper.model.errors import InputError
from batchscraper.model.outcomes import WITH_CONTENT, PageError
from batchscraper.model.reasons import Status
from batchscraper.model.urls import mask_passwords, parse_target

URL_HASH = re.compile(r"[0-9a-fA-F]{64}")
_AGE = re.compile(r"(\d{1,6}(?:\.\d+)?) ?([hdw])")
_SECONDS = {"h": 3600, "d": 86400, "w": 7 * 86400}


class HistoryLine(TypedDict):
    """One entry in one batch."""

    batch: str
    url: str
    fetched_at: str | None
    status: str
    reason: str | None
    data: dict[str, Any] | None
    input: dict[str, str]
    custom_id: str | None


@dataclass(frozen=True)
class HistoryFilter:
    """Which lines and fields of a history to give. The defaults give all."""

    urls: Sequence[str] = ()  # or their hashes
    fields: Sequence[str] = ()
    since: str | None = None
    changes_only: bool = False


class History:
    """The history that a filter selects. Iterate lines() for it. Raises InputError."""

    def __init__(self, ledger: Ledger, wanted: HistoryFilter) -> None:
        self._ledger, self._wanted = ledger, wanted
        self._hashes = [url_hash(url) for url in wanted.urls]
        self._since = parse_since(wanted.since) if wanted.since else 0.0
        if self._hashes:
            found = map(ledger.batches.get, ledger.history.batches_with(self._hashes))
            self.batches = [batch for batch in found if batch]
        else:
            self.batches = ledger.batches.all()
        self._contract_of = {batch.id: restore_contract(batch.contract) for batch in self.batches}
        # Newest first, so that the columns are in today's order.
        self.contracts = list(dict.fromkeys(reversed(self._contract_of.values())))
        known = list(dict.fromkeys(name for each in self.contracts for name in each.fields))
        self._selected = check_fields(wanted.fields, known) if self.batches else []
        self.fields = self._selected or known
        self.inputs = list(dict.fromkeys(c for b in reversed(self.batches) for c in b.columns))

    def lines(self) -> Iterator[HistoryLine]:
        history = self._ledger.history
        history.forget_rejected()
        for batch in self.batches:
            if batch.finished_at and batch.finished_at < self._since:
                continue
            is_recent = batch.created_at >= self._since
            hashes = self._hashes
            for entry in (
                history.of_urls(hashes, batch.id) if hashes else history.of_batch(batch.id)
            ):
                if not is_recent and (entry.fetched_at or 0) < self._since:
                    continue
                if not self._wanted.changes_only or self._is_change(entry):
                    yield self._line(batch, entry)

    def _line(self, batch: Batch, entry: HistoryEntry) -> HistoryLine:
        data = _data(entry)
        if data is not None and self._selected:
            data = {name: data.get(name) for name in self._selected}
        return HistoryLine(
            batch=batch.uid,
            url=mask_passwords(entry.url),
            fetched_at=None if entry.fetched_at is None else iso_time(entry.fetched_at),
            status=entry.status,
            reason=entry.reason,
            data=data,
            input=masked_input(entry.input),
            custom_id=entry.custom_id and mask_passwords(entry.custom_id),
        )

    def _is_change(self, entry: HistoryEntry) -> bool:
        """Whether the entry is its URL's first, or differs from the one before it."""
        if entry.status == Status.PENDING:
            return False
        if not entry.hash:
            return self._ledger.history.is_newly_rejected(entry)
        before = self._ledger.history.previous(entry.hash, entry.batch_id)
        if not before or (before.status, before.reason) != (entry.status, entry.reason):
            return True
        if entry.status not in WITH_CONTENT:
            return False
        new: Contract = self._contract_of[entry.batch_id]
        names, with_text = comparable(self._contract_of.get(before.batch_id, new), new)
        if changed_fields(_data(before) or {}, _data(entry) or {}, self._selected or names):
            return True
        if self._selected or not with_text:
            return False
        texts = self._ledger.observations
        return not same_text(before, entry, texts, texts)


def url_hash(url: str) -> str:
    """The hash of a URL in any of its spellings. A hash stands for itself."""
    try:
        return url if URL_HASH.fullmatch(url) else parse_target(url).hash
    except PageError:
        raise InputError(
            f"{mask_passwords(url)[:200]!r} is neither a URL nor a url_hash."
        ) from None


def parse_since(text: str) -> float:
    """A date or time, in UTC unless it names a zone; or an age, such as 7d."""
    if age := _AGE.fullmatch(text.strip().lower()):
        return time.time() - float(age[1]) * _SECONDS[age[2]]
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        raise InputError(
            "Write since as a date or time (2026-03-01, 2026-03-01T06:00Z) or an age (12h, 7d, 4w)."
        ) from None


def _data(entry: HistoryEntry) -> dict[str, Any] | None:
    return orjson.loads(entry.data) if entry.data and entry.status in WITH_CONTENT else None
