"""pages/ and evidence/: a file for each text."""

import os
from pathlib import Path

from batchscraper.export.claims import claim
from batchscraper.ledger import Ledger

_FILES_PER_CLAIM = 256
_BYTES_PER_CLAIM = 8 * 2**20


class TextFiles:
    """Writes the text files in groups, each claimed in the ledger before it appears."""

    def __init__(self, ledger: Ledger, export: int) -> None:
        self._ledger = ledger
        self._export = export
        self._waiting: dict[str, bytes] = {}
        self._size = 0
        self._folder = str(ledger.folder)

    def add(self, path: str, content: bytes) -> None:
        self._waiting[path] = content
        self._size += len(content)
        if len(self._waiting) >= _FILES_PER_CLAIM or self._size >= _BYTES_PER_CLAIM:
            self.flush()

    def flush(self) -> None:
        new = claim(self._ledger, self._waiting, self._export)
        for path, content in self._waiting.items():
            # Plain strings: pathlib would take longer than the writing.
            target = f"{self._folder}/{path}"
            if path in new or not _has_content(target, content):
                _write(target, content)
        self._waiting, self._size = {}, 0

    def remove_stale(self) -> None:
        """Remove what earlier exports wrote and this one did not."""
        for path in self._ledger.files.stale(self._export):
            relative = Path(path)
            # A ledger may come from elsewhere; it never reaches outside its folder.
            if not relative.anchor and ".." not in relative.parts:
                (self._ledger.folder / relative).unlink(missing_ok=True)
        self._ledger.files.forget_stale(self._export)


def _has_content(path: str, content: bytes) -> bool:
    try:
        with open(path, "rb", buffering=0) as existing:  # noqa: PTH123
            return existing.read(len(content) + 1) == content
    except FileNotFoundError:
        return False


def _write(path: str, content: bytes) -> None:
    partial = f"{path.rpartition('/')[0]}/.partial"
    try:
        with open(partial, "wb", buffering=4096) as file:  # noqa: PTH123
            file.write(content)
        os.replace(partial, path)  # noqa: PTH105
    except BaseException:
        Path(partial).unlink(missing_ok=True)
        raise
