"""Batches' counts and charts. They read every row, so no page waits long for them."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from fastapi import Request

from batchscraper.export.html.figures import Figures, build_figures
from batchscraper.export.report import Report, build_rates, build_report
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch
from batchscraper.operations.served import batches
from batchscraper.operations.served.folder import ServedFolder

_WAIT_SECONDS = 0.25
_MAX_KEPT = 200
# Counting a running batch may take this share of the time, as its crawl needs the rest.
_DUTY = 0.2


class Charts(NamedTuple):
    """A batch's rates and the data of its charts."""

    report: Report
    figures: Figures


class Counted(NamedTuple):
    """The latest value, if there is one yet, and whether it can still change."""

    value: Any
    is_final: bool


@dataclass
class _Slot:
    value: Any = None
    finished_at: float | None = None  # of the batch, when it was counted
    due: float = 0
    counting: asyncio.Task[None] | None = None

    def collect(self) -> None:
        """Make room for the next count if this one has ended, and raise its error."""
        if self.counting and self.counting.done():
            counted, self.counting = self.counting, None
            counted.result()


class FigureCache:
    """Counts in the background, and gives the latest result meanwhile."""

    def __init__(self, served: ServedFolder) -> None:
        self._served = served
        self._slots: dict[tuple[object, str], _Slot] = {}

    async def status(self, batch: Batch) -> Counted:
        return await self._latest(batches.status, batch)

    async def charts(self, batch: Batch) -> Counted:
        """The warnings come last, once the batch is finished, as they compare every page."""
        early = await self._latest(_WITHOUT_WARNINGS, batch)
        if not early.is_final:
            return early
        whole = await self._latest(_WITH_WARNINGS, batch)
        return whole if whole.is_final else Counted(early.value, False)

    async def _latest(self, count: Callable[[Ledger, str], Any], batch: Batch) -> Counted:
        slot = self._slots.pop(key := (count, batch.uid), None) or _Slot()
        self._slots[key] = slot
        if len(self._slots) > _MAX_KEPT:
            del self._slots[next(iter(self._slots))]
        slot.collect()
        has_changed = slot.finished_at != batch.finished_at
        is_due = has_changed or (not batch.finished_at and time.monotonic() >= slot.due)
        if is_due and not slot.counting:
            slot.counting = asyncio.create_task(self._count(slot, count, batch))
            # Its error is for the next request, and there may be none.
            slot.counting.add_done_callback(lambda task: task.cancelled() or task.exception())
            await asyncio.wait([slot.counting], timeout=_WAIT_SECONDS)
            slot.collect()
        return Counted(
            slot.value, bool(batch.finished_at) and slot.finished_at == batch.finished_at
        )

    async def _count(self, slot: _Slot, count: Callable[[Ledger, str], Any], batch: Batch) -> None:
        began = time.monotonic()
        slot.value, slot.finished_at = await self._served.call(count, batch.uid), batch.finished_at
        slot.due = began + (time.monotonic() - began) / _DUTY


def figures_of(request: Request) -> FigureCache:
    cache: FigureCache = request.app.state.figures
    return cache


def _charts(build: Callable[[Ledger, Batch], Report], ledger: Ledger, uid: str) -> Charts:
    with ledger.snapshot():
        batch = batches.find(ledger, uid)
        report = build(ledger, batch)
        return Charts(report, build_figures(ledger, batch, report))


_WITHOUT_WARNINGS, _WITH_WARNINGS = partial(_charts, build_rates), partial(_charts, build_report)
