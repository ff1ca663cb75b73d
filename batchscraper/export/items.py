"""items.jsonl and items.csv: a line for each member of a contract's groups."""

from collections.abc import Iterator
from typing import Any, TypedDict

from batchscraper.contracts import restore_contract
from batchscraper.contracts.groups import notes_by_member
from batchscraper.export.tabular import cell
from batchscraper.model.batch import Batch
from batchscraper.model.reading import Note
from batchscraper.model.reasons import Status
from batchscraper.model.row import Row
from batchscraper.model.spreadsheet import ITEM_COLUMNS

ITEM_FILES = ("items.jsonl", "items.csv")


class ItemLine(TypedDict):
    """One member of a group, with the row that it is in. docs/output.md describes each key."""

    line: int
    url: str
    group: str
    index: int
    status: str
    errors: list[Note]
    warnings: list[Note]
    custom_id: str | None
    data: Any
    input: dict[str, str]


class ItemLines:
    """Makes the lines of a batch's rows, and their CSV records."""

    def __init__(self, batch: Batch) -> None:
        self._groups = restore_contract(batch.contract).groups
        self._fields = list(dict.fromkeys(key for keys in self._groups.values() for key in keys))
        self._inputs = batch.columns
        self.columns = [
            *ITEM_COLUMNS,
            *(f"data.{field}" for field in self._fields),
            *(f"input.{column}" for column in self._inputs),
        ]

    def of(self, row: Row) -> Iterator[ItemLine]:
        for group in self._groups:
            members = (row["data"] or {}).get(group)
            if not isinstance(members, list):
                continue
            errors, warnings = (notes_by_member(row[key], group) for key in ("errors", "warnings"))
            for index, member in enumerate(members):
                yield ItemLine(
                    line=row["line"],
                    url=row["url"],
                    group=group,
                    index=index,
                    status=(Status.INVALID if index in errors else Status.SUCCESS).value,
                    errors=errors.get(index, []),
                    warnings=warnings.get(index, []),
                    custom_id=row["custom_id"],
                    data=member,
                    input=row["input"],
                )

    def cells(self, item: ItemLine) -> list[str]:
        data = item["data"] if isinstance(item["data"], dict) else {}
        own = map(item.get, ITEM_COLUMNS)
        values = [*own, *map(data.get, self._fields), *map(item["input"].get, self._inputs)]
        return list(map(cell, values))
