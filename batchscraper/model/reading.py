"""What the reader made of a capture."""

from dataclasses import dataclass, field
from typing import Any, TypedDict

from batchscraper.model.outcomes import Outcome


class Note(TypedDict):
    """One of a row's errors or warnings."""

    path: str
    code: str
    message: str


@dataclass(frozen=True, slots=True)
class ReadSpec:
    """How to read: all that a reading depends on besides its capture."""

    contract: str  # Contract.stored
    formats: tuple[str, ...] = ("markdown",)
    main_content: bool = True


@dataclass(slots=True)
class Reading:
    outcome: Outcome  # before the contract's schema and rules have judged the data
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
