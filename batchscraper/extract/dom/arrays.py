"""Helpers that build the outline's arrays without Python loops."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_Key = TypeVar("_Key", bound=Hashable)


def flags(values: list[bool]) -> NDArray[Any]:
    """The quickest way from Python's booleans to numpy's."""
    return np.frombuffer(bytearray(values), bool)


def distinct(keys: Iterable[_Key]) -> tuple[list[_Key], NDArray[Any]]:
    """The distinct keys, and the place of each key among those."""
    place: dict[_Key, int] = defaultdict(count().__next__)
    places = np.fromiter(map(place.__getitem__, keys), np.intp)
    return list(place), places


def follow(links: NDArray[Any]) -> NDArray[Any]:
    """Where each chain of links ends. Every pass doubles the distance covered."""
    while True:
        links = links.take(links)
        links = links.take(links)
        further = links.take(links)
        if further.tobytes() == links.tobytes():
            return links
        links = further
