"""A Scrapyd job's status file. Scrapyd itself knows only whether a job has ended, not how."""

import asyncio
import logging
import os
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson
from scrapy import signals
from scrapy.crawler import Crawler

from batchscraper.crawl.run import Run
from batchscraper.export.atomic import replacing
from batchscraper.model.errors import CommandError, ExitCode, InputError
from batchscraper.model.options import OPTIONS
from batchscraper.model.reasons import Status

logger = logging.getLogger(__name__)

_REPORT_SECONDS = 1.0
_VARIABLE = re.compile(r"\$(\w+)")
_STATES = {
    ExitCode.FINISHED: "finished",
    ExitCode.BELOW_VALID_RATE: "finished",
    ExitCode.INTERRUPTED: "paused",
    ExitCode.UNFINISHED: "failed",
    ExitCode.BAD_INPUT: "refused",
}


class Job:
    """The Scrapyd job that this crawl runs as. It keeps a status file up to date."""

    def __init__(self, job_id: str, crawler: Crawler) -> None:
        self.id = job_id
        self._run: Run | None = None
        # Beside the log, Scrapyd serves it, and removes it with the old jobs.
        log = crawler.settings["LOG_FILE"]
        self.status_path = Path(log).with_suffix(".json") if log else None
        crawler.signals.connect(self._opened, signals.spider_opened)

    def resolve(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Scrapyd shows and logs arguments, so a secret one may name a variable of the node's."""
        resolved = dict(arguments)
        if resolved.get("urls") == "-":
            raise InputError("A Scrapyd job has no standard input; give urls a file, or urls_from.")
        for name in ("urls_from", *(name for name, each in OPTIONS.items() if each.redact)):
            if variable := _VARIABLE.fullmatch(resolved.get(name) or ""):
                if not os.environ.get(variable[1]):
                    raise InputError(
                        f"Bad option {name}: Scrapyd's environment has no {variable[1]}."
                    )
                resolved[name] = os.environ[variable[1]]
        return resolved

    def follow(self, run: Run) -> None:
        self._run = run
        self._report("running")

    def report_end(self, code: ExitCode, error: CommandError | None) -> None:
        logger.info("The job is %s, with exit code %d.", _STATES[code], code)
        self._report(_STATES[code], int(code), str(error) if error else None)

    def _opened(self) -> None:
        if self._run:
            self._run.spawn(self._keep_reporting())

    async def _keep_reporting(self) -> None:
        while True:
            await asyncio.sleep(_REPORT_SECONDS)
            self._report("running")

    def _report(self, state: str, exit_code: int | None = None, error: str | None = None) -> None:
        if not self.status_path:
            return
        status = {"state": state, "exit_code": exit_code, "error": error, "updated_at": time.time()}
        try:
            with replacing(self.status_path) as file:
                file.write(orjson.dumps(status | self._counts(), option=orjson.OPT_APPEND_NEWLINE))
        except OSError as cause:
            logger.warning("The job's status could not be written: %s", cause)

    def _counts(self) -> dict[str, Any]:
        if not self._run or not (batch := self._run.exported):
            return {"folder": None, "requested": 0, "succeeded": 0, "failed": 0, "pending": 0}
        done, succeeded = batch.counts.total(), batch.counts[Status.SUCCESS]
        return {
            "folder": str(self._run.ledger.folder.absolute()),
            "requested": batch.stored.total,
            "succeeded": succeeded,
            "failed": done - succeeded,
            "pending": batch.stored.total - done,
        }
