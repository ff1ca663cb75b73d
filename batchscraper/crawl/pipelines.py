"""Item pipelines. Ours validates rows, and no pipeline can drop one."""

import logging
import time
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from batchscraper.contracts.inputs import unchecked
from batchscraper.crawl.component import run_of
from batchscraper.crawl.items import RowItem
from batchscraper.crawl.stages.emit import EmitStage
from batchscraper.ledger import Ledger
from batchscraper.ledger.errors import LedgerError
from batchscraper.model.outcomes import Outcome, failed
from batchscraper.model.reading import Note
from batchscraper.model.reasons import Status
from batchscraper.model.row import set_outcome

logger = logging.getLogger(__name__)


class _Copy(RowItem):
    """What the pipelines get. Only ours write to the row that the folder keeps."""

    __slots__ = ("kept",)

    def __init__(self, kept: RowItem) -> None:
        super().__init__(kept.row, kept.batch, kept.is_committed)
        self.kept = kept.row
        self.refresh()

    def refresh(self) -> None:
        self.update(self.kept)
        # These two are committed with the row, so they must not be shared.
        self["errors"] = [dict(note) for note in self.kept["errors"]]
        self["warnings"] = [dict(note) for note in self.kept["warnings"]]


def _is_new_row(item: Any) -> bool:
    return isinstance(item, _Copy) and not item.is_committed


class ValidationPipeline:
    """Validates the parsed fields against the contract's schema and rules."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(run_of(crawler).ledger)

    def process_item(self, item: Any) -> Any:
        if not _is_new_row(item):
            return item
        contract, last_good = item.batch.contract, None
        if contract.max_changes:  # for a failure too, which hands the values on to the next batch
            last_good = self._ledger.last_good.of(item.batch.id, item["line"], contract.max_changes)
        if item["status"] not in (Status.SUCCESS, Status.PARTIAL):
            return item
        row = item.kept
        outcome, errors = contract.validate(row["data"] or {}, time.time(), row["input"], last_good)
        if contract.input_columns:
            row["warnings"] = [*row["warnings"], *unchecked(contract.input_columns, row["input"])]
        row["errors"] = [*row["errors"], *errors]
        if errors and row["status"] == Status.SUCCESS:
            set_outcome(row, outcome)
        if errors or contract.input_columns:
            item.refresh()
        return item


class LosslessPipelineManager(ItemPipelineManager):
    """Runs the pipelines so that every row comes out of them, whatever they do."""

    def __init__(self, *pipelines: Any, crawler: Crawler) -> None:
        super().__init__(*pipelines, crawler=crawler)
        emit = crawler.get_extension(EmitStage)
        assert emit
        self._run, self._emit = run_of(crawler), emit

    async def process_item_async(self, item: Any) -> Any:
        if not isinstance(item, RowItem):
            return await super().process_item_async(item)
        try:
            with self._emit.in_pipelines():
                result = await super().process_item_async(_Copy(item))
        except DropItem as drop:
            result = None
            _refuse(item, Outcome.of(Status.INVALID, "rule_violation", _dropped(drop)))
        except LedgerError as error:
            self._run.abort(error)
            raise DropItem("The run is ending.", log_level="DEBUG") from error
        except Exception as error:
            logger.exception("A pipeline failed on line %d", item["line"])
            result = None
            detail = f"An item pipeline raised {type(error).__name__}; see the log."
            _refuse(item, failed("internal_error", detail))
        item.is_processed = True
        self._run.lines_fed.add(item["line"])
        return item if result is None else result

    async def close_spider_async(self) -> None:
        self._run.stop()
        try:
            self._emit.commit()
        except LedgerError as error:
            self._run.abort(error)
        await super().close_spider_async()


def _refuse(item: RowItem, outcome: Outcome) -> None:
    """A row that a pipeline would not have is no success; any other keeps its own reason."""
    row = item.row
    if row["status"] == Status.SUCCESS and not item.is_committed:
        set_outcome(row, outcome)
        row["errors"] = [
            *row["errors"],
            Note(path="", code="pipeline", message=outcome.detail or ""),
        ]


def _dropped(drop: DropItem) -> str:
    why = str(drop).encode(errors="replace").decode()[:200]
    return f"An item pipeline dropped the row: {why}".removesuffix(": ") + "."
