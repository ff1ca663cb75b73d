"""The files that exports wrote, so that no other file is ever removed or written over."""

from collections.abc import Collection, Iterator

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import to_json

# In place of an export's number, for a file that no later export makes stale.
LASTING = 0

_STALE = f"FROM files WHERE export NOT IN (?, {LASTING})"


class Files(Queries):
    """Records which files of the folder each export wrote."""

    def begin_export(self) -> int:
        export: int = self._db.execute("SELECT coalesce(max(export), 0) + 1 FROM files").get
        return export

    def unclaimed(self, paths: Collection[str]) -> set[str]:
        query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT path FROM files)"
        return {path for (path,) in self._db.execute(query, (to_json(list(paths)),))}

    def claim(self, paths: Collection[str], export: int) -> None:
        """Call before writing them: a crash must leave no file that is unaccounted for."""
        self._db.execute(
            "INSERT OR REPLACE INTO files SELECT value, ? FROM json_each(?)",
            (export, to_json(list(paths))),
        )

    def stale(self, export: int) -> Iterator[str]:
        for (path,) in self._db.execute(f"SELECT path {_STALE}", (export,)):
            yield path

    def forget_stale(self, export: int) -> None:
        self._db.execute(f"DELETE {_STALE}", (export,))
