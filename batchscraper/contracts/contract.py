"""A contract, and the text that a batch stores it as."""

import json
from collections.abc import Callable
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any

from batchscraper.contracts.builtin import base_of
from batchscraper.contracts.definition import Definition
from batchscraper.contracts.groups import added_fields, groups_of, page_violations, without_fields
from batchscraper.contracts.rules import broken_rules, staleness
from batchscraper.model.outcomes import SUCCESS, Outcome
from batchscraper.model.reading import Note
from batchscraper.model.reasons import Status


class Contract:
    """A loaded contract, which validates the fields of a row."""

    def __init__(self, stored: str) -> None:
        self.stored = stored
        self.digest = sha256(stored.encode()).hexdigest()
        self.definition: Definition = json.loads(stored)
        self.name = self.definition["name"]
        self.schema_version = self.definition["schema_version"]
        self.fields = tuple(self.definition["columns"])
        self.required = tuple(self.definition["required"])
        self.model_fields = tuple(self.definition.get("ask_model", ()))
        self.base = base_of(self.definition)
        self.groups = groups_of(self.definition)
        self.added_fields = added_fields(self.definition)

    @staticmethod
    def of(definition: Definition) -> "Contract":
        return restore_contract(json.dumps(definition, separators=(",", ":"), allow_nan=False))

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_contract, (self.stored,)

    def is_same(self, stored: str) -> bool:
        """Whether a batch stored this contract, be it before a built-in one gained a field."""
        earlier = Contract.of(without_fields(self.definition, self.added_fields))
        return stored in (self.stored, earlier.stored)

    def missing(self, data: dict[str, Any]) -> list[str]:
        """The required fields that are empty, less those that this row may go without."""
        empty = [name for name in self.required if data.get(name) in (None, "", [])]
        exemption = self.base and self.base.exemption
        if empty and exemption and exemption.applies(data):
            return [name for name in empty if name not in exemption.fields]
        return empty

    def validate(self, data: dict[str, Any], now: float) -> tuple[Outcome, list[Note]]:
        """The data's outcome and every violation, the schema's first."""
        malformed = self._schema_violations(data)
        broken = broken_rules(self.definition["rules"], data)
        if "max_age" in self.definition:
            broken += staleness(data.get("observed_at"), self.definition["max_age"], now)
        notes = malformed + broken
        costly = page_violations(notes, self.groups, data)
        if not costly:
            return SUCCESS, notes
        if costly[0] in malformed:
            return _invalid("schema_violation", costly, "fix the contract, then reprocess"), notes
        return _invalid("rule_violation", costly, "check the page against the rule"), notes

    @cached_property
    def _schema_violations(self) -> Callable[[dict[str, Any]], list[Note]]:
        from batchscraper.contracts.validation import Validator

        return Validator(self.definition["schemas"]).violations


@lru_cache(maxsize=256)
def restore_contract(stored: str) -> Contract:
    """The contract that a batch stored as this text."""
    return Contract(stored)


def _invalid(reason: str, notes: list[Note], advice: str) -> Outcome:
    more = f" (and {len(notes) - 1} more)" if len(notes) > 1 else ""
    first = f"{notes[0]['path'] or 'The data'}: {notes[0]['message'].rstrip('.')}"
    return Outcome.of(Status.INVALID, reason, f"{first}{more}; {advice}.")
