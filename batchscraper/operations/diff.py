"""What changed between two batches. Pages are matched by their normalized URL."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from batchscraper.contracts import restore_contract
from batchscraper.ledger import Ledger
from batchscraper.ledger.lock import lock_folder
from batchscraper.ledger.observations import Observation
from batchscraper.model.batch import Batch
from batchscraper.model.capture import iso_time
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from batchscraper.model.reasons import Status
from batchscraper.model.urls import mask_passwords
from batchscraper.operations.differences import Difference, differences, text_difference

# They describe the request, not the page.
_NEVER_A_CHANGE = ("observed_at", "source_url")


class Kind(StrEnum):
    """What happened to a page between two batches."""

    NEW = auto()
    CHANGED = auto()
    UNCHANGED = auto()
    GONE = auto()
    UNKNOWN = auto()


@dataclass(slots=True)
class Change:
    """One page's line in a diff."""

    kind: Kind
    entry: Observation  # of the later batch, unless it left the list
    before: Observation | None  # the last success, or the last answer that it is gone
    reason: str | None = None
    fields: list[Difference] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        entry, before = self.entry, self.before
        after = None if self.reason == "left_list" else entry
        key = entry.hash.hex() if entry.hash else None
        return {
            "change": self.kind.value,
            "reason": self.reason,
            "url": mask_passwords(entry.url),
            "custom_id": mask_passwords(entry.custom_id) if entry.custom_id else key and key[:16],
            "url_hash": key,
            "fields": {path: {"before": old, "after": new} for path, old, new in self.fields},
            "before": before and _facts(before),
            "after": after and _facts(after),
        }


class Side(NamedTuple):
    """One of the two batches to compare, with its ledger."""

    ledger: Ledger
    batch: Batch


class Comparison:
    """The comparison of two batches. Iterate changes() for the result."""

    def __init__(self, before: Side, after: Side) -> None:
        self.before, self.after = before, after
        self._old = before.ledger.observations
        self._new = after.ledger.observations
        self._contract = restore_contract(after.batch.contract)
        self._compared: dict[int, tuple[list[str], bool]] = {}

    @cached_property
    def notes(self) -> list[str]:
        """What limits the comparison."""
        old, new = self.before.batch, self.after.batch
        fields, with_text = self._compared_with(old.id)
        notes = []
        if old.contract != new.contract:
            compared = ", ".join(fields + ["the text"] * with_text)
            notes.append(
                f"The contracts differ, which may itself change values. Compared: {compared}."
            )
        if with_text and len({Options.parse(b.options).main_content for b in (old, new)}) > 1:
            notes.append("The batches differ in main_content, which itself changes the text.")
        if not new.finished_at:
            notes.append("The later batch is not finished; its pending rows are unknown.")
        return notes

    def changes(self) -> Iterator[Change]:
        """One for each page of the later list, in its order; then those that left the list."""
        for entry in self._new.of_batch(self.after.batch.id):
            yield self._compare(self._last_known(entry), entry)
        self._new.index_ineligible(self.after.batch.id)
        for entry in self._old.of_batch(self.before.batch.id):
            was_listed = entry.hash and entry.reason != "not_eligible"
            if was_listed and not self._new.is_listed(self.after.batch.id, entry.hash or b""):
                yield Change(Kind.GONE, entry, entry, "left_list")

    def _last_known(self, entry: Observation) -> Observation | None:
        """The page as last seen. It skips failures, or one bad day would hide a change."""
        history = self._old.of_url(entry.hash or b"", self.before.batch.id)
        for age, seen in enumerate(history):
            if not age and seen.batch_id != self.before.batch.id:
                break
            if seen.status == Status.SUCCESS or _is_deleted(seen):
                return seen
        return None

    def _compare(self, before: Observation | None, entry: Observation) -> Change:
        was_there = before is not None and before.status == Status.SUCCESS
        if entry.status != Status.SUCCESS:
            kind = Kind.UNKNOWN
            if before and _is_deleted(entry):
                kind = Kind.GONE if was_there else Kind.UNCHANGED
            return Change(kind, entry, before, entry.reason or entry.status)
        if not before or not was_there:
            return Change(Kind.NEW, entry, before)
        names, with_text = self._compared_with(before.batch_id)
        old, new = _data(before, names), _data(entry, names)
        # A field is reported whole, so that `before` and `after` have the contract's types.
        fields = [
            Difference(name, old[name], new[name])
            for name in names
            if any(differences(name, old[name], new[name]))
        ]
        # The same bytes are the same page, even if another reader gives other text for them.
        differs = before.raw_sha256 != entry.raw_sha256
        if with_text and differs and before.markdown_sha256 != entry.markdown_sha256:
            texts = self._old.text(before.page_id), self._new.text(entry.page_id)
            fields.append(text_difference("markdown", *texts))
        return Change(Kind.CHANGED if fields else Kind.UNCHANGED, entry, before, None, fields)

    def _compared_with(self, batch_id: int) -> tuple[list[str], bool]:
        """The fields to compare with an earlier batch's, and whether to compare the text."""
        if batch_id not in self._compared:
            batch = self.before.ledger.batches.get(batch_id) or self.before.batch
            old, new = restore_contract(batch.contract), self._contract
            names = [n for n in new.fields if n in old.fields and n not in _NEVER_A_CHANGE]
            of_text = any(each.base and each.base.compares_text for each in (old, new))
            self._compared[batch_id] = names, of_text or not names
        return self._compared[batch_id]


@contextmanager
def compare(folder: Path, other: Path | None = None) -> Iterator[Comparison]:
    """A folder's last two batches, or the latest of each folder. The older one is `before`."""
    with ExitStack() as stack:
        ledger = stack.enter_context(Ledger(folder))
        sides = [Side(ledger, ledger.latest_batch())]
        if other:
            theirs = stack.enter_context(Ledger(other))
            sides.insert(0, Side(theirs, theirs.latest_batch()))
            sides.sort(key=lambda side: side.batch.created_at)
        elif earlier := _previous(ledger, sides[0].batch):
            sides.insert(0, Side(ledger, earlier))
        else:
            raise InputError(
                f"{folder} has only one batch. Run the list again, or name another folder."
            )
        for side in sides:
            _admit(side)
        yield Comparison(*sides)


def _previous(ledger: Ledger, latest: Batch) -> Batch | None:
    """The batch before `latest`. For a command's batch, those of a service are skipped."""
    submitted = ledger.submissions.of
    by_command = not submitted(latest.id)
    for batch in reversed(ledger.batches.all()):
        if batch.id < latest.id and not (by_command and submitted(batch.id)):
            return batch
    return None


def _admit(side: Side) -> None:
    """Admit what a killed run left, which would otherwise look as if it had left the list."""
    if not side.ledger.admission.is_complete(side.batch.id):
        with lock_folder(side.ledger.folder):
            is_staged = Options.parse(side.batch.options).is_staged
            side.ledger.admission.admit_all(side.batch.id, is_staged)


def _is_deleted(seen: Observation) -> bool:
    """Whether the site itself said that there is no such page."""
    is_not_found = seen.reason == "http_error" and seen.http_status in (404, 410)
    return is_not_found or seen.reason == "soft_404"


def _data(seen: Observation, names: list[str]) -> dict[str, Any]:
    data = orjson.loads(seen.data or "{}")
    return {name: data.get(name) for name in names}


def _facts(seen: Observation) -> dict[str, Any]:
    return {
        "line": seen.line,
        "status": seen.status,
        "reason": seen.reason,
        "http_status": seen.http_status,
        "fetched_at": seen.fetched_at and iso_time(seen.fetched_at),
        "data": orjson.loads(seen.data) if seen.data and seen.status == Status.SUCCESS else None,
    }
