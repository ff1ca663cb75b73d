"""The rules of the `auto` lane: which pages are worth rendering, and whether a render helped."""

import time
from dataclasses import dataclass, replace

from batchscraper.crawl.browser.discovery import find_browser, how_to_get_one
from batchscraper.crawl.console import say
from batchscraper.ledger.renders import Escalated
from batchscraper.model.outcomes import WITH_CONTENT
from batchscraper.model.reading import Note, Reading
from batchscraper.model.reasons import Queue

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


class RenderHistory:
    """Whether rendering has helped on each host of a batch.

    `plain_fields` is the count of fields in the plain response, or None for a shell. Shells count
    apart: pages that simply have no price say nothing about them.
    """

    def __init__(self) -> None:
        self._records: dict[tuple[str, bool], _Record] = {}

    def is_futile(self, host: str, plain_fields: int | None) -> bool:
        record = self._record(host, plain_fields)
        return record.misses >= (_MISSES_AFTER_A_GAIN if record.has_gained else _MISSES)

    def note(self, host: str, plain_fields: int | None, rendered: Reading) -> None:
        record, fields = self._record(host, plain_fields), fields_in(rendered)
        if fields is not None and (plain_fields is None or fields > plain_fields):
            record.misses, record.has_gained = 0, True
        elif rendered.outcome.queue != Queue.DELIVERY or rendered.outcome.reason == "timeout":
            record.misses += plain_fields is not None or _is_no_answer(rendered)

    def _record(self, host: str, plain_fields: int | None) -> _Record:
        records, key = self._records, (host, plain_fields is None)
        records[key] = records.pop(key, _Record())
        if len(records) > _MAX_HOSTS:
            del records[next(iter(records))]
        return records[key]


class Escalation:
    """Decides whether a page that wants the browser gets it."""

    def __init__(self) -> None:
        self._has_browser = True
        self._look_at = 0.0

    def should_render(
        self, history: RenderHistory, host: str, reading: Reading, earlier: Escalated | None
    ) -> bool:
        """If not, the reason is added to the reading. `earlier` is a render that it has had."""
        if earlier:
            futile = history.is_futile(host, earlier.plain_fields)
            _explain(reading, _GIVEN_UP if futile else _GAVE_LESS)
        elif not self._browser_exists():
            _explain(reading, how_to_get_one())
        elif history.is_futile(host, fields_in(reading)):
            _explain(reading, _GIVEN_UP)
        else:
            return True
        return False

    def _browser_exists(self) -> bool:
        if time.monotonic() >= self._look_at:
            had_one, self._has_browser = self._has_browser, find_browser() is not None
            self._look_at = time.monotonic() + _LOOK_AGAIN_SECONDS
            if had_one and not self._has_browser:
                say(f"Some pages need a browser. {how_to_get_one()}")
        return self._has_browser


def fields_in(reading: Reading) -> int | None:
    """The count of filled fields; None without content. A zero is often a placeholder."""
    if reading.outcome.status not in WITH_CONTENT:
        return None
    return sum(bool(value) for value in (reading.data or {}).values())


def is_worse(rendered: Reading, plain_fields: int | None) -> bool:
    """Whether the render gave less than the plain response. Nothing is less than a shell."""
    fields = fields_in(rendered)
    return plain_fields is not None and (fields is None or fields < plain_fields)


def _is_no_answer(reading: Reading) -> bool:
    """A shell that turns out to be a missing page or a login was worth rendering."""
    return reading.outcome.reason in ("empty_content", "timeout")


def _explain(reading: Reading, why: str) -> None:
    if reading.outcome.reason == "needs_browser":
        detail = f"The content is built by JavaScript. {why}"
        reading.outcome = replace(reading.outcome, detail=detail)
    else:
        reading.warnings.append(Note(path="lane", code="not_rendered", message=why))
