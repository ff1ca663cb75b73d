"""The columns of a table of rows, which templates/rows.html draws."""

from collections.abc import Sequence
from typing import NamedTuple

from batchscraper.contracts import restore_contract
from batchscraper.model.batch import Batch
from batchscraper.model.row import Row

# Fields that repeat what the table has anyway, or that say nothing about the page.
_NOT_SHOWN = frozenset({"source_url", "canonical_url", "observed_at"})


class Columns(NamedTuple):
    """The user's columns, and the contract's fields."""

    has_ids: bool
    inputs: list[str]
    fields: list[str]


def columns_for(batch: Batch, rows: Sequence[Row]) -> Columns:
    """An optional field that none of these rows has is left out. Failures alone have no fields."""
    contract = restore_contract(batch.contract)
    filled = {
        name
        for row in rows
        for name, value in (row["data"] or {}).items()
        if value not in (None, "", [])
    }
    shown = {*filled, *contract.required} if filled else set()
    return Columns(
        any(row["custom_id"] not in (None, (row["url_hash"] or "")[:16]) for row in rows),
        batch.columns,
        [name for name in telling(contract.fields) if name in shown],
    )


def telling(fields: Sequence[str]) -> list[str]:
    """The fields that are worth a place in a summary."""
    return [name for name in fields if name not in _NOT_SHOWN]
