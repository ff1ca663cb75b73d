"""Matching the members of two lists by identity, so that one new member is one change."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import orjson

from batchscraper.compare.relative_times import without_ages
from batchscraper.contracts.max_change import IDENTITIES

_LONGEST_LABEL = 80

Pair = tuple[str, Any, Any]  # a label, the member before and the member after; None if absent


def pair_members(old: list[Any], new: list[Any]) -> Iterator[Pair]:
    """The members that differ. Their order is no difference."""
    taken, added = _not_in(old, new), _not_in(new, old)
    for key in _keys(taken + added):
        if not _is_unique(key, old) or not _is_unique(key, new):
            continue
        before = {name: member for member in taken if (name := _name(member, key))}
        after = {name: member for member in added if (name := _name(member, key))}
        for name in after | before:
            yield name[:_LONGEST_LABEL], before.get(name), after.get(name)
        taken, added = ([each for each in rest if not _name(each, key)] for rest in (taken, added))
    # Nothing names the rest, so they are paired only if none came or went.
    if len(taken) == len(added):
        yield from (("", *pair) for pair in zip(taken, added, strict=True))
    else:
        yield from (("", None, member) for member in added)
        yield from (("", member, None) for member in taken)


def _not_in(members: list[Any], others: list[Any]) -> list[Any]:
    left, missing = Counter(map(_canonical, others)), []
    for member in members:
        left[text := _canonical(member)] -= 1
        if left[text] < 0:
            missing.append(member)
    return missing


def _canonical(member: Any) -> str:
    return without_ages(orjson.dumps(member, option=orjson.OPT_SORT_KEYS).decode())


def _keys(members: list[Any]) -> list[str]:
    records = (member for member in members if isinstance(member, dict))
    present = dict.fromkeys(key for record in records for key in record if _name(record, key))
    return [key for key in dict.fromkeys([*IDENTITIES, *present]) if key in present]


def _name(member: Any, key: str) -> str:
    value = member.get(key) if isinstance(member, dict) else None
    if isinstance(value, str):
        return without_ages(value)
    return str(value) if key in IDENTITIES and type(value) is int else ""


def _is_unique(key: str, members: list[Any]) -> bool:
    names = [name for member in members if (name := _name(member, key))]
    return len(set(names)) == len(names)
