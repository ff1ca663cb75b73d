"""What counts as a change of a page. `diff` and `history` share these rules."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import orjson

from batchscraper.compare.differences import Difference
from batchscraper.compare.members import pair_members
from batchscraper.compare.relative_times import without_ages
from batchscraper.contracts import Contract
from batchscraper.ledger.history import HistoryEntry
from batchscraper.ledger.observations import Observation, Observations
from batchscraper.model.errors import InputError
from batchscraper.model.threshold import Threshold
from batchscraper.model.urls import mask_passwords

# They describe the request, not the page.
_NEVER_A_CHANGE = ("observed_at", "source_url")
ANY_CHANGE = Threshold()


@lru_cache(maxsize=64)
def comparable(old: Contract, new: Contract) -> tuple[tuple[str, ...], bool]:
    """The fields to compare between rows of two contracts, and whether to compare the text."""
    names = tuple(n for n in new.fields if n in old.fields and n not in _NEVER_A_CHANGE)
    return names, not names or any(each.base and each.base.compares_text for each in (old, new))


def least_change(text: str) -> Threshold:
    if least := Threshold.parse(text):
        return least
    raise InputError("Write the least change as a percentage (5%) or an amount (0.50).")


def check_fields(given: Sequence[str], known: Collection[str]) -> list[str]:
    """The fields that a user named, with or without `data.`. Raises InputError."""
    stripped = (name.strip() for name in given if name.strip())
    names = [name if name in known else name.removeprefix("data.") for name in stripped]
    if unknown := [name for name in names if name not in known]:
        choices = f"choose from {', '.join(known)}" if known else "the contract has none"
        raise InputError(f"Unknown field {unknown[0][:80]!r}; {choices}.")
    return list(dict.fromkeys(names))


def changed_fields(
    old: Mapping[str, Any],
    new: Mapping[str, Any],
    names: Sequence[str],
    least: Threshold = ANY_CHANGE,
) -> dict[str, list[Difference]]:
    """The fields that changed, each with the places in it that did."""
    return {
        name: found
        for name in names
        if name not in _NEVER_A_CHANGE
        and old.get(name) != new.get(name)
        and (found := list(_changes(name, old.get(name), new.get(name), least)))
    }


def same_text(
    before: Observation | HistoryEntry,
    after: Observation | HistoryEntry,
    old: Observations,
    new: Observations,
) -> bool:
    """Whether two readings have the same text. Once one is pruned, only its hash can tell."""
    # The same bytes are the same page, even if another reader gives other text for them.
    if before.raw_sha256 == after.raw_sha256 or before.markdown_sha256 == after.markdown_sha256:
        return True
    first, second = old.text(before.page_id), new.text(after.page_id)
    return bool(first and second) and without_ages(first) == without_ages(second)


def masked_input(stored: str | None) -> dict[str, str]:
    """An entry's other columns, as its row shows them."""
    columns = orjson.loads(stored) if stored else {}
    return {name: mask_passwords(value) for name, value in columns.items()}


def _changes(path: str, old: Any, new: Any, least: Threshold) -> Iterator[Difference]:
    if old == new:
        return
    if isinstance(old, list | None) and isinstance(new, list | None):
        for label, before, after in pair_members(old or [], new or []):
            yield from _changes(f"{path}[{label}]", before, after, least)
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(f"{path}.{key}", old.get(key), new.get(key), least)
    elif isinstance(old, str) and isinstance(new, str):
        if without_ages(old) != without_ages(new):
            yield Difference(path, old, new)
    elif not {type(old), type(new)} <= {int, float} or least.is_reached(old, new):
        yield Difference(path, old, new)
