"""The files that exports wrote, so that no other file is ever removed."""

from collections.abc import Iterable, Iterator

from batchscraper.ledger.database import Table


class Files(Table):
    def begin_export(self) -> int:
        export: int = self._db.execute("SELECT coalesce(max(export), 0) + 1 FROM files").get
        return export

    def claim(self, paths: Iterable[str], export: int) -> None:
        """Call before writing them: a crash must leave no file that is unaccounted for."""
        with self._db.transaction():
            self._db.executemany(
                "INSERT OR REPLACE INTO files VALUES (?, ?)", [(path, export) for path in paths]
            )

    def is_ours(self, path: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM files WHERE path = ?", (path,)).get)

    def stale(self, export: int) -> Iterator[str]:
        for (path,) in self._db.execute("SELECT path FROM files WHERE export != ?", (export,)):
            yield path

    def forget_stale(self, export: int) -> None:
        self._db.execute("DELETE FROM files WHERE export != ?", (export,))
