"""What a contract's parser found on a page."""

from dataclasses import dataclass, field
from typing import Any

from batchscraper.model.outcomes import Outcome
from batchscraper.model.reading import Note, Question

# A value and where it came from.
Found = tuple[Any, str]


@dataclass(slots=True)
class Parsed:
    """A page's field values, the source of each, and any errors and warnings."""

    data: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    errors: list[Note] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)
    wants_browser: bool = False  # scripts evidently fill in what is missing
    outcome: Outcome | None = None  # set when a parser raised, or refused the page
    question: Question | None = None

    def put(self, name: str, found: Found | None) -> None:
        self.data[name] = found[0] if found else None
        if found and found[0] is not None:
            self.sources[name] = found[1]
        else:
            self.sources.pop(name, None)

    def warn(self, path: str, code: str, message: str) -> None:
        self.warnings.append(Note(path=path, code=code, message=message))

    def clear_warnings(self, path: str, *, with_members: bool = False) -> None:
        inner = (f"{path}.",) if with_members else ()
        self.warnings = [
            note
            for note in self.warnings
            if note["path"] != path and not note["path"].startswith(inner)
        ]
