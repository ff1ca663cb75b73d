"""Item pipelines. They mark and judge rows; none drops one, and no other pipeline can."""

import logging
import time
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from batchscraper.crawl.items import RowItem
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.ledger import Ledger
from batchscraper.ledger.errors import LedgerError
from batchscraper.model.outcomes import Outcome, Status, failed
from batchscraper.model.reading import Note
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


class DuplicatesPipeline:
    """Points each repeat of a normalized URL at the first eligible line that has it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler).run.ledger)

    def process_item(self, item: Any) -> Any:
        if _is_new_row(item) and item["url_hash"] and item["reason"] != "not_eligible":
            first = self._ledger.rows.first_line(item.batch.id, item["url_hash"])
            item.kept["duplicate_of"] = None if first == item["line"] else first
            item.refresh()
        return item


class ValidationPipeline:
    """Judges the parsed fields by the contract's schema and rules."""

    def process_item(self, item: Any) -> Any:
        if not _is_new_row(item) or item["status"] not in (Status.SUCCESS, Status.PARTIAL):
            return item
        row = ItemAdapter(item.kept)
        outcome, errors = item.batch.contract.judge(row["data"] or {}, time.time())
        row["errors"] = [*row["errors"], *errors]
        if errors and row["status"] == Status.SUCCESS:
            set_outcome(item.kept, outcome)
        item.refresh()
        return item


class LosslessPipelineManager(ItemPipelineManager):
    """Runs the pipelines so that every row comes out of them, whatever they do."""

    async def process_item_async(self, item: Any) -> Any:
        if not isinstance(item, RowItem):
            return await super().process_item_async(item)
        assert self.crawler
        spider = spider_of(self.crawler)
        spider.emitter.in_pipelines += 1
        try:
            result = await super().process_item_async(_Copy(item))
        except DropItem as drop:
            result = None
            _refuse(item, Outcome.of(Status.INVALID, "rule_violation", _dropped(drop)))
        except LedgerError as error:
            spider.run.abort(error)
            raise DropItem("The run is ending.", log_level="DEBUG") from error
        except Exception as error:
            logger.exception("A pipeline failed on line %d", item["line"])
            result = None
            detail = f"An item pipeline raised {type(error).__name__}; see the log."
            _refuse(item, failed("internal_error", detail))
        finally:
            spider.emitter.in_pipelines -= 1
            spider.emitter.pipelines_idle.set()
        item.is_processed = True
        spider.lines_fed.add(item["line"])
        return item if result is None else result

    async def close_spider_async(self) -> None:
        assert self.crawler
        spider = spider_of(self.crawler)
        spider.run.stop()
        try:
            spider.emitter.commit()
        except LedgerError as error:
            spider.run.abort(error)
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
