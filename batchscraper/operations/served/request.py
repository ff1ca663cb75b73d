"""A request to submit a batch, and the fingerprint that tells whether it was sent before."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from batchscraper.ledger.submissions import Submission
from batchscraper.model.actions import ACTIONS, redact_actions
from batchscraper.operations.served.items import Item
from batchscraper.operations.served.policy import ContractChoice

__all__ = ["Submission", "SubmitRequest"]

# Fingerprints are stored, so what they hash is fixed. These options count even when not given; any
# other counts only when it is, so that declaring a new option changes no fingerprint.
_ALWAYS_HASHED = ("lane", "wait_for", "main_content", "max_age", "max_pages", "max_time")


@dataclass(frozen=True)
class SubmitRequest:
    """A caller's request for a batch, from the API or from MCP."""

    items: Sequence[Item]
    contract: ContractChoice = None
    params: Mapping[str, Any] = field(default_factory=dict)  # options; None means not given
    name: str | None = None
    force: bool = False
    urgent: bool = False
    submission: Submission = field(default_factory=Submission)
    idempotency_key: str | None = None

    def fingerprint(self) -> str:
        """A hash of all but the idempotency key."""
        fields = vars(replace(self, idempotency_key=None))
        given = dict(fields.pop("params"))
        if actions := given.get("actions"):  # a short secret could be found from its hash
            given["actions"] = redact_actions(ACTIONS.dump_python(ACTIONS.validate_python(actions)))
        params = given.items()
        # The stored hashes have the params under this key.
        fields["wishes"] = {k: v for k, v in params if v is not None or k in _ALWAYS_HASHED}
        return sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
