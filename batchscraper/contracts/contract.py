"""A contract, and the text that a batch stores it as."""

import json
from functools import lru_cache
from hashlib import sha256
from typing import Any

from batchscraper.model.errors import InputError
from batchscraper.model.outcomes import SUCCESS, Outcome
from batchscraper.model.reading import Note


class Contract:
    def __init__(self, stored: str) -> None:
        definition = json.loads(stored)
        self.stored = stored
        self.digest = sha256(stored.encode()).hexdigest()
        self.name: str = definition["name"]
        self.schema_version: str = definition["schema_version"]
        self.fields: tuple[str, ...] = ("title",)
        self.required: tuple[str, ...] = ()

    def judge(self, data: dict[str, Any], now: float) -> tuple[Outcome, list[Note]]:
        return SUCCESS, []


def load_contract(name_or_path: str) -> Contract:
    if name_or_path != "page":
        raise InputError(f"There is no contract {name_or_path}.")
    return restore_contract('{"name":"page","schema_version":"1"}')


@lru_cache(maxsize=64)
def restore_contract(stored: str) -> Contract:
    return Contract(stored)
