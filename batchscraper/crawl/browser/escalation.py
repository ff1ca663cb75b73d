"""The `auto` lane: which pages are rendered after all, and whether that gave anything."""

import time
from dataclasses import dataclass, replace
from typing import Self
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.browser.discovery import find_browser, how_to_get_one
from batchscraper.crawl.console import say
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.ledger.renders import Escalated, Renders
from batchscraper.model.outcomes import WITH_CONTENT, Queue
from batchscraper.model.reading import Note, Reading

# Renders in a row that add nothing before a host gets no more; longer where one has helped.
_MISSES = 5
_MISSES_AFTER_A_GAIN = 50
_MAX_HOSTS = 10_000
_LOOK_AGAIN_SECONDS = 30

_GAVE_LESS = "Rendering failed or gave less, so this is the page as it was sent."
_GIVEN_UP = "Not rendered, as that kept adding nothing on this host; lane=browser renders all."


@dataclass(slots=True)
class _Record:
    misses: int = 0
    has_gained: bool = False

    @property
    def is_futile(self) -> bool:
        return self.misses >= (_MISSES_AFTER_A_GAIN if self.has_gained else _MISSES)


class Escalation:
    """An extension, as the scheduler and the read stage both use it."""

    def __init__(self, renders: Renders) -> None:
        self._renders = renders
        # Shells count apart: pages that simply have no price say nothing about them.
        self._records: WeakKeyDictionary[ActiveBatch, dict[tuple[str, bool], _Record]]
        self._records = WeakKeyDictionary()
        self._has_browser = True
        self._look_at = 0.0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler).run.ledger.renders)

    def queue_render(self, batch: ActiveBatch, page_id: int, host: str, reading: Reading) -> bool:
        """For a plain reading that wants the browser. If it gets none, the reading says why."""
        if batch.options.fetch_lane != "auto":
            return False
        fields, earlier = _fields_in(reading), self._renders.escalated(page_id)
        if earlier:
            futile = self._record(batch, host, earlier.plain_fields).is_futile
            _explain(reading, _GIVEN_UP if futile else _GAVE_LESS)
        elif not self._browser_exists():
            _explain(reading, how_to_get_one())
        elif self._record(batch, host, fields).is_futile:
            _explain(reading, _GIVEN_UP)
        else:
            self._renders.queue(page_id, fields, reading.outcome)
            return True
        return False

    def withdraw(self, batch: ActiveBatch, page_id: int, host: str) -> bool:
        """Go back to the plain page if its host was given up while it waited for its render."""
        page = self._renders.escalated(page_id)
        futile = page and self._record(batch, host, page.plain_fields).is_futile
        return bool(futile and self._renders.fall_back(page_id))

    def fall_back(self, batch: ActiveBatch, page_id: int, host: str, reading: Reading) -> bool:
        """Weigh a render's last reading. Returns True if the plain page takes its place again."""
        page = self._renders.escalated(page_id)
        if not page:
            return False
        record = self._record(batch, host, page.plain_fields)
        if _has_gained(page, reading):
            record.misses, record.has_gained = 0, True
        elif reading.outcome.queue != Queue.DELIVERY or reading.outcome.reason == "timeout":
            record.misses += page.plain_fields is not None or _is_no_answer(reading)
        fields = _fields_in(reading)
        is_worse = page.plain_fields is not None and (fields is None or fields < page.plain_fields)
        return is_worse and self._renders.fall_back(page_id)

    def _record(self, batch: ActiveBatch, host: str, plain_fields: int | None) -> _Record:
        records = self._records.setdefault(batch, {})
        key = (host, plain_fields is None)
        records[key] = records.pop(key, _Record())
        if len(records) > _MAX_HOSTS:
            del records[next(iter(records))]
        return records[key]

    def _browser_exists(self) -> bool:
        if time.monotonic() >= self._look_at:
            had_one, self._has_browser = self._has_browser, find_browser() is not None
            self._look_at = time.monotonic() + _LOOK_AGAIN_SECONDS
            if had_one and not self._has_browser:
                say(f"Some pages need a browser. {how_to_get_one()}")
        return self._has_browser


def escalation_of(crawler: Crawler) -> Escalation:
    escalation = crawler.get_extension(Escalation)
    assert escalation
    return escalation


def _fields_in(reading: Reading) -> int | None:
    """None for a reading without content. A zero is often a placeholder."""
    if reading.outcome.status not in WITH_CONTENT:
        return None
    return sum(bool(value) for value in (reading.data or {}).values())


def _has_gained(page: Escalated, reading: Reading) -> bool:
    fields = _fields_in(reading)
    return fields is not None and (page.plain_fields is None or fields > page.plain_fields)


def _is_no_answer(reading: Reading) -> bool:
    """A shell that turns out to be a missing page or a login was worth rendering."""
    return reading.outcome.reason in ("empty_content", "timeout")


def _explain(reading: Reading, why: str) -> None:
    if reading.outcome.reason == "needs_browser":
        detail = f"The content is built by JavaScript. {why}"
        reading.outcome = replace(reading.outcome, detail=detail)
    else:
        reading.warnings.append(Note(path="lane", code="not_rendered", message=why))
