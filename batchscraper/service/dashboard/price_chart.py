"""The geometry of the chart of a page's price over time."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

from batchscraper.model.reasons import Status
from batchscraper.operations.history import HistoryLine


class Point(NamedTuple):
    """One fetch. Its place is in percent of the chart, from the top left."""

    time: str
    price: float
    x: float
    y: float


class PriceChart(NamedTuple):
    """A field's values over time, oldest first."""

    field: str
    currency: str
    points: list[Point]

    @property
    def steps(self) -> list[tuple[Point, Point]]:
        return list(pairwise(self.points))


def price_chart(history: Sequence[HistoryLine], own: Mapping[str, Any] | None) -> PriceChart | None:
    """Of the field `price`, or else the first that is a number. Only valid rows count, and only
    those in one currency. A row without fields takes both from the newest that has them."""
    valid = {
        line["fetched_at"]: line["data"]
        for line in history
        if line["status"] == Status.SUCCESS and line["data"] and line["fetched_at"]
    }
    for model in (own or {}, *reversed(valid.values())):
        names = ["price"] if "price" in model else model
        if field := next((name for name in names if _is_number(model[name])), None):
            break
    else:
        return None
    currency = model.get("currency")
    prices = {
        time: data[field]
        for time, data in sorted(valid.items())
        if _is_number(data.get(field)) and data.get("currency") == currency
    }
    if not prices:
        return None
    xs = _spread([datetime.fromisoformat(time).timestamp() for time in prices])
    ys = _spread([-price for price in prices.values()])
    return PriceChart(field, str(currency or ""), list(map(Point, prices, prices.values(), xs, ys)))


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _spread(values: list[float]) -> list[float]:
    least, span = min(values), max(values) - min(values)
    return [round(100 * (value - least) / span, 2) if span else 50 for value in values]
