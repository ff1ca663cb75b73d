"""Drift: a host's pages give far less than last time, as after a new template.

Each page is compared with itself, so neither a changed list nor a ramp's choice of pages is a fall.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal, NamedTuple, TypedDict

from batchscraper.contracts import Contract, restore_contract
from batchscraper.ledger import Ledger
from batchscraper.ledger.pairs import Yield
from batchscraper.model.batch import Batch
from batchscraper.model.options import Options

_MAX_HOSTS = 100
_MIN_PAGES = 3
_MIN_PAGES_OF_SAMPLE = 5
# So many lost items count even on a host's only page.
_MANY_ITEMS = 20
# These come and go with a sale, or with the length of a category.
_OFTEN_ABSENT = ("list_price", "price_min", "price_max", "next_page")
_EMPTY: tuple[Any, ...] = (None, "", [])


class Measure(NamedTuple):
    """Something that a page has more or less of."""

    kind: Literal["items", "completion", "text"]
    field: str | None = None


class Fall(TypedDict):
    """A measure that fell: a number of items, a share of pages or members, or bytes a page."""

    measure: str
    field: str | None
    before: float
    after: float


class Drift(TypedDict):
    """A warning of the report, about one host."""

    code: str
    message: str
    host: str
    pages: int  # that were compared
    falls: list[Fall]


@dataclass(slots=True)
class _Totals:
    pages: int = 0
    had: int = 0  # pages with any of it before
    fell: int = 0  # pages that lost half or more
    before: float = 0
    after: float = 0

    def add(self, before: float, after: float) -> None:
        self.pages += 1
        self.had += before > 0
        self.fell += before > 0 and 2 * after <= before
        self.before += before
        self.after += after

    def is_sharp_fall(self, measure: Measure, is_sample: bool) -> bool:
        least = _MIN_PAGES_OF_SAMPLE if is_sample else _MIN_PAGES
        if measure.kind == "items" and not is_sample and self.before - self.after >= _MANY_ITEMS:
            least = min(least, self.pages)
        was_usual = measure.kind != "completion" or 2 * self.had >= self.pages
        is_wide = self.fell >= max(least, self.had / 2)
        return was_usual and is_wide and 2 * self.after <= self.before


def find_drift(ledger: Ledger, batch: Batch) -> list[Drift]:
    """The hosts that drifted, those with the most pages first."""
    return heapq.nlargest(_MAX_HOSTS, _drifts(ledger, batch), key=itemgetter("pages"))


def _drifts(ledger: Ledger, batch: Batch) -> Iterator[Drift]:
    contract = restore_contract(batch.contract)
    is_sample = bool(batch.stop_reason) or not ledger.batches.has_all_rows(batch)
    reads_alike = _reads_alike(ledger, batch)
    for host, pairs in groupby(ledger.pairs.by_host(batch.id), key=itemgetter(0)):
        totals: dict[Measure, _Totals] = defaultdict(_Totals)
        for _, old, new in pairs:
            for measure, before, after in _measures(contract, old, new):
                if measure.kind != "text" or reads_alike(old.batch_id):
                    totals[measure].add(before, after)
        falls = [_fall(m, each) for m, each in totals.items() if each.is_sharp_fall(m, is_sample)]
        if falls:
            falls.sort(key=lambda fall: fall["measure"] != "items")
            pages = max(each.pages for each in totals.values())
            message = (
                f"{host} gives much less than last time, on {pages:,} page{'s' * (pages > 1)}: "
                f"{'; '.join(map(_words, falls))}. Its template may have changed."
            )
            yield Drift(code="drift", message=message, host=host, pages=pages, falls=falls)


def _reads_alike(ledger: Ledger, batch: Batch) -> Callable[[int], bool]:
    """Whether an earlier batch took the same part of a page for its text."""
    own = Options.parse(batch.options).main_content

    @cache
    def reads_alike(batch_id: int) -> bool:
        earlier = ledger.batches.get(batch_id)
        return earlier is not None and Options.parse(earlier.options).main_content == own

    return reads_alike


def _measures(contract: Contract, old: Yield, new: Yield) -> Iterator[tuple[Measure, float, float]]:
    for name in contract.fields:
        if name not in old.data or name in _OFTEN_ABSENT:
            continue
        before, after = old.data[name], new.data.get(name)
        if name not in contract.groups:
            yield Measure("completion", name), before not in _EMPTY, after not in _EMPTY
            continue
        before, after = _records(before), _records(after)
        yield Measure("items", name), len(before), len(after)
        for key in contract.groups[name] if before and after else ():
            if key not in _OFTEN_ABSENT:
                yield (
                    Measure("completion", f"{name}.{key}"),
                    _share(before, key),
                    _share(after, key),
                )
    if old.text_bytes and new.text_bytes:
        yield Measure("text"), old.text_bytes, new.text_bytes


def _records(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _share(members: list[dict[str, Any]], key: str) -> float:
    return sum(member.get(key) not in _EMPTY for member in members) / len(members)


def _fall(measure: Measure, totals: _Totals) -> Fall:
    before, after = totals.before, totals.after
    if measure.kind != "items":
        before, after = round(before / totals.pages, 3), round(after / totals.pages, 3)
    return Fall(measure=measure.kind, field=measure.field, before=before, after=after)


def _words(fall: Fall) -> str:
    before, after = fall["before"], fall["after"]
    if fall["measure"] == "completion":
        return f"{fall['field']} fell from {before:.0%} to {after:.0%} filled"
    numbers = f"fell from {before:,.0f} to {after:,.0f}"
    return f"{fall['field']} {numbers}" if fall["field"] else f"the text {numbers} bytes a page"
