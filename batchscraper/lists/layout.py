"""How a list's text and columns were understood, so that the user can check it before a run."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class Layout:
    """Filled in by a list's reader. The columns stay empty for a list without any."""

    names: Sequence[str] = ()
    url_column: str | None = None
    header_line: int | None = None  # the line that was taken for headings, and so is no entry
    guessed_encoding: str | None = None

    @property
    def warning(self) -> str | None:
        return self.guessed_encoding and (
            f"The list is not UTF-8, so its code page was guessed: {self.guessed_encoding}. If "
            "letters come out wrong, name it with --encoding, such as cp1250 for Polish or Czech."
        )
