"""One item of a listing."""

from dataclasses import dataclass
from typing import Any

from batchscraper.extract.fields.separators import Readings, either

FROM_PRICE = ("price_range", "This is the lowest of the item's prices.")


@dataclass(slots=True)
class ListedItem:
    """The fields of a member of `items`, and what there is to say about its price."""

    title: str
    url: str
    price: float | None = None
    list_price: float | None = None
    currency: str | None = None
    availability: str | None = None
    image: str | None = None
    note: tuple[str, str] | None = None  # a warning's code and message

    def doubt_price(self, readings: Readings) -> None:
        """Leave the price out, as its separator can be read in two ways."""
        self.price = self.list_price = None
        self.note = "unsure", f"The price could be {either(readings)}."

    def fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__ if name != "note"}
