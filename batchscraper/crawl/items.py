"""The spider's item."""

from typing import Any, cast

from batchscraper.crawl.active import ActiveBatch
from batchscraper.model.row import Row


class RowItem(dict[str, Any]):
    """A row, as a plain dict to pipelines and exporters."""

    __slots__ = ("batch", "is_committed", "is_processed")

    def __init__(self, row: Row, batch: ActiveBatch, is_committed: bool) -> None:
        super().__init__(row)
        self.batch = batch
        self.is_committed = is_committed  # by an earlier run: it is emitted for the feeds alone
        self.is_processed = False

    @property
    def row(self) -> Row:
        return cast(Row, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
