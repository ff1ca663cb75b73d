"""How a list's columns were understood, so that the user can check it before a run."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class Layout:
    """Filled in by a list's reader. It stays empty for a list without columns."""

    names: Sequence[str] = ()
    url_column: str | None = None
    header_line: int | None = None  # the line that was taken for headings, and so is no entry
