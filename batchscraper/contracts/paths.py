"""Paths into JSON and structured data, such as `offers[0].price`."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

_STEP = re.compile(
    r"""\[(?:(?P<index>-?\d{1,9})|\*|"(?P<quoted>[^"]*)"|'(?P<single>[^']*)')\]"""
    r"|(?:\.|^)(?P<key>[^.\[\]]+)"
)


@lru_cache(maxsize=1024)
def steps_of(path: str) -> tuple[str | int, ...]:
    """The keys and indexes of a path. Raises ValueError if it is malformed."""
    rest = re.sub(r"^\$(?=[.\[]|$)", "", path.strip())
    steps: list[str | int] = []
    position = 0
    while position < len(rest):
        step = _STEP.match(rest, position)
        if not step:
            raise ValueError(f"cannot read the path from {rest[position:][:40]!r} on")
        if step.lastgroup:
            steps.append(int(step["index"]) if step["index"] else step[step.lastgroup])
        position = step.end()
    return tuple(steps)


def follow(start: Any, steps: Iterable[str | int]) -> list[Any]:
    """Every value at the end of the steps. A key leads through each member of a list."""
    values = [start]
    for step in steps:
        if isinstance(step, int):
            # Markup writes a list of one as the member alone.
            lists = [value if isinstance(value, list) else [value] for value in values]
            values = [members[step] for members in lists if -len(members) <= step < len(members)]
        else:
            values = [v[step] for v in flat(values) if isinstance(v, dict) and step in v]
    return list(flat(values))


def flat(value: Any) -> Iterator[Any]:
    """The members of nested lists, or the value itself; never None."""
    stack = [value]
    while stack:
        value = stack.pop()
        if isinstance(value, list):
            stack.extend(reversed(value))
        elif value is not None:
            yield value
