"""The ask stage. The reader stays pure: it words the question, and later is given the answers."""

import asyncio
import time
from dataclasses import replace
from math import inf
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.console import say
from batchscraper.crawl.llm.endpoint import BusyError, Endpoint, ModelError
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.crawl.threads import in_daemon_thread
from batchscraper.extract.pool import ReaderPool
from batchscraper.ledger.answers import AskingPage
from batchscraper.model.outcomes import Outcome, Status
from batchscraper.model.reading import Note, Question, Reading

_QUESTIONS_PER_BATCH = 4
_LOOK_SECONDS = 0.1
_TRIES_PER_PAGE = 3
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 30.0
_LEFT_OVER = "The batch was stopped before the model answered; retry carries on."


class AskStage:
    def __init__(self, crawler: Crawler) -> None:
        self._settings = crawler.settings
        self._run = run = spider_of(crawler).run
        self._answers = run.ledger.answers
        self._model = run.options.model_name or ""
        self._pool: ReaderPool | None = None
        self._under_way: dict[int, ActiveBatch] = {}
        self._room = asyncio.Event()
        self._one_checks = asyncio.Lock()
        self._unavailable: str | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        stage = cls(crawler)
        crawler.signals.connect(stage._open, signals.spider_opened)
        crawler.signals.connect(stage._close, signals.spider_closed)
        return stage

    def _open(self) -> None:
        self._run.spawn(self._work())

    async def _close(self) -> None:
        if self._pool:
            await self._pool.close()

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            self._room.clear()
            for batch in list(self._run.batches.values()):
                if batch.contract.model_fields:
                    self._tend(batch)
            timer = loop.call_later(_LOOK_SECONDS, self._room.set)
            await self._room.wait()
            timer.cancel()

    def _tend(self, batch: ActiveBatch) -> None:
        ledger = self._run.ledger
        own = [page for page, of in self._under_way.items() if of is batch]
        out_of_time = time.monotonic() - batch.started > (batch.options.max_time or inf)
        if own and out_of_time and batch.may_fetch:
            ledger.batches.stop(batch.stored, "time")
            batch.changed = True
        if self._unavailable and own:
            ledger.batches.set_waiting(batch.stored, self._unavailable)
        elif (batch.stored.waiting_for or "").startswith("The model"):
            ledger.batches.set_waiting(batch.stored, None)
        pages = self._answers.waiting(batch.id, _QUESTIONS_PER_BATCH - len(own), own)
        if _is_stopped(batch) and any(page.may_fetch for page in pages):
            self._answers.give_up(batch.id, _left_over(batch), own)
            self._run.note_rows(batch)
            return
        for page in pages:
            self._under_way[page.id] = batch
            self._run.spawn(self._complete(batch, page))

    async def _complete(self, batch: ActiveBatch, page: AskingPage) -> None:
        try:
            reading = await self._read(batch, page)
            if reading.question:
                reading = await self._with_answers(batch, page, reading, reading.question)
            with self._run.ledger.transaction():
                self._run.ledger.readings.store(page.id, reading)
                self._run.ledger.pages.settle(page.id, reading.outcome)
            self._run.note_rows(batch)
        finally:
            del self._under_way[page.id]
            self._room.set()

    async def _with_answers(
        self, batch: ActiveBatch, page: AskingPage, reading: Reading, question: Question
    ) -> Reading:
        if not self._run.options.model_url:
            return _unanswered(reading, question, "was not asked; reprocess with --model-url")
        try:
            said = await self._ask_until_stopped(batch, question)
        except ModelError as error:
            return _unanswered(reading, question, str(error))
        if said is None and page.may_fetch:
            return replace(reading, outcome=_left_over(batch))
        if said is None:  # as left over, a page that had its row would have to be fetched again
            return _unanswered(reading, question, "was not asked, as the batch was stopped")
        answers = {key: said.get(field) for field, key in question.keys.items()}
        self._answers.store(batch.id, page.raw_sha256, self._model, answers)
        return await self._read(batch, page)

    async def _ask_until_stopped(
        self, batch: ActiveBatch, question: Question
    ) -> dict[str, Any] | None:
        """None if the batch is stopped first: an open question could hold it up for minutes."""
        asking = asyncio.create_task(self._ask(question))
        try:
            while not asking.done() and not _is_stopped(batch):
                await asyncio.wait([asking], timeout=_LOOK_SECONDS)
            return asking.result() if asking.done() else None
        finally:
            asking.cancel()

    async def _ask(self, question: Question) -> dict[str, Any]:
        """Raises ModelError if it is this page that fails."""
        endpoint, tries = Endpoint(self._run.options), 0
        while True:
            if self._unavailable:
                await asyncio.sleep(_LOOK_SECONDS)
                continue
            try:
                return await in_daemon_thread(endpoint.ask, question)
            except BusyError as error:
                self._wait_for_return(endpoint, error)
            except ModelError:
                tries += await self._is_available(endpoint)
                if tries >= _TRIES_PER_PAGE:
                    raise
                await asyncio.sleep(tries * _FIRST_PAUSE)

    async def _is_available(self, endpoint: Endpoint) -> bool:
        """If not, the pages wait until it is."""
        async with self._one_checks:
            if self._unavailable:
                return False
            if error := await _fault_of(endpoint):
                self._wait_for_return(endpoint, error)
            return not error

    def _wait_for_return(self, endpoint: Endpoint, error: ModelError) -> None:
        if not self._unavailable:
            self._unavailable = f"The model at {endpoint.origin} {error}; its rows wait for it."
            say(self._unavailable)
            self._run.spawn(self._watch(endpoint))

    async def _watch(self, endpoint: Endpoint) -> None:
        pause = _FIRST_PAUSE
        while True:
            await asyncio.sleep(pause)
            if not self._under_way or not await _fault_of(endpoint):
                break
            pause = min(2 * pause, _LONGEST_PAUSE)
        self._unavailable = None

    async def _read(self, batch: ActiveBatch, page: AskingPage) -> Reading:
        if not self._pool:
            seconds = self._settings.getfloat("BATCHSCRAPER_READ_SECONDS")
            self._pool = ReaderPool(1, self._run.abort, seconds)
        capture = self._run.ledger.attempts.capture(page.id)
        assert capture
        answers = self._answers.known(batch.id, page.raw_sha256, self._model)
        read: asyncio.Queue[Reading] = asyncio.Queue()
        self._pool.submit(capture, replace(batch.read_spec, answers=answers), read.put_nowait)
        return await read.get()


def _is_stopped(batch: ActiveBatch) -> bool:
    return not batch.read_only and batch.stored.stop_reason is not None


def _left_over(batch: ActiveBatch) -> Outcome:
    return Outcome.of(Status.BUDGET_EXCEEDED, batch.stored.stop_reason, _LEFT_OVER)


async def _fault_of(endpoint: Endpoint) -> ModelError | None:
    try:
        await in_daemon_thread(endpoint.check)
    except ModelError as error:
        return error
    return None


def _unanswered(reading: Reading, question: Question, why: str) -> Reading:
    reading.warnings += [
        Note(path=field, code="no_answer", message=f"The model {why}.") for field in question.keys
    ]
    return reading
