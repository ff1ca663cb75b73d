"""A contract, and the text that a batch stores it as."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any

from batchscraper.contracts.builtin import base_of
from batchscraper.contracts.definition import Definition
from batchscraper.contracts.groups import added_fields, groups_of, page_violations, without_fields
from batchscraper.contracts.max_change import breaches
from batchscraper.contracts.rules import broken_rules, input_columns, staleness
from batchscraper.model.outcomes import SUCCESS, Outcome
from batchscraper.model.reading import Note
from batchscraper.model.reasons import Status

_ADVICE = {
    "input_unreadable": "fix the list, then run it again",
    "max_change": "check the page, and if it is right, reprocess with --accept",
}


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
        rules = self.definition["rules"]
        self.input_columns = input_columns(rules)
        self.max_changes = {n: r["max_change"] for n, r in rules.items() if "max_change" in r}
        self.has_function = "function" in self.definition
        self.sees_input = self.has_function or bool(self.input_columns)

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

    def validate(
        self,
        data: dict[str, Any],
        now: float,
        entry: Mapping[str, str] | None = None,
        last_good: Mapping[str, float] | None = None,
    ) -> tuple[Outcome, list[Note]]:
        """The data's outcome and every violation, the schema's first.

        `entry` has the list's own columns. A rule with nothing to compare with is passed.
        """
        malformed = self._schema_violations(data)
        broken = broken_rules(self.definition["rules"], data, entry or {})
        if last_good:
            broken += breaches(self.max_changes, data, last_good)
        if "max_age" in self.definition:
            broken += staleness(data.get("observed_at"), self.definition["max_age"], now)
        notes = malformed + broken
        costly = page_violations(notes, self.groups, data)
        if not costly:
            return SUCCESS, notes
        if costly[0] in malformed:
            return _invalid("schema_violation", costly, "fix the contract, then reprocess"), notes
        advice = _ADVICE.get(costly[0]["code"], "check the page against the rule")
        return _invalid("rule_violation", costly, advice), notes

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
