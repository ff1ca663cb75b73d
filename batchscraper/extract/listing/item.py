"""One item of a listing."""

from dataclasses import dataclass
from typing import Any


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

    def fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__ if name != "note"}
