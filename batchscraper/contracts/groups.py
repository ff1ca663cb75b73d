"""The groups of a contract: fields that hold a record for each of several things on a page."""

from collections import defaultdict
from copy import deepcopy
from typing import Any

from batchscraper.contracts.builtin import base_of
from batchscraper.contracts.definition import Definition
from batchscraper.model.reading import Note


def groups_of(definition: Definition) -> dict[str, list[str]]:
    """The name of each group, with the names of its members' fields."""
    base, declared = base_of(definition), definition.get("fields", {})
    groups = {}
    for name in definition["columns"]:
        if name in declared:
            groups[name] = list(declared[name].get("fields", ()))
        elif base:
            groups[name] = list(base.groups.get(name, ()))
    return {name: members for name, members in groups.items() if members}


def notes_by_member(notes: list[Note], group: str) -> dict[int, list[Note]]:
    """The notes that are about one member of the group, such as `items.3.price`, by its index."""
    found = defaultdict(list)
    for note in notes:
        index = note["path"].removeprefix(f"{group}.").partition(".")[0]
        if note["path"].startswith(f"{group}.") and index.isdecimal():
            found[int(index)].append(note)
    return dict(found)


def page_violations(
    notes: list[Note], groups: dict[str, list[str]], data: dict[str, Any]
) -> list[Note]:
    """The violations that cost the page. A bad member does not, unless most members are bad."""
    for group in groups if notes else ():
        bad, members = notes_by_member(notes, group), data.get(group)
        if isinstance(members, list) and 2 * len(bad) <= len(members):
            excused = {id(note) for each in bad.values() for note in each}
            notes = [note for note in notes if id(note) not in excused]
    return notes


def added_fields(definition: Definition) -> list[str]:
    """The fields that the contract inherits unchanged, and that 0.1.0 did not have."""
    base, declared = base_of(definition), definition.get("fields", {})
    return [
        name
        for name in (base.added if base else ())
        if base
        and name in definition["columns"]
        and (
            name not in declared
            or (name in base.groups and declared[name] == base.group_field(name))
        )
    ]


def without_fields(definition: Definition, names: list[str]) -> Definition:
    """A copy of the definition that lacks these inherited fields."""
    reduced = deepcopy(definition)
    schema = reduced["schemas"][0]
    for name in names:
        reduced.get("fields", {}).pop(name, None)
        schema.get("properties", {}).pop(name, None)
        for listed in (reduced["columns"], reduced["required"], schema.get("required", [])):
            if name in listed:
                listed.remove(name)
    return reduced
