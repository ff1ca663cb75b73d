"""Next steps: what to do about a failure, as data that each interface words in its own way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Step:
    """Advice for a person, and the operation that follows it, if one would help."""

    advice: str
    operation: Literal["retry", "reprocess"] | None = None
    by_reason: bool = False  # the retry selects rows by this reason
    options: Mapping[str, str] = field(default_factory=dict)  # capitals are for the user to fill


def retry(advice: str) -> Step:
    """A plain retry, which takes the delivery queue and the budget_exceeded rows."""
    return Step(advice, "retry")


def retry_reason(advice: str, **options: str) -> Step:
    """A retry of the rows with this reason, under these options."""
    return Step(advice, "retry", True, options)


def reprocess(advice: str) -> Step:
    """Reading the stored pages again, under a corrected contract."""
    return Step(advice, "reprocess", options={"contract": "CONTRACT"})


FETCH_AGAIN = retry("Fetch again.")
FIX_THE_LIST = Step("Correct the URL, or take it off the list.")
