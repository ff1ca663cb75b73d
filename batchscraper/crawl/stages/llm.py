"""The llm stage: a language model is asked for the fields that the reader left empty.

The reader stays pure: it words the question, and reads the page again with the answers.
"""

import asyncio
from dataclasses import dataclass, replace

from scrapy.crawler import Crawler

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.inbox import StageName
from batchscraper.crawl.lifecycle import not_answered
from batchscraper.crawl.llm.client import ModelClient
from batchscraper.crawl.llm.endpoint import Answer
from batchscraper.crawl.llm.errors import ModelError
from batchscraper.crawl.run import Run
from batchscraper.crawl.stages.base import Stage
from batchscraper.crawl.stages.read import read_spec
from batchscraper.extract.pool import ReaderPool
from batchscraper.ledger.answers import LlmPage
from batchscraper.model.reading import Note, Question, Reading

_QUESTIONS_PER_BATCH = 4


@dataclass(slots=True)
class _Job:
    batch: ActiveBatch
    page: LlmPage
    request: asyncio.Task[Answer] | None = None


class LlmStage(Stage):
    """Takes a few `asking` pages of each batch at a time."""

    name = StageName.LLM

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        self._lifecycle = run.lifecycle
        self._client = ModelClient(run, self._wake_all)
        self._model = run.options.model_name or ""
        self._pool: ReaderPool | None = None
        self._jobs: dict[int, _Job] = {}  # by page

    def work(self, batch: ActiveBatch) -> None:
        if not batch.contract.model_fields:
            return
        own = {page_id: job for page_id, job in self._jobs.items() if job.batch is batch}
        pages = self._ledger.answers.waiting(batch.id, _QUESTIONS_PER_BATCH - len(own), own)
        self._show_outage(batch, is_affected=bool(own or pages))
        if _is_stopped(batch):
            for job in own.values():
                if job.request:
                    job.request.cancel()  # an open question could take minutes
            if any(page.may_fetch for page in pages):
                self._lifecycle.stop_unasked(batch, own)
                self._run.wake(self.name, batch)  # reprocessed pages are left
                return
        for page in pages:
            self._jobs[page.id] = job = _Job(batch, page)
            self._run.spawn(self._complete(job))

    async def close(self) -> None:
        if self._pool:
            await self._pool.close()

    def _wake_all(self) -> None:
        for batch in self._run.batches.values():
            self._run.wake(self.name, batch)

    def _show_outage(self, batch: ActiveBatch, is_affected: bool) -> None:
        if self._client.outage and is_affected:
            self._ledger.batches.set_waiting(batch.stored, self._client.outage)
        elif (batch.stored.waiting_for or "").startswith("The model"):
            self._ledger.batches.set_waiting(batch.stored, None)

    async def _complete(self, job: _Job) -> None:
        reading = await self._read(job)
        if reading.question:
            reading = await self._with_answers(job, reading, reading.question)
        self._lifecycle.on_answers(job.batch, job.page.id, reading)
        del self._jobs[job.page.id]
        self._run.wake(self.name, job.batch)

    async def _with_answers(self, job: _Job, reading: Reading, question: Question) -> Reading:
        if not self._run.options.model_url:
            return _unanswered(reading, question, "was not asked; reprocess with --model-url")
        try:
            said = await self._ask(job, question)
        except ModelError as error:
            return _unanswered(reading, question, str(error))
        if said is None and job.page.may_fetch:
            return replace(reading, outcome=not_answered(job.batch))
        if said is None:  # as left over, a page that had its row would have to be fetched again
            return _unanswered(reading, question, "was not asked, as the batch was stopped")
        answers = {key: said.fields.get(field) for field, key in question.keys.items()}
        self._ledger.answers.store(job.batch.id, job.page.raw_sha256, self._model, answers)
        reading = await self._read(job)
        if said.characters:
            message = (
                f"The model took only the page's first {said.characters:,} characters; give it a "
                "larger context."
            )
            reading.warnings.append(Note(path="", code="prompt_shortened", message=message))
        return reading

    async def _ask(self, job: _Job, question: Question) -> Answer | None:
        """None if the batch is stopped first."""
        if _is_stopped(job.batch):
            return None
        job.request = request = asyncio.create_task(self._client.ask(question))
        try:
            await asyncio.wait([request])
            return None if request.cancelled() else request.result()
        finally:
            request.cancel()

    async def _read(self, job: _Job) -> Reading:
        if not self._pool:
            seconds = self._crawler.settings.getfloat("BATCHSCRAPER_READ_SECONDS")
            self._pool = ReaderPool(1, self._run.abort, seconds)
        capture = self._ledger.attempts.capture(job.page.id)
        assert capture
        answers = self._ledger.answers.known(job.batch.id, job.page.raw_sha256, self._model)
        read: asyncio.Queue[Reading] = asyncio.Queue()
        spec = read_spec(self._ledger, job.batch, job.page.id, capture)
        self._pool.submit(capture, replace(spec, answers=answers), read.put_nowait)
        return await read.get()


def _is_stopped(batch: ActiveBatch) -> bool:
    return not batch.read_only and batch.stored.stop_reason is not None


def _unanswered(reading: Reading, question: Question, why: str) -> Reading:
    reading.warnings += [
        Note(path=field, code="no_answer", message=f"The model {why}.") for field in question.keys
    ]
    return reading
