"""Opening the ledger of a folder that cannot be written, such as a backup or another user's."""

import os
from pathlib import Path

import apsw

from batchscraper.ledger.database import FORMAT_VERSION, Database

_UNADMITTED = (
    "SELECT EXISTS (SELECT 1 FROM batches JOIN batch_settings ON batch = id"
    " WHERE admitted_through IS NOT NULL)"
)


def open_to_read(path: Path) -> Database:
    if os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
        return Database(path)
    original = _ReadOnly(path)
    if original.pragma("user_version") == FORMAT_VERSION and not original.execute(_UNADMITTED).get:
        return original
    try:
        return _Copy(path, original)
    finally:
        original.close()


class _ReadOnly(Database):
    """The file as it is."""

    def _address(self, path: Path) -> tuple[str, int]:
        # SQLite reads a log through an index file, which it cannot make here. With no log it needs
        # none; without locks, as the only user, it keeps the index in memory.
        has_log, has_index = (Path(f"{path}-{end}").exists() for end in ("wal", "shm"))
        self._is_alone = has_log and not has_index
        no_locks = "win32-none" if os.name == "nt" else "unix-none"
        query = f"vfs={no_locks}" if self._is_alone else "" if has_log else "immutable=1"
        return (
            f"{path.absolute().as_uri()}?{query}",
            apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI,
        )

    def _prepare(self, path: Path) -> None:
        if self._is_alone:
            self.pragma("locking_mode", "exclusive")
        self._check_format(path)
        self.pragma("cache_size", -16_000)


class _Copy(Database):
    """A temporary copy, for a file that must be migrated, or whose run was killed in admission."""

    def __init__(self, path: Path, original: Database) -> None:
        self._original = original
        super().__init__(path)

    def _address(self, path: Path) -> tuple[str, int]:
        return "", super()._address(path)[1]  # SQLite's name for a file that is gone once closed

    def _prepare(self, path: Path) -> None:
        with self.backup("main", self._original, "main") as backup:
            backup.step()
        super()._prepare(path)
