"""The reader's instructions and its output."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypedDict

from batchscraper.model.identity import Fingerprint, Known
from batchscraper.model.outcomes import Outcome


class Note(TypedDict):
    """One of a row's errors or warnings."""

    path: str
    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Question:
    """What to ask a language model about a page."""

    text: str  # of the page
    schema: dict[str, Any]  # of the answer: an object with a property for each field
    keys: dict[str, str]  # for each field, the key that its answer is stored under


def _default_options() -> dict[str, Any]:
    # Not at the top: reader processes are sent their spec, and start faster without pydantic.
    from batchscraper.model.options import Options

    return Options().reading


@dataclass(frozen=True)  # with slots, it would be slow to pickle
class ReadSpec:
    """How to read: all that a reading depends on besides its capture."""

    contract: str  # Contract.stored
    options: Mapping[str, Any] = field(default_factory=_default_options)  # Options.reading
    answers: Mapping[str, Any] = field(default_factory=dict)  # a model's, by Question.keys
    known: Known | None = None  # for a page that was redirected
    # For a Python contract: the input of each of the page's lines, the first line's first.
    inputs: Mapping[int, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class OwnReading:
    """What a Python contract gives for a duplicate line, where its input makes that differ."""

    outcome: Outcome
    data: dict[str, Any]
    errors: list[Note]
    warnings: list[Note]


@dataclass(slots=True)
class Reading:
    """The reader's output for one page: its outcome, content and fields."""

    outcome: Outcome  # before the contract's schema and rules have validated the data
    extractor: str | None = None
    raw_sha256: str | None = None
    title: str | None = None
    markdown: str | None = None  # for an outcome without content, the evidence
    markdown_sha256: str | None = None
    data: dict[str, Any] | None = None
    sources: dict[str, str] = field(default_factory=dict)  # where each field's value came from
    errors: list[Note] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)
    # The other formats, by the end of their file name: ".txt", ".table-1.csv".
    files: dict[str, str] = field(default_factory=dict)
    wants_browser: bool = False  # rendering the page may give a better reading
    question: Question | None = None  # about the fields that are still empty
    fingerprint: Fingerprint | None = None  # if it is to be compared with its host's other pages
    by_line: dict[int, OwnReading] = field(default_factory=dict)
