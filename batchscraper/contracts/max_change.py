"""The rule `max_change`: a number may move only so far from its last good value."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from batchscraper.model.reading import Note
from batchscraper.model.threshold import Threshold

CODE = "max_change"
# The keys that tell a list's members apart, best first.
IDENTITIES = ("sku", "id", "gtin", "mpn", "url", "link", "href", "title", "name")


class Watched(NamedTuple):
    """A number that the rule applies to."""

    key: str  # the same from day to day: "price", "items[A-17].price"
    path: str  # as in a row's errors: "items.3.price"
    value: float
    limit: str


def watched(limits: Mapping[str, str], data: Mapping[str, Any]) -> Iterator[Watched]:
    """`limits` has the rule's value by field. A member that nothing names is left out."""
    for name, limit in limits.items():
        for key, path, value in _values(name, data):
            if type(value) in (int, float):
                yield Watched(key, path, value, limit)


def breaches(
    limits: Mapping[str, str], data: Mapping[str, Any], last_good: Mapping[str, float]
) -> list[Note]:
    notes = []
    for key, path, value, limit in watched(limits, data):
        before, threshold = last_good.get(key), Threshold.parse(limit)
        if before is not None and threshold and threshold.is_exceeded(before, value):
            message = f"{value} is more than {limit} from the last good value, {before}."
            notes.append(Note(path=path, code=CODE, message=message))
    return notes


def _values(name: str, data: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
    if name in data:
        yield name, name, data[name]
        return
    group, _, field = name.partition(".")
    members = data.get(group)
    if not isinstance(members, list) or not all(isinstance(each, dict) for each in members):
        return
    for identity in IDENTITIES:
        names = [member.get(identity) for member in members]
        named = [str(each) for each in names if each]
        if 2 * len(named) > len(names) and len(set(named)) == len(named):
            for index, (label, member) in enumerate(zip(names, members, strict=True)):
                if label:
                    yield f"{group}[{label}].{field}", f"{group}.{index}.{field}", member.get(field)
            return
