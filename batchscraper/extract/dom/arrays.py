"""Helpers that build the outline's arrays without Python loops."""

import struct
from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray


def flags(values: list[bool]) -> NDArray[Any]:
    """The quickest way from Python's booleans to numpy's."""
    return np.frombuffer(bytearray(values), bool)


def integers(values: list[int]) -> NDArray[Any]:
    """The same for integers."""
    return np.frombuffer(struct.pack(f"{len(values)}n", *values), np.intp)


def numbering() -> dict[Any, int]:
    """A dictionary that gives each new key the next number."""
    return defaultdict(count().__next__)


def follow(links: NDArray[Any]) -> NDArray[Any]:
    """Where each chain of links ends. Every pass doubles the distance covered."""
    while True:
        links = links.take(links)
        links = links.take(links)
        further = links.take(links)
        if further.tobytes() == links.tobytes():
            return links
        links = further
