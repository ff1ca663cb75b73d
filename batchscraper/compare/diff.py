"""What changed between two batches. Pages are matched by their normalized URL."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from batchscraper.compare.changes import (
    ANY_CHANGE,
    changed_fields,
    check_fields,
    comparable,
    least_change,
    masked_input,
    same_text,
)
from batchscraper.compare.differences import Difference, text_difference
from batchscraper.contracts import restore_contract
from batchscraper.ledger import Ledger
from batchscraper.ledger.left_over import admit_left_over
from batchscraper.ledger.observations import Observation
from batchscraper.model.batch import Batch
from batchscraper.model.capture import iso_time
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from batchscraper.model.reasons import Status
from batchscraper.model.urls import mask_passwords

_TEXT = "markdown"


class Kind(StrEnum):
    """What happened to a page between two batches."""

    NEW = auto()
    CHANGED = auto()
    UNCHANGED = auto()
    GONE = auto()
    UNKNOWN = auto()


CHANGES = (Kind.CHANGED, Kind.GONE, Kind.NEW)


def parse_kinds(names: Sequence[str]) -> list[Kind]:
    try:
        return [Kind(name.strip().lower()) for name in names]
    except ValueError:
        unknown = next(name for name in names if name.strip().lower() not in list(Kind))
        raise InputError(f"Unknown kind {unknown[:80]}; choose from {', '.join(Kind)}.") from None


@dataclass(slots=True)
class Change:
    """One page's line in a diff."""

    kind: Kind
    entry: Observation  # of the later batch, unless it left the list
    before: Observation | None  # the last success, or the last answer that it is gone
    reason: str | None = None
    # Each field whole, so that `before` and `after` have the contract's types.
    fields: list[Difference] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)  # each value or member by itself

    @property
    def position(self) -> int:
        """Its line in the later list or, negated, in the earlier list that it left."""
        return -self.entry.line if self.reason == "left_list" else self.entry.line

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
            "input": masked_input(entry.input),
            "fields": {path: {"before": old, "after": new} for path, old, new in self.fields},
            "differences": [
                {"path": path, "before": old, "after": new} for path, old, new in self.differences
            ],
            "before": before and _facts(before),
            "after": after and _facts(after),
        }


class Side(NamedTuple):
    """One of the two batches to compare, with its ledger."""

    ledger: Ledger
    batch: Batch


class Comparison:
    """The comparison of two batches. Iterate changes() for the result."""

    def __init__(
        self, before: Side, after: Side, fields: Sequence[str] = (), min_change: str | None = None
    ) -> None:
        """Raises InputError."""
        self.before, self.after = before, after
        self._old = before.ledger.observations
        self._new = after.ledger.observations
        self._contract = restore_contract(after.batch.contract)
        self._compared: dict[int, tuple[list[str], bool]] = {}
        self._fields = check_fields(fields, [*self._contract.fields, _TEXT])
        self._least = ANY_CHANGE if min_change is None else least_change(min_change)
        self.inputs = list(dict.fromkeys(after.batch.columns + before.batch.columns))
        for ledger, batch in (before, after):
            # What a killed run left unadmitted would look as if it had left the list.
            admit_left_over(ledger, batch)

    @cached_property
    def notes(self) -> list[str]:
        """What limits the comparison."""
        old, new = self.before.batch, self.after.batch
        fields, with_text = self._compared_with(old.id)
        notes = []
        if not self._contract.is_same(old.contract):
            compared = ", ".join(fields + ["the text"] * with_text)
            notes.append(
                f"The contracts differ, which may itself change values. Compared: {compared}."
            )
        if with_text and len({Options.parse(b.options).main_content for b in (old, new)}) > 1:
            notes.append("The batches differ in main_content, which itself changes the text.")
        if with_text and (old.pruned_at or new.pruned_at):
            notes.append("A batch's text was pruned, so only its hash is compared.")
        if not new.finished_at and not self.after.ledger.batches.has_all_rows(new):
            notes.append("The later batch is not finished; its pending rows are unknown.")
        return notes

    def changes(self, after: int = 0) -> Iterator[Change]:
        """One for each page of the later list, in its order; then those that left the list.

        `after` is the `position` of the last change that the caller has had.
        """
        for entry in self._new.of_batch(self.after.batch.id, after) if after >= 0 else ():
            yield self._compare(self._last_known(entry), entry)
        self._new.index_ineligible(self.after.batch.id)
        for entry in self._old.of_batch(self.before.batch.id, max(0, -after)):
            was_listed = entry.hash and entry.reason != "not_eligible"
            if was_listed and not self._new.is_listed(self.after.batch.id, entry.hash or b""):
                yield Change(Kind.GONE, entry, entry, "left_list")

    def of_url(self, url_hash: bytes) -> Iterator[Change]:
        """What became of one page, if either batch lists it."""
        for ledger, batch in (self.after, self.before):
            entry = next(ledger.observations.of_url(url_hash, batch.id), None)
            if entry and entry.batch_id == batch.id:
                has_left = batch is not self.after.batch
                gone = Change(Kind.GONE, entry, entry, "left_list")
                yield gone if has_left else self._compare(self._last_known(entry), entry)
                return

    def _last_known(self, entry: Observation) -> Observation | None:
        """The page as last seen. It skips failures, or one bad day would hide a change."""
        history = self._old.of_url(entry.hash or b"", self.before.batch.id)
        for age, seen in enumerate(history):
            if not age and seen.batch_id != self.before.batch.id:
                break
            if seen.status == Status.SUCCESS or is_deleted(seen):
                return seen
        return None

    def _compare(self, before: Observation | None, entry: Observation) -> Change:
        was_there = before is not None and before.status == Status.SUCCESS
        if entry.status != Status.SUCCESS:
            kind = Kind.UNKNOWN
            if before and is_deleted(entry):
                kind = Kind.GONE if was_there else Kind.UNCHANGED
            return Change(kind, entry, before, entry.reason or entry.status)
        if not before or not was_there:
            return Change(Kind.NEW, entry, before)
        names, with_text = self._compared_with(before.batch_id)
        old, new = orjson.loads(before.data or "{}"), orjson.loads(entry.data or "{}")
        changed = changed_fields(old, new, names, self._least)
        fields = [Difference(name, old.get(name), new.get(name)) for name in changed]
        places = [place for found in changed.values() for place in found]
        if with_text and not same_text(before, entry, self._old, self._new):
            fields.append(self._text_difference(before, entry))
            places.append(fields[-1])
        return Change(
            Kind.CHANGED if fields else Kind.UNCHANGED, entry, before, None, fields, places
        )

    def _text_difference(self, before: Observation, entry: Observation) -> Difference:
        old, new = self._old.text(before.page_id), self._new.text(entry.page_id)
        if (before.markdown_sha256 and not old) or (entry.markdown_sha256 and not new):
            return Difference(_TEXT, None, None)  # pruned
        return text_difference(_TEXT, old, new)

    def _compared_with(self, batch_id: int) -> tuple[list[str], bool]:
        """The fields to compare with an earlier batch's, and whether to compare the text."""
        if batch_id not in self._compared:
            batch = self.before.ledger.batches.get(batch_id) or self.before.batch
            names, with_text = comparable(restore_contract(batch.contract), self._contract)
            self._compared[batch_id] = (
                [name for name in names if not self._fields or name in self._fields],
                _TEXT in self._fields if self._fields else with_text,
            )
        return self._compared[batch_id]


def is_deleted(seen: Observation) -> bool:
    """Whether the site itself said that there is no such page."""
    is_not_found = seen.reason == "http_error" and seen.http_status in (404, 410)
    return is_not_found or seen.reason in ("soft_404", "redirected_away")


def _facts(seen: Observation) -> dict[str, Any]:
    return {
        "line": seen.line,
        "status": seen.status,
        "reason": seen.reason,
        "http_status": seen.http_status,
        "fetched_at": seen.fetched_at and iso_time(seen.fetched_at),
        "data": orjson.loads(seen.data) if seen.data and seen.status == Status.SUCCESS else None,
    }
