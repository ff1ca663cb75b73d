"""pages/ and evidence/: a file for each text."""

import os
from pathlib import Path

from batchscraper.ledger import Ledger

_FILES_PER_CLAIM = 256
_BYTES_PER_CLAIM = 8 * 2**20


class TextFiles:
    """Writes files in groups, each noted in the ledger as ours before it appears."""

    def __init__(self, ledger: Ledger, export: int) -> None:
        self._ledger = ledger
        self._export = export
        self._waiting: dict[str, bytes] = {}
        self._size = 0
        self._partial = ledger.folder / ".text.partial"

    def add(self, path: str, content: bytes) -> None:
        self._waiting[path] = content
        self._size += len(content)
        if len(self._waiting) >= _FILES_PER_CLAIM or self._size >= _BYTES_PER_CLAIM:
            self.flush()

    def flush(self) -> None:
        self._ledger.files.claim(self._waiting, self._export)
        try:
            for path, content in self._waiting.items():
                self._write(os.path.join(self._ledger.folder, path), content)  # noqa: PTH118
        finally:
            self._partial.unlink(missing_ok=True)
        self._waiting, self._size = {}, 0

    def _write(self, path: str, content: bytes) -> None:
        # Plain strings: pathlib would take longer than the writing.
        try:
            with open(path, "rb", buffering=0) as existing:  # noqa: PTH123
                if existing.read(len(content) + 1) == content:
                    return
        except FileNotFoundError:
            pass
        self._partial.write_bytes(content)
        self._partial.replace(path)

    def remove_stale(self) -> None:
        """Remove what earlier exports wrote and this one did not."""
        for path in self._ledger.files.stale(self._export):
            relative = Path(path)
            # A ledger may come from elsewhere; it never reaches outside its folder.
            if not relative.anchor and ".." not in relative.parts:
                (self._ledger.folder / relative).unlink(missing_ok=True)
        self._ledger.files.forget_stale(self._export)
