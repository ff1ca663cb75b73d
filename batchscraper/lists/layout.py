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
    unsplit_line: int | None = None  # the first of many that look like a URL with cells after it

    @property
    def warning(self) -> str:
        return "\n".join(filter(None, (self._encoding_warning, self.columns_warning)))

    @property
    def columns_warning(self) -> str | None:
        if not self.unsplit_line:
            return None
        return (
            f"Commas and semicolons are read as part of the URL, as on line {self.unsplit_line}. "
            "If they separate columns, begin the list with headings, such as url,name."
        )

    @property
    def _encoding_warning(self) -> str | None:
        return self.guessed_encoding and (
            f"The list is not UTF-8, so its code page was guessed: {self.guessed_encoding}. If "
            "letters come out wrong, name it with --encoding, such as cp1250 for Polish or Czech."
        )
