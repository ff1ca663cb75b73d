"""Runs a contract's parser on a page."""

from dataclasses import dataclass, field
from typing import Any

from batchscraper.model.outcomes import Outcome
from batchscraper.model.reading import Note


@dataclass(slots=True)
class Parsed:
    data: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    errors: list[Note] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)
    wants_browser: bool = False
    outcome: Outcome | None = None


def parse(page: Any, contract: str) -> Parsed:
    return Parsed({"title": page.title})
