"""The differences between two JSON values, or two texts."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from batchscraper.compare.relative_times import without_ages

_LONGEST_TEXT = 4000


class Difference(NamedTuple):
    """One place where two values differ."""

    path: str  # "status", "data.price", "data.reviews.0.stars"
    expected: Any  # or: before
    actual: Any  # or: after


def differences(path: str, expected: Any, actual: Any) -> Iterator[Difference]:
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        expected, actual = dict(enumerate(expected)), dict(enumerate(actual))
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in {**expected, **actual}:
            below = f"{path}.{key}" if path else str(key)
            yield from differences(below, expected.get(key), actual.get(key))
    elif expected != actual or isinstance(expected, bool) != isinstance(actual, bool):
        yield Difference(path, expected, actual)


def text_difference(path: str, before: str, after: str) -> Difference:
    """The lines that only one text has; if they have the same, those that are in other places."""
    old, new = before.splitlines(), after.splitlines()
    # Not difflib, whose time is quadratic in the lines of a page.
    timeless = {line: without_ages(line) for line in {*old, *new}}
    shared = {*map(timeless.get, old)} & {*map(timeless.get, new)} | {""}
    taken, added = ([one for one in lines if timeless[one] not in shared] for lines in (old, new))
    if not taken and not added:
        moved = [pair for pair in zip_longest(old, new, fillvalue="") if pair[0] != pair[1]]
        taken, added = [pair[0] for pair in moved], [pair[1] for pair in moved]
    return Difference(path, "\n".join(taken)[:_LONGEST_TEXT], "\n".join(added)[:_LONGEST_TEXT])
